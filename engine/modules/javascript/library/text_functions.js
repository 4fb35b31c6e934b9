// Kettle's functions for text and numbers, and its tests.

/** Of one argument, as text. A null stays null. */
const ofText = (edit) => [1, 1, unlessMissing(1, null, (value) => edit(String(value)))];
const ofNumber = (ifNull, calculate) => [1, 1, unlessMissing(1, ifNull, (value) => calculate(Number(value)))];

const isAsciiSpace = (unit) => unit === 0x20 || (unit >= 9 && unit <= 13);

/** Whole fillers, so the result may be longer than asked for. */
function padding(text, filler, size) {
  const missing = Math.trunc(size) - String(text).length;
  if (!(missing > 0)) return "";
  if (String(filler) === "") fail("the filler is empty");
  return String(filler).repeat(Math.ceil(missing / String(filler).length));
}

function localeArgument(language) {
  return String(language).replace(/^[a-z]+/i, (code) => code.toLowerCase());
}

function numberFormatArgument(mask = JAVA_NUMBER_MASK, language = undefined) {
  if (language === undefined) return numberFormatOfMask(String(mask));
  return formatOf({ type: "Number", mask: String(mask), ...symbolsOf(localeArgument(language)) });
}

function isSameValue(one, other) {
  if (isText(one) && isText(other)) return String(one) === String(other);
  return one === other || (one?.equals !== undefined && !isText(one) && one.equals(other));
}

for (const name of ["escapeXml", "escapeHtml", "unEscapeXml", "unEscapeHtml", "escapeSQL", "getDigitsOnly",
  "removeDigits", "initCap"]) provide({ [name]: ofText(host[name]) });

provide({
  upper: ofText((text) => text.toUpperCase()),
  lower: ofText((text) => text.toLowerCase()),
  trim: ofText((text) => trimmed(text, isJavaSpace)),
  ltrim: ofText((text) => trimmed(text, isAsciiSpace, true, false)),
  rtrim: ofText((text) => trimmed(text, isAsciiSpace, false, true)),
  removeCRLF: ofText((text) => text.replace(/[\r\n]/g, "")),
  protectXMLCDATA: ofText((text) => text && host.protectXMLCDATA(text)),
  lpad: [3, 3, unlessMissing(3, null, (text, filler, size) => padding(text, filler, size) + String(text))],
  rpad: [3, 3, unlessMissing(3, null, (text, filler, size) => String(text) + padding(text, filler, size))],

  fillString: [2, 2, unlessMissing(2, null, (filler, count) =>
    (String(filler).length === 1 ? String(filler).repeat(count) : fail(`'${filler}' is not one character`)))],

  substr: [2, 3, unlessMissing(1, null, (value, start, length = Infinity) => {
    const text = String(value), begin = Math.round(start) || 0;
    return strictSubstring(text, begin, Math.min(begin + Math.max(Math.round(length) || 0, 0), text.length));
  })],

  indexOf: [2, 3, (text, part, from = 0) =>
    (text == null || part == null ? -1 : String(text).indexOf(String(part), Math.round(from)))],

  getOcuranceString: [2, 2, unlessMissing(2, 0, (text, pattern) =>
    (String(text) === "" ? 0 : host.cut(String(pattern), String(text)).length >> 1))],

  replace: [3, Infinity, unlessMissing(2, null, (value, ...pairs) => {
    if (pairs.length % 2 !== 0) fail("the last pattern has no replacement");
    let text = String(value);
    for (let at = 0; at < pairs.length; at += 2) text = replaceMatches(text, String(pairs[at]), String(pairs[at + 1]));
    return text;
  })],

  str2RegExp: [2, 2, unlessMissing(2, null, (text, pattern) => {
    const groups = host.groups(String(pattern), String(text));
    return groups?.length > 0 ? groups.map(javaString) : null;
  })],

  isRegExp: [0, Infinity, unlessMissing(2, null, (text, ...patterns) =>
    patterns.findIndex((pattern) => host.groups(String(pattern), String(text)) !== null) + 1 || -1)],

  decode: [2, Infinity, unlessMissing(2, null, (value, ...choices) => {
    for (let at = 0; at + 1 < choices.length; at += 2) if (isSameValue(value, choices[at])) return choices[at + 1];
    return choices.length % 2 === 1 ? choices.at(-1) : value;
  })],

  abs: ofNumber(NaN, Math.abs),
  ceil: ofNumber(NaN, Math.ceil),
  floor: ofNumber(NaN, Math.floor),
  trunc: ofNumber(null, Math.trunc),

  num2str: [1, 3, unlessMissing(3, null, (value, ...how) => {
    if (Number.isNaN(Number(value))) fail(`'${value}' is not a number`);
    return host.write(numberFormatArgument(...how), Number(value), "");
  })],

  str2num: [1, 3, unlessMissing(3, NaN, (value, ...how) => {
    const text = String(value);
    if (how.length === 1 && text === "null") return null;
    return host.read(numberFormatArgument(...how), how.length === 0 ? text.trimStart() : text);
  })],

  isNum: ofNumber(null, (number) => !Number.isNaN(number)),
  isEmpty: [1, 1, (value) =>
    (value === undefined ? fail("the value is undefined") : value === null || String(value) === "")],
  isMailValid: [1, 1, (value) => value != null && String(value).includes("@") && String(value).includes(".")],
  isCodepage: [2, 2, unlessMissing(2, null, (text, encoding) => host.canDecode(encode(text), String(encoding)))],

  LuhnCheck: [1, 1, (value) => {
    if (value == null || !/^\d+$/.test(value)) return false;
    const weighted = [...String(value)].reverse().map((digit, place) =>
      (place % 2 === 0 ? digit : "0246813579"[digit]));
    return weighted.reduce((sum, digit) => sum + Number(digit), 0) % 10 === 0;
  }],
});
