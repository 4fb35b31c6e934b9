// `java.util.Date`, `Packages.` and imports, which lead to the look-alikes of Java's classes.

const javaClasses = new Map();

/** The build lists these calls for `samovar check`, so the name must be a literal. As in Rhino, `new` is optional. */
function imitate(name, imitation) {
  const apply = (Class, _, given) => new Class(...given);
  javaClasses.set(name, typeof imitation === "function" ? new Proxy(imitation, { apply }) : imitation);
}

/** Java's constants can be read from an object as well as from its class. */
function defineConstants(Class, constants) {
  define(Class, constants);
  define(Class.prototype, constants);
}

/** Its `toString` gives a Java string, which JavaScript would not take for text by itself. */
class JavaObject {
  [Symbol.toPrimitive]() { return this.toString().text; }
  toJSON() { return String(this); }
  equals(other) { return this === other; }
}

const PACKAGE = Symbol("the prefix of the names in a package");

const javaPackage = remembered((prefix) => new Proxy({}, {
  get(_, name) {
    if (name === PACKAGE) return prefix;
    if (name === Symbol.toPrimitive) return () => `[JavaPackage ${prefix.slice(0, -1)}]`;
    if (typeof name !== "string") return undefined;
    if (!/^[A-Z]/.test(name)) return javaPackage(`${prefix}${name}.`);
    return javaClasses.get(prefix + name) ?? fail(`the Java class ${prefix}${name} is not supported`);
  },
}));

/** By their short names: the given classes, and those in the given packages that take no name which is in use. */
function imported(classesAndPackages) {
  const found = {};
  for (const [name, Class] of javaClasses) {
    const start = name.lastIndexOf(".") + 1;
    const isWanted = (item) =>
      item === Class || (item[PACKAGE] === name.slice(0, start) && !(name.slice(start) in global));
    if (classesAndPackages.some(isWanted)) found[name.slice(start)] = Class;
  }
  return found;
}

const importAll = (...items) => void Object.assign(global, imported(items));

define(global, {
  Packages: javaPackage(""),
  ...Object.fromEntries(["java", "javax", "org", "com", "net", "edu"].map((root) => [root, javaPackage(`${root}.`)])),
  importClass: importAll,
  importPackage: importAll,
  JavaImporter: function (...items) { return imported(items); },
});
