// Kettle's objects for a row and for its fields.

class FieldMeta {
  constructor([name, type, length, precision, format]) {
    Object.assign(this, { name, type, size: length, decimals: precision, format });
  }

  getName() { return javaString(this.name); }
  getType() { return TYPE_NAMES.indexOf(this.type); }
  getTypeDesc() { return javaString(this.type); }
  getLength() { return this.size; }
  getPrecision() { return this.decimals; }
  getConversionMask() { return javaString(this.format.split("\0")[3] || null); }
  isNumeric() { return this.isNumber() || this.isInteger() || this.isBigNumber(); }
  isDate() { return this.type === "Date" || this.type === "Timestamp"; }
  isNull(data) { return data == null || (isText(data) && String(data) === ""); }
  toString() { return `${this.name} ${this.type}`; }

  /** With the field's mask. */
  getString(data) {
    const value = conversionTo[this.type](data);
    if (value === null || this.isString()) return javaString(value);
    return javaString(host.write(this.format, ...travelling(value, this.type)));
  }

  asValue(data) { return new Value(this.name, data, this.type, this.size, this.decimals); }

  /** Text is read with the field's mask. */
  as(type, data) {
    if (this.isNull(data)) return null;
    if (!this.isString() || type === "Boolean" || type === "Binary") return this.asValue(data).as(type);
    const isExact = type !== "Date" && type !== "Number" && /^\s*-?\d+(\.\d+)?$/.test(data) &&
      this.getConversionMask() === null;
    if (isExact) return type === "Integer" ? toBigNumber(data).longValue() : toBigNumber(data);
    const format = this.format.replace("String", type === "Date" ? "Date" : "Number");
    return new Value(this.name, host.read(format, String(data).trim())).as(type);
  }
}

class RowMeta {
  constructor(layout) { this.fields = layout.map((field) => new FieldMeta(field)); }

  size() { return this.fields.length; }
  isEmpty() { return this.size() === 0; }
  getValueMeta(index) { return this.fields[index] ?? null; }
  getValueMetaList() { return new JavaList(this.fields); }
  getFieldNames() { return this.fields.map((field) => field.getName()); }
  searchValueMeta(name) { return this.getValueMeta(this.indexOfValue(name)); }
  isNull(row, place) { return this.field(place).isNull(row[this.indexOf(place)]); }
  toString() { return this.fields.map((field) => `[${field}]`).join(", "); }

  indexOfValue(name) {
    this.search ??= remembered((wanted) => this.fields.findIndex((field) => folded(field.name) === folded(wanted)));
    return this.search(String(name));
  }

  /** A place is an index or a name. */
  indexOf(place) { return isText(place) ? this.indexOfValue(place) : Number(place); }
  field(place) { return this.fields[this.indexOf(place)] ?? fail(`the row has no field '${place}'`); }

  /** Without a place, all of the row. */
  getString(row, place, otherwise = null) {
    if (place === undefined) {
      return javaString(this.fields.map((field, at) => `[${field.getString(row[at])}]`).join(", "));
    }
    return this.field(place).getString(row[this.indexOf(place)]) ?? fetched(otherwise);
  }
}

/** One of a job's result rows. */
class ResultRow {
  constructor(meta, data, number) { Object.assign(this, { meta, data, number }); }

  getRowMeta() { return this.meta; }
  getData() { return this.data; }
  size() { return this.meta.size(); }
  getValueMeta(index) { return this.meta.getValueMeta(index); }
  isEmptyValue(name) { return this.meta.isNull(this.data, name); }
  getString(place, otherwise) { return this.meta.getString(this.data, place, otherwise); }
  toString() { return String(this.meta.getString(this.data)); }
}

/** The variable `row` of compatibility mode. */
class ValueRow {
  constructor(meta, values) { Object.assign(this, { meta, values }); }

  size() { return this.values.length; }
  getValue(index) { return this.values[index] ?? fail(`the row has no field ${index}`); }
  getFieldNames() { return this.meta.getFieldNames(); }
  searchValueIndex(name) { return this.meta.indexOfValue(name); }
  searchValue(name) { return this.values[this.searchValueIndex(name)] ?? null; }
  getString(name, otherwise = null) { return this.searchValue(name)?.getString() ?? fetched(otherwise); }
  toString() { return `[${this.values.map((value) => `${value.name}=${value.toString(false)}`).join(", ")}]`; }
}

for (const type of ["Number", "Integer", "BigNumber", "Boolean", "Date", "Binary"]) {
  const getter = `get${type}`;
  define(FieldMeta.prototype, { [getter](data) { return this.as(type, data); } });
  define(RowMeta.prototype, {
    [getter](row, place, otherwise = null) {
      return this.field(place).as(type, row[this.indexOf(place)]) ?? otherwise;
    },
  });
  define(ResultRow.prototype, {
    [getter](place, otherwise) { return this.meta[getter](this.data, place, otherwise); },
  });
  define(ValueRow.prototype, {
    [getter](name, otherwise = null) { return this.searchValue(name)?.as(type) ?? otherwise; },
  });
}
for (const type of ["String", "Number", "Integer", "BigNumber", "Boolean", "Binary"]) {
  define(FieldMeta.prototype, { [`is${type}`]() { return this.type === type; } });
}

const typeConstants = Object.fromEntries(TYPE_NAMES.map((type, number) => [`TYPE_${type.toUpperCase()}`, number]));
define(FieldMeta.prototype, typeConstants);
imitate("org.pentaho.di.core.row.ValueMetaInterface", typeConstants);
