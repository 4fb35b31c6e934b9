// Java's boxed numbers, Math and BigDecimal.

const compare = (one, other) => (one < other ? -1 : one > other ? 1 : 0);

// What the boxes have, for every number.
const numberMethods = {
  intValue() { return Math.trunc(Number(this)); },
  longValue() { return Math.trunc(Number(this)); },
  doubleValue() { return Number(this); },
  floatValue() { return Math.fround(Number(this)); },
  equals(other) { return other != null && !isText(other) && Number(this) === Number(other); },
  compareTo(other) { return compare(Number(this), Number(other)); },
};
define(Number.prototype, numberMethods);
define(Boolean.prototype, {
  booleanValue() { return this.valueOf(); },
  equals(other) { return this.valueOf() === other; },
});

/** Its `value` is a number, or for a whole one a BigInt. */
class JavaNumber extends JavaObject {
  constructor(value) {
    super();
    this.value = value;
  }

  [Symbol.toPrimitive](hint) { return hint === "string" ? this.toString().text : Number(this.value); }
  toJSON() { return Number(this.value); }
  toString() { return javaString(javaText(this.value)); }
}
define(JavaNumber.prototype, numberMethods);

/** A plain number where that is exact. */
const fromWhole = (whole) => (Number.isSafeInteger(Number(whole)) ? Number(whole) : new JavaLong(String(whole)));

function parseWhole(text, bits, radix = 10) {
  const [, sign, digits] = /^([+-]?)([0-9a-z]{1,100})$/i.exec(text) ?? fail(`'${text}' is not a whole number`);
  let whole = 0n;
  for (const digit of digits) {
    const value = Number.parseInt(digit, radix);
    if (Number.isNaN(value)) fail(`'${text}' is not a whole number`);
    whole = whole * BigInt(radix) + BigInt(value);
  }
  if (sign === "-") whole = -whole;
  return whole === BigInt.asIntN(bits, whole) ? whole : fail(`'${text}' is out of range for ${bits} bits`);
}

function parseDouble(text) {
  const number = /^[+-]?(NaN|Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?)(?=[dDfF]?$)/.exec(String(text).trim());
  return number === null ? fail(`'${text}' is not a number`) : Number(number[0]);
}

function wholeClass(bits, parserName) {
  const wholeOf = (value, radix) => parseWhole(String(isText(value) ? value : toInteger(value)), bits, radix);
  const unsigned = (radix) => (value) => javaString(BigInt.asUintN(bits, wholeOf(value)).toString(radix));
  return class extends JavaNumber {
    constructor(value) { super(wholeOf(value)); }
    longValue() { return fromWhole(this.value); }
    equals(other) { return other instanceof JavaNumber ? this.value === other.value : super.equals(other); }
    compareTo(other) { return compare(this.value, other instanceof JavaNumber ? other.value : Number(other)); }

    static get MAX_VALUE() { return fromWhole(2n ** BigInt(bits - 1) - 1n); }
    static get MIN_VALUE() { return fromWhole(-(2n ** BigInt(bits - 1))); }
    static [parserName](text, radix) { return fromWhole(wholeOf(String(text), radix)); }
    static valueOf(value, radix) { return fromWhole(wholeOf(value, radix)); }
    static toString(value, radix) { return javaString(wholeOf(value).toString(radix)); }
    static toHexString = unsigned(16);
    static toOctalString = unsigned(8);
    static toBinaryString = unsigned(2);
  };
}

const JavaInteger = wholeClass(32, "parseInt");
const JavaLong = wholeClass(64, "parseLong");
imitate("java.lang.Integer", JavaInteger);
imitate("java.lang.Long", JavaLong);

imitate("java.lang.Double", class extends JavaNumber {
  constructor(value) { super(parseDouble(value)); }

  static MAX_VALUE = Number.MAX_VALUE;
  static MIN_VALUE = Number.MIN_VALUE;
  static NaN = NaN;
  static POSITIVE_INFINITY = Infinity;
  static NEGATIVE_INFINITY = -Infinity;
  static parseDouble = parseDouble;
  static valueOf = parseDouble;
  static isNaN(value) { return Number.isNaN(Number(value)); }
  static isInfinite(value) { return Math.abs(value) === Infinity; }
  static toString(value) { return javaString(javaText(Number(value))); }
});

const parseBoolean = (value) => String(value).toLowerCase() === "true";
imitate("java.lang.Boolean", class extends Boolean {
  constructor(value) { super(parseBoolean(value)); }

  static TRUE = true;
  static FALSE = false;
  static parseBoolean = parseBoolean;
  static valueOf = parseBoolean;
});

imitate("java.lang.Math", Object.assign(Object.create(Math), {
  signum: Math.sign,
  floorMod: modulo,
  floorDiv: (value, divisor) => Math.floor(value / divisor),
  rint: (value) => (Math.abs(value % 1) === 0.5 ? 2 * Math.round(value / 2) : Math.round(value)),
  toRadians: (degrees) => (degrees / 180) * Math.PI,
  toDegrees: (radians) => (radians * 180) / Math.PI,
}));

const roundingModes = { UP: 0, DOWN: 1, CEILING: 2, FLOOR: 3, HALF_UP: 4, HALF_DOWN: 5, HALF_EVEN: 6, UNNECESSARY: 7 };
const { DOWN, FLOOR, HALF_UP, HALF_EVEN, UNNECESSARY } = roundingModes;
imitate("java.math.RoundingMode", roundingModes);

