// Kettle's functions for variables, the log, and the world outside.

const LOG_LETTERS = { e: "Error", m: "Minimal", b: "Basic", l: "Detailed", d: "Debug", r: "Rowlevel" };
const VARIABLE_REACHES = { p: 1, g: 2, r: Infinity, s: Infinity };

provide({
  getTransformationName: [0, Infinity, () => thisRun.title],
  getVariable: [2, 2, (name, otherwise) => host.variable(0, String(name)) ?? toText(otherwise)],
  getEnvironmentVar: [1, 1, (name) => host.variable(0, String(name)) ?? ""],
  setEnvironmentVar: [2, 2, (name, value) => setVariableUpTo(Infinity, name, String(value))],

  setVariable: [3, 3, (name, value, reach) => {
    const levelsUp = VARIABLE_REACHES[reach] ?? fail(`'${reach}' is none of the scopes s, r, g and p`);
    setVariableUpTo(levelsUp, name, String(value));
  }],

  writeToLog: [1, 2, (...given) => {
    const level = LOG_LEVELS[LOG_LETTERS[given.length === 1 ? "d" : String(given[0]).toLowerCase()]];
    if (given.at(-1) != null) writeLog(level, given.at(-1));
  }],

  Alert: [0, Infinity, () => ""],
  print: [0, Infinity, (...values) => void host.print(values.map(String).join(""), false)],
  println: [0, Infinity, (...values) => void host.print(`${values.map(String).join("")}\n`, false)],

  fireToDB: [2, 2, (connection, sql) => rowsOfTable(host.query(String(connection), String(sql)))],

  // As in Java, blanks part the words whatever quotes are around them, and no shell reads the command.
  execProcess: [1, Infinity, (command) => {
    if (command == null) fail("the command is null");
    beforeWaiting();
    return host.run(String(command).match(/[^ \t\n\r\f]+/g) ?? []).replace(/[\r\n]/g, "");
  }],

  resolveIP: [2, 2, (name, kind) => {
    const found = host.resolve(String(name), String(kind) === "IP");
    return found === null || found === String(name) ? "-" : found;
  }],

  sendMail: [5, 5, (server, sender, recipients, subject, body) => {
    host.sendMail(String(server), String(sender), String(recipients), String(subject), String(body));
  }],
});
