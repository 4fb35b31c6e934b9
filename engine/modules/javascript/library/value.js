// The fields of compatibility mode. Most methods change the value itself and return it, hence `Clone()` in scripts.

function typeOfData(data) {
  if (isDate(data)) return "Date";
  if (typeof data === "boolean") return "Boolean";
  if (data instanceof JavaDecimal) return "BigNumber";
  if (data instanceof JavaLong || data instanceof JavaInteger) return "Integer";
  return isNumeric(data) ? "Number" : isBytes(data) ? "Binary" : "String";
}

const GETTER_OF = { String: "getString", Number: "getNumber", Integer: "getInteger", BigNumber: "getBigNumber",
  Boolean: "getBoolean", Date: "getDate", Timestamp: "getDate", Binary: "getBytes", None: "getString" };

const orElse = (read, otherwise) => {
  try {
    return read();
  } catch {
    return otherwise;
  }
};

const asValue = (data) => (data instanceof Value ? data : new Value("value", data));

/** Its `data` is what the conversion to its type gives. */
class Value extends JavaObject {
  constructor(name, data = null, type = typeOfData(data), size = -1, decimals = -1) {
    super();
    this.name = String(name);
    this.type = type === "Timestamp" ? "Date" : type;
    this.data = data === "" ? null : conversionTo[type](data);
    this.size = size;
    this.decimals = decimals;
    this.isChanged = false;
  }

  /** A new type has no length. */
  become(type, data) {
    if (type !== this.type) this.size = this.decimals = -1;
    return Object.assign(this, { type, data: conversionTo[type](data), isChanged: true });
  }

  /** What a field of this type gets. */
  as(type) { return this.isNull() ? null : this[GETTER_OF[type]](); }

  /** Puts what `edit` gives in the place of the data, unless that is null. */
  edit(type, edit) { return this.become(type, this.isNull() ? null : edit()); }
  editText(edit) { return this.edit("String", () => edit(this.plainText())); }

  editNumber(edit, type = "Number") {
    return this.isNull() ? this : this.require(this.isNumeric(), "a number").become(type, edit(this.getNumber()));
  }

  editTime(edit) { return this.require(this.isDate(), "a date").edit("Date", () => edit(this.data.getTime())); }
  require(holds, what) { return holds ? this : fail(`${this.name} is not ${what}, but of the type ${this.type}`); }

  plainText() {
    if (this.isNull()) return null;
    switch (this.type) {
      case "Number": return javaText(this.data);
      case "Date": return writeTime(this.data.getTime(), KETTLE_DATE_MASK);
      case "Boolean": return this.data ? "Y" : "N";
      case "Binary": return decode(this.data);
      default: return String(this.data);
    }
  }

  getString() { return javaString(this.plainText()); }
  getStringLength() { return this.plainText()?.length ?? 0; }
  getBytes() { return this.isNull() || this.isBinary() ? this.data : encode(this.plainText()); }
  getNumber() { return this.isString() ? orElse(() => parseDouble(this.data), 0) : Number(this.data); }
  getBoolean() { return this.isString() ? isYes(this.data) : !this.isDate() && Number(this.data) !== 0; }

  getInteger() {
    if (this.isString()) return orElse(() => fromWhole(parseWhole(this.data.trimStart(), 64)), 0);
    if (this.isNull() || this.isNumber() || this.isDate() || this.isBoolean()) return Math.round(this.data);
    return this.isBigNumber() ? this.data.longValue() : fromWhole(this.data);
  }

  getBigNumber() {
    return this.isNull() ? null : toBigNumber(this.isDate() || this.isBoolean() ? this.getNumber() : this.data);
  }

  getDate() {
    if (this.isNull() || this.isBoolean()) return null;
    if (!this.isString()) return toDate(this.data);
    return orElse(() => new JavaDate(readTime(this.data, KETTLE_DATE_MASK)), null);
  }

  setValue(data) {
    if (data == null) return this.setNull();
    if (data instanceof Value) Object.assign(this, data.Clone(), { name: this.name, isChanged: true });
    else this.become(typeOfData(data), data);
  }

  setNull(isNull = true) { if (isNull) this.become(this.type, null); }
  setType(number) { this.become(TYPE_NAMES[number], this.as(TYPE_NAMES[number])); }
  setName(name) { this.name = String(name); }
  setLength(size, decimals = this.decimals) { Object.assign(this, { size: Number(size), decimals: Number(decimals) }); }
  setPrecision(decimals) { this.decimals = Number(decimals); }
  getName() { return javaString(this.name); }
  getType() { return TYPE_NAMES.indexOf(this.type); }
  getTypeDesc() { return javaString(this.type); }
  getLength() { return this.size; }
  getPrecision() { return this.decimals; }
  isNull() { return this.data === null; }
  isEmpty() { return this.type === "None"; }
  isNumeric() { return this.isNumber() || this.isInteger() || this.isBigNumber(); }
  clone() { return this.Clone(); }