const magnitude = (whole) => (whole < 0n ? -whole : whole);

/** The limit is that of the engine's BigNumber. */
const powerOfTen = (exponent) => (exponent <= 20000 ? 10n ** BigInt(exponent) : fail("the number has too many digits"));

function roundedQuotient(dividend, divisor, mode) {
  if (divisor === 0n) fail("division by zero");
  const quotient = dividend / divisor, rest = dividend % divisor;
  if (rest === 0n) return quotient;
  const sign = dividend < 0n === divisor < 0n ? 1n : -1n;
  const half = compare(2n * magnitude(rest), magnitude(divisor));
  const goesAway =
    [true, false, sign > 0n, sign < 0n, half >= 0, half > 0, half > 0 || (half === 0 && quotient % 2n !== 0n)];
  return (goesAway[mode] ?? fail("the result is not exact, and no rounding is given")) ? quotient + sign : quotient;
}

/** `unscaled / 10^places`. */
class JavaDecimal extends JavaObject {
  constructor(value, places = 0) {
    super();
    if (typeof value === "bigint") return Object.assign(this, { unscaled: value, places });
    // As in Java, a double gives all of its binary expansion.
    const text = typeof value === "number"
      ? value.toFixed(100).replace(/^(-?\d+)(?:\.0+|(\.\d*?)0+)$/, "$1$2") : String(value);
    const [, sign, whole, fraction = "", exponent = 0] =
      /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ??
      fail(`'${text}' is not a decimal number`);
    this.unscaled = BigInt(sign + whole + fraction);
    this.places = fraction.length - exponent;
  }

  static valueOf(value, places) {
    return places === undefined ? new JavaDecimal(String(value)) : new JavaDecimal(BigInt(toInteger(value)), places);
  }

  /** The unscaled value at a scale that is no smaller. */
  at(places) { return this.unscaled * powerOfTen(places - this.places); }

  add(value) {
    const other = toBigNumber(value), places = Math.max(this.places, other.places);
    return new JavaDecimal(this.at(places) + other.at(places), places);
  }

  multiply(value) {
    const other = toBigNumber(value);
    return new JavaDecimal(this.unscaled * other.unscaled, this.places + other.places);
  }

  /** Takes a scale and a rounding mode, a mode alone, or neither. */
  divide(value, ...how) {
    const other = toBigNumber(value);
    if (how.length === 0) {
      const least = this.places - other.places;
      const exact = this.divide(other, least + 4 * String(other.unscaled).length, UNNECESSARY).stripTrailingZeros();
      return exact.places < least ? exact.setScale(least) : exact;
    }
    const places = how.length > 1 ? how[0] : this.places, shift = places - this.places + other.places;
    const dividend = this.unscaled * powerOfTen(Math.max(shift, 0));
    const divisor = other.unscaled * powerOfTen(Math.max(-shift, 0));
    return new JavaDecimal(roundedQuotient(dividend, divisor, how.at(-1)), places);
  }

  stripTrailingZeros() {
    let { unscaled, places } = this;
    for (; unscaled !== 0n && unscaled % 10n === 0n; places--) unscaled /= 10n;
    return new JavaDecimal(unscaled, unscaled === 0n ? 0 : places);
  }

  toString() {
    const digits = String(magnitude(this.at(Math.max(this.places, 0)))).padStart(this.places + 1, "0");
    const text = this.places > 0 ? `${digits.slice(0, -this.places)}.${digits.slice(-this.places)}` : digits;
    return this.unscaled < 0n ? `-${text}` : text;
  }

  [Symbol.toPrimitive](hint) { return hint === "number" ? Number(this.toString()) : this.toString(); }
  toPlainString() { return javaString(this.toString()); }
  subtract(other) { return this.add(toBigNumber(other).negate()); }
  remainder(other) { return this.subtract(this.divide(other, 0, DOWN).multiply(other)); }
  pow(exponent) { return new JavaDecimal(this.unscaled ** BigInt(exponent), this.places * exponent); }
  setScale(places, mode = UNNECESSARY) { return this.divide(JavaDecimal.ONE, places, mode); }
  movePointLeft(count) { return this.multiply(new JavaDecimal(1n, count)); }
  movePointRight(count) { return this.movePointLeft(-count); }
  negate() { return new JavaDecimal(-this.unscaled, this.places); }
  abs() { return new JavaDecimal(magnitude(this.unscaled), this.places); }
  signum() { return compare(this.unscaled, 0n); }
  scale() { return this.places; }
  precision() { return String(magnitude(this.unscaled)).length; }
  compareTo(other) { return this.subtract(other).signum(); }
  equals(other) {
    return other instanceof JavaDecimal && this.unscaled === other.unscaled && this.places === other.places;
  }
  min(other) { return this.compareTo(other) <= 0 ? this : other; }
  max(other) { return this.compareTo(other) >= 0 ? this : other; }
  longValue() { return fromWhole(this.setScale(0, DOWN).unscaled); }
  intValue() { return this.longValue(); }
  doubleValue() { return Number(this); }
}
defineConstants(JavaDecimal, {
  ZERO: new JavaDecimal(0n),
  ONE: new JavaDecimal(1n),
  TEN: new JavaDecimal(10n),
  ...Object.fromEntries(Object.entries(roundingModes).map(([name, mode]) => [`ROUND_${name}`, mode])),
});
imitate("java.math.BigDecimal", JavaDecimal);
