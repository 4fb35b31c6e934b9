// Running users' scripts, and saying where they failed. All files of this folder are one function's body, so nothing
// in them is visible to a script until it is put on `global`.

// A field or a variable may take any global name, so the library keeps what it needs.
const global = globalThis;
const { Array, ArrayBuffer, BigInt, Boolean, Date, Error, Float64Array, Function, Int8Array, Int32Array, Intl, Map,
  Math, Number, Object, Proxy, Reflect, RegExp, Set, String, Symbol, Uint8Array, Uint32Array, WeakMap } = global;

// What these put off would run between two batches, out of reach of a stop.
for (const name of ["Promise", "FinalizationRegistry", "Atomics", "WebAssembly"]) delete global[name];

/** What the engine can call. */
const entries = {};

function enter([name, ...given]) {
  try {
    return entries[name](...given);
  } catch (error) {
    throw describe(error);
  }
}

/** Adds properties that `for ... in` does not show, and that a script may replace. */
function define(target, properties) {
  for (const [name, value] of Object.entries(properties)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

function fail(message) {
  throw new Error(message);
}

/** A function of one key, which keeps its latest results. */
function remembered(make, most = 1 << 14) {
  const known = new Map();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= most) known.clear();
      known.set(key, (value = make(key)));
    }
    return value;
  };
}

/** Adds functions to Kettle's library. Each is [fewest arguments, most, function]; its errors get its name. */
function provide(functions) {
  for (const [name, [fewest, most, run]] of Object.entries(functions)) {
    const checked = (...given) => {
      if (given.length < fewest || given.length > most) {
        const range = most === fewest ? "" : most === Infinity ? " or more" : ` to ${most}`;
        fail(`${name} takes ${fewest}${range} argument${most === 1 ? "" : "s"}, not ${given.length}`);
      }
      try {
        return run(...given);
      } catch (error) {
        if (error instanceof Error) error.message = `${name}: ${error.message}`;
        throw error;
      }
    };
    define(global, { [name]: checked });
  }
}

/** Most of Kettle's functions give `result` for a null among their first `count` arguments, and pass undefined on. */
function unlessMissing(count, result, run) {
  return (...given) => {
    for (let index = 0; index < count && index < given.length; index++) {
      if (given[index] === null) return result;
      if (given[index] === undefined) return undefined;
    }
    return run(...given);
  };
}

/** As ScriptForm in script_text.h. */
const PROGRAM = 0, DECLARATIONS = 1, FUNCTION_BODY = 2;

/** How messages name each script. Its stack frames are those of `script` and its index. */
const scriptTitles = [];

function evaluate(source, title) {
  if (!scriptTitles.includes(title)) scriptTitles.push(title);
  return host.evaluate(source, `script${scriptTitles.indexOf(title)}`);
}

function runProgram(text, title) {
  return evaluate(host.translate(text, PROGRAM), title);
}

// What translated scripts call.
define(global, {
  $translated: (source) => (isText(source) ? host.translate(String(source), PROGRAM) : source),
  $unboxed: (value) => (value instanceof JavaString ? value.text : value instanceof JavaNumber ? Number(value) : value),

  /** The values that `for each` visits. */
  $each(object) {
    if (object instanceof JavaObject && Symbol.iterator in object) return [...object];
    const values = [];
    for (const key in object) values.push(object[key]);
    return values;
  },
});

/** An error with nothing to say about a place. */
class PlainError extends Error {}

function describe(error) {
  if (error instanceof PlainError) return error.message;
  if (!(error instanceof Error)) return `the script threw '${String(error)}'`;
  const what = error.name === "Error" ? error.message : `${error.name}: ${error.message}`;
  const place = /^script(\d+):(\d+)$/.exec(`${error.sourceURL}:${error.line}`) ??
    /(?:^|@)script(\d+):(\d+):\d+$/m.exec(error.stack);
  return place === null ? what : `${what} (line ${place[2]} of ${scriptTitles[place[1]]})`;
}
