// Java's System, Thread and UUID.

function printStream(isError) {
  const print = (text) => host.print(text, isError);
  return {
    print: (value) => print(javaText(value)),
    println: (value = "") => print(`${javaText(value)}\n`),
    printf: (...given) => print(formatText(...given)),
    flush() {},
  };
}

/** Passes on the rows that a step has made so far, before a wait. */
let beforeWaiting = () => {};

// Kettle copies Java's properties into its variables, so here they are the variables.
imitate("java.lang.System", {
  out: printStream(false),
  err: printStream(true),
  currentTimeMillis: () => Date.now(),
  nanoTime: () => Date.now() * 1e6,
  lineSeparator: () => javaString("\n"),
  getenv: (name) => javaString(host.environment(String(name))),
  getProperty: (name, otherwise) => thisRun.getVariable(name, otherwise),
  setProperty: (name, value) => setVariableUpTo(Infinity, name, value),
});

imitate("java.lang.Thread", {
  sleep(time) {
    beforeWaiting();
    host.sleep(Number(time));
  },
  currentThread() { return this; },
});

class JavaUuid extends JavaObject {
  constructor(text) {
    super();
    this.text = text;
  }

  static ofBytes(bytes, version) {
    bytes[6] = (bytes[6] & 0x0F) | (version << 4);
    bytes[8] = (bytes[8] & 0x3F) | 0x80;
    return new JavaUuid(bytes.toHex().replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"));
  }

  static randomUUID() { return JavaUuid.ofBytes(host.randomBytes(), 4); }
  static nameUUIDFromBytes(bytes) { return JavaUuid.ofBytes(host.digest("md5", bytesOf(bytes)), 3); }
  equals(other) { return other instanceof JavaUuid && this.text === other.text; }
  toString() { return javaString(this.text); }
}
imitate("java.util.UUID", JavaUuid);