  Clone() {
    const data = this.data instanceof JavaDate ? this.data.clone() : this.data;
    return Object.assign(new Value(this.name), this, { data });
  }

  /** Text is padded to its length, and a number has a column for its sign and leading zeros. */
  toString(pads = true) {
    const { type, size, decimals } = this;
    let text = this.plainText() ?? "";
    if (pads && (this.isString() || (this.isNull() && this.isNumeric()))) {
      if (size > 0) text = text.padEnd(Math.min(size, 16384)).slice(0, size);
    } else if (pads && (this.isNumber() || this.isInteger())) {
      const mask = size > 0 ? "" : this.isNumber() ? " 0.0########;-0.0########" : " 0;-0";
      text = host.write(formatOf({ type, length: size, precision: decimals, mask }), ...travelling(this.data, type));
    } else if (this.isBoolean() && !this.isNull()) {
      text = String(this.data);
    }
    return javaString(text);
  }

  [Symbol.toPrimitive](hint) { return hint === "number" && this.isNumeric() ? this.getNumber() : this.toString().text; }

  /** A null is the least, and text is compared without its trailing spaces. */
  compare(data, ignoresCase = true) {
    const other = asValue(data);
    const isMissing = (value) => value.data === null || value.data === "";
    if (isMissing(this) || isMissing(other)) return isMissing(other) - isMissing(this);
    if (this.isInteger() || this.isBigNumber()) return this.getBigNumber().compareTo(other.getBigNumber());
    if (!this.isString()) return compare(this.getNumber(), other.getNumber());
    const key = (value) => trimmed(ignoresCase ? folded(value.plainText()) : value.plainText(), isJavaSpace, false);
    return compareTexts(key(this), key(other));
  }

  equals(other) { return this.compare(other) === 0; }
  isEqualTo(other) { return this.equals(other); }
  nvl(other) { if (this.isNull()) this.setValue(other); return this; }

  /** Exactly for an Integer or a BigNumber, and otherwise with doubles. */
  calculate(type, data, exactly, roughly) {
    const other = asValue(data);
    this.require(this.isNumeric(), "a number");
    if (type === "Number") return this.become(type, roughly(this.getNumber(), other.getNumber()));
    const operand = (value) => toBigNumber(type === "Integer" ? value.getInteger() : value) ?? JavaDecimal.ZERO;
    return this.become(type, exactly(operand(this), operand(other)));
  }

  plus(other) {
    if (this.isString()) return this.become("String", `${this.plainText()}${asValue(other).plainText()}`);
    return this.calculate(this.type, other, (left, right) => left.add(right), (left, right) => left + right);
  }

  minus(other) {
    return this.calculate(this.type, other, (left, right) => left.subtract(right), (left, right) => left - right);
  }

  multiply(data) {
    const other = asValue(data);
    if (this.isNull() || other.isNull()) return this.become(this.type, null);
    if (this.isString()) return this.editText((text) => text.repeat(other.getInteger()));
    const type = ["BigNumber", "Number"].find((wider) => this.type === wider || other.type === wider) ?? "Integer";
    return this.calculate(type, other, (left, right) => left.multiply(right), (left, right) => left * right);
  }

  divide(other) {
    if (this.isNull() || asValue(other).isNull()) return this.become(this.type, null);
    const mode = this.isInteger() ? DOWN : HALF_UP;
    return this.calculate(this.type, other, (left, right) => left.divide(right, mode), (left, right) => left / right);
  }

  abs() {
    return this.editNumber(() => (this.isNumber() ? Math.abs(this.data) : this.getBigNumber().abs()), this.type);
  }
  sign() { return this.editNumber(Math.sign, this.type); }
  power(exponent) { return this.editNumber((number) => number ** Number(exponent)); }
  atan2(other) { return this.editNumber((number) => Math.atan2(number, other)); }
  mod(divisor) { return this.editNumber((number) => number - divisor * Math.floor(number / divisor)); }
  e() { return this.become("Number", Math.E); }
  pi() { return this.become("Number", Math.PI); }

  toPlaces(places, mode) {
    const type = this.isBigNumber() ? "BigNumber" : "Number";
    return this.editNumber(() => this.getBigNumber().setScale(Math.trunc(places), mode), type);
  }

  round(places) { return places === undefined ? this.editNumber(Math.round) : this.toPlaces(places, HALF_EVEN); }

  trunc(level) {
    if (this.isDate()) return this.editTime((time) => truncatedTime(time, level ?? 3));
    return this.isInteger() ? this : this.toPlaces(level ?? 0, FLOOR);
  }

  upper() { return this.editText((text) => text.toUpperCase()); }
  lower() { return this.editText((text) => text.toLowerCase()); }
  initcap() { return this.editText(host.initCap); }
  trim() { return this.editText((text) => trimmed(text, isJavaSpace)); }
  ltrim() { return this.editText((text) => trimmed(text, isJavaSpace, true, false)); }
  rtrim() { return this.editText((text) => trimmed(text, isJavaSpace, false, true)); }
  leftstr(count) { return this.editText((text) => text.substring(0, count)); }
  rightstr(count) { return this.editText((text) => text.substring(text.length - count)); }
  length() { return this.become("Number", this.getStringLength()); }
  startsWith(start) { return this.edit("Boolean", () => this.plainText().startsWith(asValue(start).plainText())); }

