// Java's strings. They differ from JavaScript's in `length()`, `split`, `replace` and `charAt`, so they are objects.

const isText = (value) => typeof value === "string" || value instanceof JavaString || value instanceof String;

/** A Java array of bytes. */
const signedBytes = (bytes) => new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
const unsignedBytes = (bytes) => Uint8Array.from(bytes);
const isBytes = (value) => ArrayBuffer.isView(value) || Array.isArray(value);
const encode = (text, encoding = "UTF-8") => signedBytes(host.encode(String(text), String(encoding)));
const decode = (bytes, encoding = "UTF-8") => host.decode(unsignedBytes(bytes), String(encoding));

/** With a regular expression in Java's syntax. */
function replaceMatches(text, pattern, replacement, all = true) {
  const isLiteral = all && /^[^\\^$.|?*+()[\]{}]+$/.test(pattern) && !/[\\$]/.test(replacement);
  return isLiteral ? text.replaceAll(pattern, replacement) : host.replace(pattern, text, replacement, all);
}

function splitAtMatches(text, pattern, limit = 0) {
  const cut = host.cut(pattern, text);
  if (cut.length > 1 && cut[0] === "" && cut[1] === "") cut.splice(0, 2);
  if (cut.length === 1) return [text];
  const pieces = [];
  for (let index = 0; index < cut.length; index += 2) {
    if (pieces.length + 1 === limit) return [...pieces, cut.slice(index).join("")];
    pieces.push(cut[index]);
  }
  while (limit === 0 && pieces.at(-1) === "") pieces.pop();
  return pieces;
}

/** Unlike JavaScript's, it fails outside the text. */
function strictSubstring(text, begin, end = text.length) {
  if (begin >= 0 && begin <= end && end <= text.length) return text.substring(begin, end);
  return fail(`the text '${text.slice(0, 200)}' has no part from ${begin} to ${Math.max(begin, end)}`);
}

function trimmed(text, isBlank, left = true, right = true) {
  let begin = 0, end = text.length;
  while (left && begin < end && isBlank(text.charCodeAt(begin))) begin++;
  while (right && end > begin && isBlank(text.charCodeAt(end - 1))) end--;
  return text.substring(begin, end);
}

const isJavaSpace = (unit) => unit < 0x80
  ? (unit >= 9 && unit <= 13) || (unit >= 0x1C && unit <= 0x20)
  : /[\u1680\u2000-\u2006\u2008-\u200A\u2028\u2029\u205F\u3000]/.test(String.fromCharCode(unit));

function compareTexts(one, other) {
  for (let index = 0; index < one.length && index < other.length; index++) {
    if (one[index] !== other[index]) return one.charCodeAt(index) - other.charCodeAt(index);
  }
  return one.length - other.length;
}

const folded = (text) => String(text).toUpperCase().toLowerCase();

/** What Rhino gives for a Java `double`, and for any other value. */
const javaText = (value) => (typeof value === "number" ? host.doubleText(value) : String(value));

// Java's methods whose names are free, for every string.
define(String.prototype, {
  equals(other) { return other != null && String(this) === String(other); },
  equalsIgnoreCase(other) { return other != null && folded(this) === folded(other); },
  compareTo(other) { return compareTexts(String(this), String(other)); },
  compareToIgnoreCase(other) { return compareTexts(folded(this), folded(other)); },
  contains(part) { return String(this).includes(part); },
  isEmpty() { return String(this) === ""; },
  matches(pattern) { return host.groups(String(pattern), String(this)) !== null; },
  replaceFirst(pattern, by) { return javaString(replaceMatches(String(this), String(pattern), String(by), false)); },
  getBytes(encoding) { return encode(this, encoding); },
  toCharArray() { return String(this).split("").map((unit) => unit.charCodeAt(0)); },
  hashCode() { return this.toCharArray().reduce((hash, unit) => (Math.imul(hash, 31) + unit) | 0, 0); },
});

/** As in Rhino, it has JavaScript's methods where Java has none of the name. */
class JavaString {
  constructor(text) { this.text = text; }
  [Symbol.toPrimitive]() { return this.text; }
  toJSON() { return this.text; }
  valueOf() { return this.text; }
  toString() { return this; }
  intern() { return this; }
  length() { return this.text.length; }
  charAt(index) { return strictSubstring(this.text, index, index + 1).charCodeAt(0); }
  substring(begin, end) { return javaString(strictSubstring(this.text, begin, end)); }
  concat(other) { return javaString(this.text + String(other)); }
  trim() { return javaString(trimmed(this.text, (unit) => unit <= 0x20)); }
  toUpperCase() { return javaString(this.text.toUpperCase()); }
  toLowerCase() { return javaString(this.text.toLowerCase()); }
  replaceAll(pattern, by) { return javaString(replaceMatches(this.text, String(pattern), String(by))); }

  replace(part, by) {
    return javaString(part instanceof RegExp ? this.text.replace(part, by) : this.text.replaceAll(part, () => by));
  }

