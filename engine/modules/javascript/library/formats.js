// Number and date masks, which the engine's converters apply.

/** As field_of_format in script_columns.h reads it. */
function formatOf({ type, length = -1, precision = -1, mask = "", decimal = "", grouping = "", currency = "",
  locale = "", zone = "", lenient = true }) {
  return [type, length, precision, mask, decimal, grouping, currency, locale, zone, lenient].join("\0");
}

const dateFormatOfMask = remembered((mask) => formatOf({ type: "Date", mask }));
const numberFormatOfMask = remembered((mask) => formatOf({ type: "Number", mask }));

/** What Java's formats have when they are given no pattern, and what Kettle has. */
const JAVA_DATE_MASK = "M/d/yy h:mm a", JAVA_NUMBER_MASK = "#,##0.###", KETTLE_DATE_MASK = "yyyy/MM/dd HH:mm:ss.SSS";

/** Dates repeat, and a call to the engine takes far longer than a look-up. */
const timeWriter = remembered((format) => remembered((time) => host.write(format, time, ""), 1 << 12), 32);

const writeTime = (time, mask) => timeWriter(dateFormatOfMask(mask))(time);
const readTime = (text, mask) => host.read(dateFormatOfMask(mask), text);

/** The decimal and grouping symbols of a locale such as `pt_BR`. */
const symbolsOf = remembered((locale) => {
  if (locale === "" || locale === "en" || locale === "en_US") return {};
  const tag = locale.replace("_", "-");
  if (Intl.NumberFormat.supportedLocalesOf(tag).length === 0) fail(`there is no locale '${locale}'`);
  const parts = new Intl.NumberFormat(tag, { numberingSystem: "latn" }).formatToParts(1234567.5);
  const symbol = (type) => parts.find((part) => part.type === type).value;
  // Java 8 has plainer symbols than today's Unicode data.
  return { decimal: symbol("decimal"), grouping: symbol("group").replace("\u202F", "\u00A0").replace("’", "'") };
});