  substr(from, to = -1) {
    return this.editText((text) =>
      (from < 0 ? text : strictSubstring(text, Number(from), to < 0 ? undefined : Number(to))));
  }

  replace(part, by) {
    const [old, fresh] = [part, by].map((item) => (item instanceof Value ? item.plainText() : toText(item)));
    return this.editText((text) => (old === null || fresh === null ? null : text.replaceAll(old, () => fresh)));
  }

  /** Unlike the library's functions, these cut what is too long. */
  lpad(size, filler = " ") {
    return this.padded(size, (text) => (String(filler).repeat(size) + text).slice(-size));
  }

  rpad(size, filler = " ") { return this.padded(size, (text) => text.padEnd(size, filler).slice(0, size)); }
  padded(size, pad) { return Object.assign(this.editText(size > 0 ? pad : String), { size: Number(size) }); }

  num2str(...how) {
    const write = () => host.write(numberFormatOf(...how), this.require(this.isNumeric(), "a number").getNumber(), "");
    return this.edit("String", write);
  }

  str2num(...how) { return this.edit("Number", () => host.read(numberFormatOf(...how), this.plainText())); }
  dat2str(mask) { return this.edit("String", () => writeTime(timeOf(this), String(mask ?? JAVA_DATE_MASK))); }
  str2dat(mask) { return this.edit("Date", () => readTime(this.plainText(), String(mask ?? JAVA_DATE_MASK))); }
  num2dat() { return this.edit("Date", () => this.require(this.isNumeric(), "a number").getInteger()); }
  dat2num() { return this.edit("Integer", () => timeOf(this)); }
  sysdate() { return this.become("Date", Date.now()); }
  add_days(days) { return this.editTime((time) => localZone.addDays(time, Math.trunc(days))); }
  add_months(months) { return this.editTime((time) => localZone.addMonths(time, Math.trunc(months))); }
  first_day() { return this.editTime((time) => localZone.change(time, { date: 1 })); }
  last_day() { return this.editTime((time) => localZone.change(time, { month: this.data.getMonth() + 1, date: 0 })); }

  v_decode(choices) {
    const match = choices.findIndex((choice, index) =>
      index % 2 === 0 && index + 1 < choices.length && this.equals(choice));
    this.setValue(match < 0 ? choices.at(-1) : choices[match + 1]);
    return this;
  }

  v_if([ifTrue, ifFalse]) {
    this.setValue(this.require(this.isBoolean(), "a Boolean").data ? ifTrue : ifFalse);
    return this;
  }
}

function numberFormatOf(...how) {
  const [mask, decimal, grouping, currency] = how.map((part) => String(part ?? ""));
  return formatOf({ type: "Number", mask: mask || JAVA_NUMBER_MASK, decimal, grouping, currency });
}

/** Adds methods to Value from a table. `make` takes an entry's name and value. */
function addToValue(table, make) {
  for (const [name, entry] of Object.entries(table)) define(Value.prototype, { [name]: make(entry, name) });
}

const namesOf = (names) => numbered(names, 0);

addToValue(Object.fromEntries(TYPE_NAMES.map((type) => [`is${type}`, type])),
  (type) => function () { return this.type === type; });
addToValue(namesOf("acos asin atan ceil cos exp floor log sin sqrt tan"),
  (_, name) => function () { return this.editNumber(Math[name]); });
addToValue(namesOf("byteToHexEncode hexToByteDecode charToHexEncode hexToCharDecode"),
  (_, name) => function () { return this.editText(host[name]); });
addToValue({ and: (a, b) => a & b, or: (a, b) => a | b, xor: (a, b) => a ^ b },
  (combine) => function (other) {
    const [left, right] = [this, asValue(other)].map((value) => BigInt(toInteger(value.getInteger())));
    return this.become("Integer", combine(left, right));
  });
addToValue({ bool_and: (a, b) => a && b, bool_or: (a, b) => a || b, bool_xor: (a, b) => a !== b, bool_not: (a) => !a },
  (combine) => function (other) {
    return this.become("Boolean", combine(this.getBoolean(), asValue(other).getBoolean()));
  });
addToValue(
  { equal: [0], different: [-1, 1], greater: [1], greater_equal: [0, 1], smaller: [-1], smaller_equal: [-1, 0] },
  (signs) => function (other) { return this.become("Boolean", signs.includes(Math.sign(this.compare(other)))); });

defineConstants(Value,
  Object.fromEntries(TYPE_NAMES.map((type, number) => [`VALUE_TYPE_${type.toUpperCase()}`, number])));
imitate("org.pentaho.di.compatibility.Value", Value);
