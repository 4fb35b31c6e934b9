// From whatever a script made to a value of each of Kettle's types. Each function gives null, or:
//
//   String   a string                Integer     a number, or a BigInt where that would not be exact
//   Number   a number                BigNumber   a JavaDecimal
//   Boolean  true or false           Binary      an Int8Array
//   Date and Timestamp   a JavaDate

/** In the order of Kettle's numbers for them. */
const TYPE_NAMES =
  ["None", "Number", "String", "Date", "Boolean", "Integer", "BigNumber", "Serializable", "Binary", "Timestamp"];

const unfit = (value, type) => fail(`'${String(value).slice(0, 200)}' cannot be converted to ${type}`);
const isNumeric = (value) => typeof value === "number" || typeof value === "bigint" || value instanceof Number ||
  value instanceof JavaNumber || value instanceof JavaDecimal;
const isYes = (text) => /^(y|yes|true|1)$/i.test(text);

function toText(value) {
  return value == null ? null : String(value);
}

function toNumber(value) {
  if (typeof value === "number") return value;
  if (value == null) return null;
  if (value instanceof Value) return value.isNull() ? null : value.getNumber();
  return isNumeric(value) ? Number(value) : isText(value) ? parseDouble(value) : unfit(value, "Number");
}

/** Cuts towards zero. NaN is null. */
function toInteger(value) {
  if (typeof value === "number" && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return Math.trunc(value);
  if (value == null) return null;
  if (value instanceof Value) return value.isNull() ? null : toInteger(value.getInteger());
  if (isText(value)) return toInteger(parseWhole(String(value).trim(), 64));
  if (value instanceof JavaDecimal) return toInteger(value.setScale(0, DOWN).unscaled);
  if (value instanceof JavaNumber || value instanceof Number) return toInteger(value.value ?? Number(value));
  if (Number.isNaN(value)) return null;
  if (!isNumeric(value)) unfit(value, "Integer");
  if (!(value >= -(2n ** 63n) && value < 2n ** 63n)) fail(`${value} is out of range for the type Integer`);
  return Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
}

/** A double gives the shortest digits that stand for it. NaN is null. */
function toBigNumber(value) {
  if (value instanceof JavaDecimal) return value;
  if (value == null || Number.isNaN(value)) return null;
  if (value instanceof Value) return value.getBigNumber();
  return isNumeric(value) || isText(value) ? new JavaDecimal(String(value).trim()) : unfit(value, "BigNumber");
}

function toBoolean(value) {
  if (value == null) return null;
  if (typeof value === "boolean" || value instanceof Boolean) return value.valueOf();
  if (value instanceof Value) return value.isNull() ? null : value.getBoolean();
  return isText(value) ? isYes(value) : isNumeric(value) ? Boolean(Number(value)) : unfit(value, "Boolean");
}

/** A number is milliseconds. NaN and an invalid date are null. */
function toDate(value) {
  if (value == null || value instanceof JavaDate) return value ?? null;
  if (value instanceof Value) return value.getDate();
  if (isText(value) && !/^-?\d+$/.test(value)) {
    return new JavaDate(host.read(formatOf({ type: "Date", mask: KETTLE_DATE_MASK, lenient: false }), String(value)));
  }
  if (!isDate(value) && !isNumeric(value) && !isText(value)) unfit(value, "Date");
  return Number.isNaN(Number(value)) ? null : new JavaDate(Math.round(value));
}

function toBinary(value) {
  if (value == null) return null;
  if (value instanceof Value) return value.getBytes();
  return isBytes(value) ? Int8Array.from(value) : unfit(value, "Binary");
}

const conversionTo = {
  String: toText,
  Number: toNumber,
  Integer: toInteger,
  BigNumber: toBigNumber,
  Boolean: toBoolean,
  Date: toDate,
  Timestamp: toDate,
  Binary: toBinary,
  None: (value) => (value == null ? null : fail("the field has no type")),
};

/** The number and the text with which a converted value, that is not null, goes to the engine. */
function travelling(value, type) {
  switch (type) {
    case "String": return [0, value];
    case "Binary": return [0, host.decode(unsignedBytes(value), "ISO-8859-1")];
    case "BigNumber": return [0, String(value)];
    case "Integer": return typeof value === "bigint" ? [0, String(value)] : [value, ""];
    case "Date":
    case "Timestamp": return [timeOf(value), value.nanoseconds > 0 ? String(value.nanoseconds) : ""];
    default: return [Number(value), ""];
  }
}
