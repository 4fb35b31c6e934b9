// Java's lists, sets and maps.

/** Text goes into a collection as JavaScript's, by which it is found, and comes out as Java's. */
const stored = (value) => (isText(value) ? String(value) : value instanceof JavaNumber ? fromNumber(value) : value);
const fromNumber = (box) =>
  (typeof box.value === "bigint" && !Number.isSafeInteger(Number(box)) ? box.value : Number(box));
const fetched = (value) =>
  (typeof value === "string" ? javaString(value) : typeof value === "bigint" ? fromWhole(value) : value);

/** Its `items` are an array or a Set. */
class JavaCollection extends JavaObject {
  constructor(items, start) {
    super();
    this.items = items;
    if (typeof start === "object") this.addAll(start);
  }

  addAll(others) { return [...others].map((item) => this.add(item)).includes(true); }
  isEmpty() { return this.size() === 0; }
  toArray() { return Array.from(this.items, fetched); }
  toJSON() { return this.toArray(); }
  toString() { return javaString(`[${this.toArray().map(String).join(", ")}]`); }
  [Symbol.iterator]() { return this.toArray().values(); }

  iterator() {
    const items = this.toArray();
    let next = 0;
    return {
      hasNext: () => next < items.length,
      next: () => (next < items.length ? items[next++] : fail("the iterator has no more items")),
    };
  }
}

class JavaList extends JavaCollection {
  constructor(start) { super([], start); }

  checked(index, size = this.size()) {
    return index >= 0 && index < size ? Math.trunc(index) : fail(`a list of ${this.size()} has no index ${index}`);
  }

  add(...given) {
    const index = given.length > 1 ? this.checked(given[0], this.size() + 1) : this.size();
    this.items.splice(index, 0, stored(given.at(-1)));
    return true;
  }

  remove(indexOrItem) {
    if (typeof indexOrItem === "number") return fetched(this.items.splice(this.checked(indexOrItem), 1)[0]);
    return this.contains(indexOrItem) && this.items.splice(this.indexOf(indexOrItem), 1).length > 0;
  }

  get(index) { return fetched(this.items[this.checked(index)]); }
  set(index, item) { return fetched(this.items.splice(this.checked(index), 1, stored(item))[0]); }
  indexOf(item) { return this.items.indexOf(stored(item)); }
  contains(item) { return this.indexOf(item) >= 0; }
  size() { return this.items.length; }
  clear() { this.items.length = 0; }
}
imitate("java.util.ArrayList", JavaList);

class JavaSet extends JavaCollection {
  constructor(start) { super(new Set(), start); }
  add(item) { return !this.contains(item) && Boolean(this.items.add(stored(item))); }
  remove(item) { return this.items.delete(stored(item)); }
  contains(item) { return this.items.has(stored(item)); }
  size() { return this.items.size; }
  clear() { this.items.clear(); }
}
imitate("java.util.HashSet", JavaSet);
imitate("java.util.LinkedHashSet", JavaSet);

class JavaMap extends JavaObject {
  items = new Map();

  put(key, value) {
    const old = this.get(key);
    this.items.set(stored(key), stored(value));
    return old;
  }

  remove(key) {
    const old = this.get(key);
    this.items.delete(stored(key));
    return old;
  }

  get(key) { return this.getOrDefault(key, null); }
  getOrDefault(key, otherwise) { return this.containsKey(key) ? fetched(this.items.get(stored(key))) : otherwise; }
  containsKey(key) { return this.items.has(stored(key)); }
  containsValue(value) { return this.values().contains(value); }
  keySet() { return new JavaSet(this.items.keys()); }
  values() { return new JavaList(this.items.values()); }
  size() { return this.items.size; }
  isEmpty() { return this.size() === 0; }
  clear() { this.items.clear(); }
  toString() { return javaString(`{${Array.from(this.items, ([key, value]) => `${key}=${value}`).join(", ")}}`); }

  entrySet() {
    const entryOf = ([key, value]) => ({ getKey: () => fetched(key), getValue: () => fetched(value) });
    return new JavaSet(Array.from(this.items, entryOf));
  }
}
imitate("java.util.HashMap", JavaMap);
imitate("java.util.LinkedHashMap", JavaMap);
