// Java's date and number formats.

/** Java 8's full, long, medium and short patterns for dates, and then for times, by language or locale. */
const STYLE_PATTERNS = {
  de: "EEEE, d. MMMM yyyy|d. MMMM yyyy|dd.MM.yyyy|dd.MM.yy|HH:mm' Uhr 'z|HH:mm:ss z|HH:mm:ss|HH:mm",
  de_AT: "EEEE, dd. MMMM yyyy|dd. MMMM yyyy|dd.MM.yyyy|dd.MM.yy|HH:mm' Uhr 'z|HH:mm:ss z|HH:mm:ss|HH:mm",
  en: "EEEE, MMMM d, yyyy|MMMM d, yyyy|MMM d, yyyy|M/d/yy|h:mm:ss a z|h:mm:ss a z|h:mm:ss a|h:mm a",
  en_AU: "EEEE, d MMMM yyyy|d MMMM yyyy|dd/MM/yyyy|d/MM/yy|h:mm:ss a z|h:mm:ss a|h:mm:ss a|h:mm a",
  en_CA: "EEEE, MMMM d, yyyy|MMMM d, yyyy|d-MMM-yyyy|dd/MM/yy|h:mm:ss 'o''clock' a z|h:mm:ss z a|h:mm:ss a|h:mm a",
  en_GB: "EEEE, d MMMM yyyy|dd MMMM yyyy|dd-MMM-yyyy|dd/MM/yy|HH:mm:ss 'o''clock' z|HH:mm:ss z|HH:mm:ss|HH:mm",
  en_IN: "EEEE, d MMMM, yyyy|d MMMM, yyyy|d MMM, yyyy|d/M/yy|h:mm:ss a z|h:mm:ss a z|h:mm:ss a|h:mm a",
  es: "EEEE d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|dd-MMM-yyyy|d/MM/yy|HH'H'mm'' z|H:mm:ss z|H:mm:ss|H:mm",
  es_AR: "EEEE d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|dd/MM/yyyy|dd/MM/yy|HH'h'''mm z|H:mm:ss z|HH:mm:ss|HH:mm",
  es_MX: "EEEE d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|d/MM/yyyy|d/MM/yy|hh:mm:ss a z|hh:mm:ss a z|hh:mm:ss a|hh:mm a",
  fr: "EEEE d MMMM yyyy|d MMMM yyyy|d MMM yyyy|dd/MM/yy|HH' h 'mm z|HH:mm:ss z|HH:mm:ss|HH:mm",
  fr_CA: "EEEE d MMMM yyyy|d MMMM yyyy|yyyy-MM-dd|yy-MM-dd|H' h 'mm z|HH:mm:ss z|HH:mm:ss|HH:mm",
  it: "EEEE d MMMM yyyy|d MMMM yyyy|d-MMM-yyyy|dd/MM/yy|H.mm.ss z|H.mm.ss z|H.mm.ss|H.mm",
  ja: "yyyy'年'M'月'd'日'|yyyy/MM/dd|yyyy/MM/dd|yy/MM/dd|H'時'mm'分'ss'秒' z|H:mm:ss z|H:mm:ss|H:mm",
  nl: "EEEE d MMMM yyyy|d MMMM yyyy|d-MMM-yyyy|d-M-yy|H:mm:ss' uur' z|H:mm:ss z|H:mm:ss|H:mm",
  pl: "EEEE, d MMMM yyyy|d MMMM yyyy|yyyy-MM-dd|yy-MM-dd|HH:mm:ss z|HH:mm:ss z|HH:mm:ss|HH:mm",
  pt: "EEEE, d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|d/MMM/yyyy|dd-MM-yyyy|HH'H'mm'm' z|H:mm:ss z|H:mm:ss|H:mm",
  pt_BR: "EEEE, d' de 'MMMM' de 'yyyy|d' de 'MMMM' de 'yyyy|dd/MM/yyyy|dd/MM/yy|HH'h'mm'min'ss's' z|H'h'm'min's's' z|HH:mm:ss|HH:mm",
  ru: "d MMMM yyyy 'г.'|d MMMM yyyy 'г.'|dd.MM.yyyy|dd.MM.yy|H:mm:ss z|H:mm:ss z|H:mm:ss|H:mm",
  sv: "'den 'd MMMM yyyy|'den 'd MMMM yyyy|yyyy-MMM-dd|yyyy-MM-dd|'kl 'H:mm z|HH:mm:ss z|HH:mm:ss|HH:mm",
  tr: "dd MMMM yyyy EEEE|dd MMMM yyyy EEEE|dd.MMM.yyyy|dd.MM.yyyy|HH:mm:ss z|HH:mm:ss z|HH:mm:ss|HH:mm",
  zh: "yyyy'年'M'月'd'日' EEEE|yyyy'年'M'月'd'日'|yyyy-M-d|yy-M-d|ahh'时'mm'分'ss'秒' z|ahh'时'mm'分'ss'秒'|H:mm:ss|ah:mm",
};

