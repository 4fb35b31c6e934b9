// Kettle's objects for the running transformation or job and its callers, and for the log.

/** As LogLevel in log.h. */
const LOG_LEVELS = numbered("Nothing Error Minimal Basic Detailed Debug Rowlevel", 0);
const logLevel = host.logLevel();

function writeLog(level, message) {
  if (level <= logLevel) host.log(level, String(message));
}

const logChannel = {};
for (const [name, level] of Object.entries(LOG_LEVELS).slice(1)) {
  logChannel[`log${name}`] = (message) => writeLog(level, message);
  logChannel[`is${name.replace("level", "Level")}`] = () => level <= logLevel;
}

/** Stands for both a run and its document, so `getJobMeta()` and `getTransMeta()` give the object itself. */
class Run {
  constructor(levelsUp, [isJob, name, file, parameters]) {
    Object.assign(this, { levelsUp, isJob, title: name, file, parameters });
  }

  getName() { return javaString(this.title); }
  getJobname() { return this.getName(); }
  getFilename() { return javaString(this.file); }
  getJobMeta() { return this; }
  getTransMeta() { return this; }
  getLogChannel() { return logChannel; }
  toString() { return this.title; }

  getParentVariableSpace() { return runAbove(this.levelsUp + 1); }
  getParentJob() { return this.getParentVariableSpace()?.isJob ? this.getParentVariableSpace() : null; }
  getParentTrans() { return this.getParentVariableSpace()?.isJob ? null : this.getParentVariableSpace(); }

  getVariable(name, otherwise) { return javaString(host.variable(this.levelsUp, String(name)) ?? toText(otherwise)); }
  setVariable(name, value) { host.setVariable(this.levelsUp, String(name), toText(value)); }
  listVariables() { return host.variableNames(this.levelsUp).map(javaString); }
  environmentSubstitute(text) { return text == null ? null : javaString(host.expand(this.levelsUp, String(text))); }

  listParameters() { return this.parameters.map(javaString); }
  getParameterValue(name) { return this.parameters.includes(String(name)) ? this.getVariable(name) : null; }
  setParameterValue(name, value) { if (this.parameters.includes(String(name))) this.setVariable(name, value); }
  /** A parameter is a variable as soon as it is set. */
  activateParameters() {}
}

/** Null past the outermost. */
const runAbove = remembered((levelsUp) => {
  const about = host.scope(levelsUp);
  return about === null ? null : new Run(levelsUp, about);
});
const thisRun = runAbove(0);

function setVariableUpTo(levelsUp, name, value) {
  for (let level = 0; level <= levelsUp && runAbove(level) !== null; level++) runAbove(level).setVariable(name, value);
}

/** What `_step_` and `_entry_` have in common. */
function nodeObject(name) {
  const node = { ...logChannel, getLogChannel: () => logChannel, getName: () => javaString(name) };
  for (const method of ["getVariable", "setVariable", "listVariables", "environmentSubstitute"]) {
    node[method] = (...given) => thisRun[method](...given);
  }
  return node;
}
