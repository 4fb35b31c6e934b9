// Columns from and to the engine, in the form that script_columns.h describes.

const AS_NUMBER = 0, NULL = 1, AS_TEXT = 2, UNCHANGED = 3;

/** The method of InputColumn that gives a field of each type as a script's variable. */
const READER_OF = { String: "string", None: "text", Number: "number", Integer: "number", BigNumber: "number",
  Boolean: "flag", Date: "date", Timestamp: "date", Binary: "bytes" };

class InputColumn {
  constructor(type) {
    this.type = type;
    this.load([new Uint8Array(0), new Uint8Array(0), new Uint8Array(0), ""]);
  }

  load([tags, numbers, offsets, joined]) {
    this.tags = tags;
    this.numbers = new Float64Array(numbers.buffer);
    this.offsets = new Int32Array(offsets.buffer);
    this.joined = joined;
    this.dateRow = -1;
    this.lastDate = null;
    this.strings = new Array(this.type === "String" ? tags.length : 0).fill(null);
    for (let row = 0; row < this.strings.length; row++) {
      this.strings[row] = tags[row] === AS_NUMBER ? this.strings[this.numbers[row] | 0] : this.text(row);
    }
    return this;
  }

  string(row) { return this.strings[row]; }
  text(row) { return this.tags[row] === NULL ? null : this.joined.substring(this.offsets[row], this.offsets[row + 1]); }
  number(row) { return this.tags[row] === NULL ? null : this.numbers[row]; }
  flag(row) { return this.tags[row] === NULL ? null : this.numbers[row] !== 0; }
  bytes(row) { return this.tags[row] === NULL ? null : encode(this.text(row), "ISO-8859-1"); }

  /** The same object each time for one row, since a script that changes it changes the field. */
  date(row) {
    if (this.dateRow === row) return this.lastDate;
    this.dateRow = row;
    const time = this.number(row);
    if (time === null) return (this.lastDate = null);
    return (this.lastDate = this.type === "Date" ? new JavaDate(time) : JavaTimestamp.of(time, Number(this.text(row))));
  }

  hasChangedDate(row) {
    const date = this.dateRow === row ? this.lastDate : null;
    return date !== null && (date.getTime() !== this.numbers[row] || date.nanoseconds !== Number(this.text(row)));
  }

  /** With no digit lost. */
  exact(row) {
    if (this.tags[row] === AS_TEXT && this.type === "Integer") return new JavaLong(this.text(row));
    if (this.tags[row] === AS_TEXT && this.type === "BigNumber") return new JavaDecimal(this.text(row));
    return this[READER_OF[this.type]](row);
  }

  /** As an item of a Java array. */
  item(row) { return this.type === "String" ? javaString(this.string(row)) : this.exact(row); }
}

/** The rows of a table from the engine, each an array. */
function rowsOfTable([layout, batches]) {
  return batches.flatMap(([count, sent]) => {
    const columns = sent.map((column, field) => new InputColumn(layout[field][1]).load(column));
    return Array.from({ length: count }, (_, row) => columns.map((column) => column.item(row)));
  });
}

/** How many rows are sent on at once, at most. */
const OUTPUT_ROWS = 4096;

/** Every slot starts as UNCHANGED. */
class OutputColumn {
  constructor(name, type) {
    this.name = name;
    this.type = type;
    this.isText = type === "String";
    this.convert = conversionTo[type];
    this.tags = new Uint8Array(OUTPUT_ROWS).fill(UNCHANGED);
    this.numbers = new Float64Array(OUTPUT_ROWS);
    this.offsets = new Int32Array(OUTPUT_ROWS + 1);
    this.texts = new Array(OUTPUT_ROWS).fill("");
    this.isTouched = false;
  }

  /** Returns the length of the text that it holds on to. */
  put(slot, value) {
    this.isTouched = true;
    if (this.isText && typeof value === "string") {
      this.tags[slot] = AS_TEXT;
      this.texts[slot] = value;
      return value.length;
    }
    const converted = this.convert(value);
    this.tags[slot] = converted === null ? NULL : AS_NUMBER;
    if (typeof converted === "number") this.numbers[slot] = converted;
    const isPlain = converted === null || typeof converted === "number";
    if (isPlain) this.texts[slot] = "";
    else [this.numbers[slot], this.texts[slot]] = travelling(converted, this.type);
    return this.texts[slot].length;
  }

  clear(slot) {
    this.tags[slot] = UNCHANGED;
    this.texts[slot] = "";
  }

  /** Hands over the first slots, or null if none was put, and starts afresh. */
  take(count) {
    if (!this.isTouched) return null;
    const { texts, offsets } = this;
    // Unlike `join`, this copies a text that was itself joined only once.
    let joined = "";
    for (let slot = 0; slot < count; slot++) offsets[slot + 1] = (joined += texts[slot]).length;
    const numbers = this.numbers.subarray(0, this.isText ? 0 : count);
    const sent = [this.tags.slice(0, count), numbers, offsets.subarray(0, count + 1), joined];
    this.tags.fill(UNCHANGED, 0, count);
    texts.fill("", 0, count);
    this.isTouched = false;
    return sent;
  }
}