class JavaDateFormat extends JavaObject {
  constructor(pattern = JAVA_DATE_MASK, locale = JavaLocale.US) {
    super();
    this.settings = { type: "Date", locale: locale.code };
    this.applyPattern(pattern);
  }

  /** A style that is undefined is left out. */
  static inStyles(dateStyle, timeStyle, locale = JavaLocale.US) {
    const all = STYLE_PATTERNS[locale.code || "en"] ?? STYLE_PATTERNS[locale.getLanguage()] ??
      fail(`the date styles of the locale ${locale} are not supported: give a pattern`);
    const patterns = all.split("|");
    return new JavaDateFormat([patterns[dateStyle], patterns[4 + timeStyle]].filter(Boolean).join(" "), locale);
  }

  static getDateInstance(style = 2, locale = undefined) { return JavaDateFormat.inStyles(style, undefined, locale); }
  static getTimeInstance(style = 2, locale = undefined) { return JavaDateFormat.inStyles(undefined, style, locale); }
  static getDateTimeInstance(date = 2, time = 2, locale = undefined) {
    return JavaDateFormat.inStyles(date, time, locale);
  }
  static getInstance() { return new JavaDateFormat(); }

  change(settings) { this.compiled = formatOf(Object.assign(this.settings, settings)); }
  applyPattern(pattern) { this.change({ mask: String(pattern) }); }
  setLenient(lenient) { this.change({ lenient: Boolean(lenient) }); }
  setTimeZone(zone) { this.change({ zone: zone.zone.id }); }
  getTimeZone() { return JavaTimeZone.getTimeZone(this.settings.zone ?? ""); }
  toPattern() { return javaString(this.settings.mask); }
  toString() { return javaString(`java.text.SimpleDateFormat[${this.settings.mask}]`); }
  format(date) { return javaString(timeWriter(this.compiled)(typeof date === "number" ? date : timeOf(date))); }
  parse(text) { return new JavaDate(host.read(this.compiled, String(text))); }
}
defineConstants(JavaDateFormat, { FULL: 0, LONG: 1, MEDIUM: 2, DEFAULT: 2, SHORT: 3 });
imitate("java.text.DateFormat", JavaDateFormat);
imitate("java.text.SimpleDateFormat", JavaDateFormat);

class JavaNumberSymbols extends JavaObject {
  constructor(locale = JavaLocale.US) {
    super();
    this.symbols = { ...symbolsOf(locale.code) };
  }

  static getInstance(locale) { return new JavaNumberSymbols(locale); }
  setDecimalSeparator(symbol) { this.symbols.decimal = String(symbol); }
  setGroupingSeparator(symbol) { this.symbols.grouping = String(symbol); }
  setCurrencySymbol(symbol) { this.symbols.currency = String(symbol); }
}
imitate("java.text.DecimalFormatSymbols", JavaNumberSymbols);

class JavaNumberFormat extends JavaObject {
  constructor(pattern = JAVA_NUMBER_MASK, symbols = new JavaNumberSymbols()) {
    super();
    this.applyPattern(pattern);
    this.setDecimalFormatSymbols(symbols);
  }

  applyPattern(pattern) { this.mask = String(pattern); }
  setDecimalFormatSymbols({ symbols }) { this.symbols = { ...symbols }; }
  compiled(type) { return formatOf({ type, mask: this.mask, ...this.symbols }); }
  toPattern() { return javaString(this.mask); }
  toString() { return javaString(`java.text.DecimalFormat[${this.mask}]`); }
  parse(text) { return host.read(this.compiled("Number"), String(text)); }

  format(value) {
    const type = value instanceof JavaDecimal || value instanceof JavaLong ? "BigNumber" : "Number";
    return javaString(host.write(this.compiled(type), ...travelling(value, type)));
  }
}
imitate("java.text.DecimalFormat", JavaNumberFormat);