  split(pattern, limit) {
    if (pattern instanceof RegExp) return this.text.split(pattern, limit);
    return splitAtMatches(this.text, String(pattern), limit).map(javaString);
  }
}
Object.setPrototypeOf(JavaString.prototype, String.prototype);

const javaString = (text) => (text == null ? null : new JavaString(text));

/** One `%` of String.format. */
function formatArgument(value, flags, width, precision, conversion, symbols) {
  let text;
  if (conversion === "b") {
    text = String(value != null && value !== false);
  } else if (conversion === "s" || value == null) {
    text = javaText(value).slice(0, precision);
  } else if (conversion === "c") {
    text = isText(value) ? String(value) : String.fromCodePoint(value);
  } else if (conversion === "x" || conversion === "o") {
    const bits = value instanceof JavaInteger ? 32 : 64;
    text = BigInt.asUintN(bits, BigInt(toInteger(value))).toString(conversion === "x" ? 16 : 8);
  } else if (conversion === "d" || conversion === "f") {
    const number = toBigNumber(value).setScale(conversion === "d" ? 0 : (precision ?? 6), HALF_UP);
    const [whole, fraction] = String(number.abs()).split(".");
    text = flags.includes(",") ? whole.replace(/\B(?=(\d{3})+$)/g, symbols.grouping ?? ",") : whole;
    if (fraction !== undefined) text += (symbols.decimal ?? ".") + fraction;
    const sign = Number(value) < 0 ? "-" : (/[+ ]/.exec(flags)?.[0] ?? "");
    text = sign + (flags.includes("0") ? text.padStart(width - sign.length, "0") : text);
  } else {
    fail(`String.format does not support %${conversion}`);
  }
  return flags.includes("-") ? text.padEnd(width) : text.padStart(width, flags.includes("0") ? "0" : " ");
}

function formatText(...given) {
  const symbols = given[0] instanceof JavaLocale ? symbolsOf(given.shift().code) : {};
  const pattern = String(given.shift());
  const values = given.length === 1 && Array.isArray(given[0]) ? given[0] : given;
  let next = 0;
  const specifier = /%(?:(\d+)\$)?([-+ 0,]*)(\d*)(?:\.(\d+))?(.?)/g;
  return pattern.replace(specifier, (all, place, flags, width, precision, letter) => {
    if (letter === "%" || letter === "n") return letter === "%" ? "%" : "\n";
    const index = place === undefined ? next++ : place - 1;
    if (index >= values.length) fail(`String.format has no value for ${all}`);
    const conversion = letter.toLowerCase();
    const text =
      formatArgument(values[index], flags, Number(width), precision && Number(precision), conversion, symbols);
    return letter === conversion ? text : text.toUpperCase();
  });
}

imitate("java.lang.String", class {
  constructor(value = "", encoding = undefined) {
    return javaString(isBytes(value) ? decode(value, encoding) : String(value));
  }
  static [Symbol.hasInstance](value) { return value instanceof JavaString; }
  static valueOf(value) { return javaString(javaText(value)); }
  static format(...given) { return javaString(formatText(...given)); }
  static join(separator, ...items) {
    return javaString((items.length === 1 && !isText(items[0]) ? [...items[0]] : items).join(separator));
  }
});

class JavaStringBuilder extends JavaObject {
  constructor(start = "") {
    super();
    this.text = typeof start === "number" ? "" : String(start);
  }

  splice(begin, end, by) {
    this.text = strictSubstring(this.text, 0, begin) + by + this.text.slice(end);
    return this;
  }

  append(value) { this.text += javaText(value); return this; }
  insert(index, value) { return this.splice(index, index, javaText(value)); }
  replace(begin, end, by) { return this.splice(begin, end, String(by)); }
  delete(begin, end) { return this.splice(begin, end, ""); }
  deleteCharAt(index) { return this.splice(index, index + 1, ""); }
  reverse() { this.text = [...this.text].reverse().join(""); return this; }
  setLength(length) { this.text = this.text.slice(0, length).padEnd(length, "\0"); }
  length() { return this.text.length; }
  charAt(index) { return this.toString().charAt(index); }
  indexOf(part, from) { return this.text.indexOf(part, from); }
  lastIndexOf(part, from) { return this.text.lastIndexOf(part, from); }
  substring(begin, end) { return javaString(strictSubstring(this.text, begin, end)); }
  toString() { return javaString(this.text); }
}
imitate("java.lang.StringBuilder", JavaStringBuilder);
imitate("java.lang.StringBuffer", JavaStringBuilder);

imitate("java.text.Normalizer", {
  Form: { NFC: "NFC", NFD: "NFD", NFKC: "NFKC", NFKD: "NFKD" },
  normalize: (text, form) => javaString(String(text).normalize(form)),
  isNormalized: (text, form) => String(text).normalize(form) === String(text),
});
