// The step: a loop over rows that sets the fields as global variables, runs the script, and reads its results.
//
// The script for each row is a program, whose variables are global and outlive the row. Running a program for each row
// would be slow, so its variables are declared once, and it is then run as a function that only assigns to them.

const EACH_ROW = 0, AT_START = 1, AT_END = 2;
const CONTINUE = 0, SKIP = 1, ABORT = -1, ERROR = -2;

/** Rows are sent on early once their text is this long. */
const MOST_PENDING_UNITS = 8 << 20;

/** Only such a name is ever put into source text. */
function isVariableName(name) {
  if (!/^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) || name === "arguments") return false;
  return orElse(() => Boolean(new Function(`var ${name}`)), false);
}

/** The rows that the step has made, and not yet sent on. Each is a copy of one that came in, with some values put. */
class Output {
  constructor(meta) {
    this.columns = meta.fields.map(({ name, type }) => new OutputColumn(name, type));
    this.sources = new Uint32Array(OUTPUT_ROWS);
    this.count = 0;
    this.units = 0;
    this.sent = 0;
    this.converting = null;
  }

  put(field, value) {
    this.units += (this.converting = this.columns[field]).put(this.count, value);
    this.converting = null;
  }

  endRow(source) {
    this.sources[this.count++] = source;
    if (this.count === OUTPUT_ROWS || this.units > MOST_PENDING_UNITS) this.send();
  }

  /** Returns the name of the field whose value could not be put, if that is why. */
  dropRow() {
    for (const column of this.columns) column.clear(this.count);
    const name = this.converting?.name ?? "";
    this.converting = null;
    return name;
  }

  send() {
    const { count } = this;
    if (count === 0) return;
    this.count = this.units = 0;
    this.sent += count;
    host.emit(this.sources.subarray(0, count), this.columns.map((column) => column.take(count)));
  }
}

class Step {
  constructor(isCompatible, hasErrorHop, inputLayout, outputLayout, results, scripts) {
    Object.assign(this, { isCompatible, hasErrorHop, scripts });
    this.inputMeta = new RowMeta(inputLayout);
    this.outputMeta = new RowMeta(outputLayout);
    this.inputs = this.inputMeta.fields.map((field) => new InputColumn(field.type));
    this.output = new Output(this.outputMeta);
    this.results = results.map(([variable, field]) => ({ variable, field }));
    this.isResult = outputLayout.map((_, field) => this.results.some((result) => result.field === field));

    const uses = (name) => scripts.some(({ text }) => host.usesName(text, name));
    const mentions = (name) => scripts.some(({ text }) => text.includes(name));
    const usesUnseenCode = uses("LoadScriptFile") || uses("eval");
    this.usesRow = usesUnseenCode || uses("row");
    this.hasWholeRow = this.usesRow || ["createRowCopy", "putRow"].some(mentions);
    this.mayHaveStatus = usesUnseenCode || mentions("trans_Status");
    // As in Kettle, a field is a variable if its name is anywhere in the row's script.
    this.bound = inputLayout.flatMap(([name], field) =>
      (this.script(EACH_ROW).text.includes(name) || results.some(([variable]) => variable === name) ? [field] : []));
    this.wanted = this.hasWholeRow ? [...this.inputs.keys()] : this.bound;
    this.dates = this.wanted.filter((field) => READER_OF[this.inputs[field].type] === "date" && !this.isResult[field]);
    for (const result of this.results) {
      // Kettle runs on if it is a String, and real steps have such leftovers.
      const mayBeUnset = outputLayout[result.field][1] === "String" && result.field >= inputLayout.length;
      result.isNeverSet = !usesUnseenCode && !mayBeUnset && !mentions(result.variable);
      result.exactInputs = this.bound.map((field) => this.inputs[field])
        .filter(({ type }) => type === outputLayout[result.field][1] && (type === "Integer" || type === "BigNumber"));
    }

    this.row = 0;
    this.read = this.rejected = 0;
    this.items = this.originalItems = this.values = [];
    this.outcome = new Array(results.length + 1).fill(undefined);
    this.bindFields = this.body = null;
    /** Null until the first row has run. */
    this.hasStatus = null;
    this.forcedStatus = CONTINUE;
  }

  script(moment) {
    return this.scripts.find((script) => script.moment === moment) ?? { text: "", title: "the script" };
  }

  /** A function that sets the variables of a row's fields. */
  compileBinding() {
    const names = this.inputMeta.fields.map((field) => field.name);
    const variables = this.bound.map((field) => names[field]).filter(isVariableName);
    const assignments = this.bound.map((field) => {
      const target = variables.includes(names[field]) ? names[field] : `$$global[$$names[${field}]]`;
      const source = this.isCompatible
        ? `$$step.values[${field}]` : `$$${field}.${READER_OF[this.inputs[field].type]}($$row)`;
      return `${target} = ${source};`;
    });
    const columns = this.bound.map((field) => `const $$${field} = $$step.inputs[${field}];`);
    const source = `${variables.map((name) => `var ${name};`).join("")}
      (($$step, $$global, $$names) => { ${columns.join("")} return ($$row) => { ${assignments.join("")} }; })`;
    return host.evaluate(source, "fields")(this, global, names);
  }

  /** The row's script as a function, which ends by filling `outcome` with the results and the status. */
  compileBody() {
    const { text, title } = this.script(EACH_ROW);
    try {
      evaluate(`throw 0; ${host.translate(text, DECLARATIONS)}`, title);
    } catch (error) {
      if (error !== 0) throw error;
    }
    const names = [...this.results.map((result) => result.variable), ...(this.mayHaveStatus ? ["trans_Status"] : [])];
    const readings = names.map((name, index) => `$$outcome[${index}] = ${
      isVariableName(name) ? `typeof ${name} == "undefined" ? void 0 : ${name}` : `this[$$names[${index}]]`};`);
    const source =
      `(($$outcome, $$names) => function () { ${host.translate(text, FUNCTION_BODY)}\n; ${readings.join("")} })`;
    return evaluate(source, title)(this.outcome, names).bind(global);
  }

  run(moment) {
    const { text, title } = this.script(moment);
    if (text !== "") runProgram(text, title);
  }

  enterRow(row) {
    this.row = row;
    if (this.isCompatible) {
      this.values = new Array(this.inputs.length);
      for (const field of this.wanted) {
        this.values[field] = this.inputMeta.fields[field].asValue(this.inputs[field].exact(row));
      }
      if (this.usesRow) global.row = new ValueRow(this.inputMeta, this.values);
    }
    if (this.hasWholeRow) {
      this.originalItems = this.inputs.map((input) => (this.usesRow ? input.item(row) : input.exact(row)));
      this.items = this.originalItems.slice();
      if (!this.isCompatible) global.row = this.items;
    }
    this.bindFields(row);
  }

  /** False if the script stops the run. */
  runRows([count, columns]) {
    for (const field of this.wanted) this.inputs[field].load(columns[field]);
    if (this.body === null) {
      this.bindFields = this.compileBinding();
      this.read = 1;
      this.enterRow(0);
      this.run(AT_START);
      this.body = this.compileBody();
      this.read = 0;
    }
    let status = CONTINUE;
    for (let row = 0; row < count && status === CONTINUE; row = this.row + 1) {
      try {
        status = this.runFrom(row, count);
      } catch (error) {
        this.reject(error);
      }
    }
    this.output.send();
    if (status === ERROR) throw new PlainError(`row ${this.read}: the script ends the run with an error`);
    return status !== ABORT;
  }

  /** The hot loop, which JavaScriptCore compiles best with nothing else in it. */
  runFrom(first, count) {
    for (let row = first; row < count; row++) {
      const status = this.runRow(row);
      if (status === ABORT || status === ERROR) return status;
    }
    return CONTINUE;
  }

  runRow(row) {
    this.read++;
    this.enterRow(row);
    this.body();
    const status = this.status();
    if (status !== CONTINUE) return status;
    if (this.isCompatible) this.putChangedValues();
    else if (this.usesRow) this.putChangedItems(this.items, false);
    for (let at = 0; at < this.dates.length; at++) {
      const input = this.inputs[this.dates[at]];
      if (input.hasChangedDate(row)) this.output.put(this.dates[at], input.lastDate);
    }
    for (let at = 0; at < this.results.length; at++) this.putResult(this.results[at], this.outcome[at]);
    this.output.endRow(row);
    return CONTINUE;
  }

  status() {
    if (!this.mayHaveStatus || this.forcedStatus !== CONTINUE) return this.forcedStatus;
    const status = this.outcome[this.results.length];
    this.hasStatus ??= status !== undefined || "trans_Status" in global;
    return this.hasStatus ? Math.trunc(status) || CONTINUE : CONTINUE;
  }

  putResult({ variable, field, isNeverSet, exactInputs }, value) {
    if (value === undefined && isNeverSet) throw new PlainError(`no script sets the variable '${variable}'`);
    const mayBeCopy = exactInputs.length > 0 && typeof value === "number";
    this.output.put(field, mayBeCopy ? this.withAllDigits(value, exactInputs) : value);
  }

  /** A field is a double to the script. One that comes back as it went in gets the digits that this lost. */
  withAllDigits(number, inputs) {
    let exact = null;
    for (const input of inputs) {
      if (input.tags[this.row] !== AS_TEXT || input.numbers[this.row] !== number) continue;
      const digits = new JavaDecimal(input.text(this.row));
      if (exact !== null && exact.compareTo(digits) !== 0) return number;
      exact = digits;
    }
    return exact ?? number;
  }

  putChangedValues() {
    for (const field of this.wanted) {
      const value = this.values[field];
      if (value.isChanged && !this.isResult[field]) this.output.put(field, value.as(this.inputs[field].type));
    }
  }

  /** Without `isWhole`, only the fields that came in and are no results. */
  putChangedItems(items, isWhole) {
    for (let field = 0; field < this.isResult.length; field++) {
      const input = this.inputs[field];
      const isChanged = this.isResult[field] ? isWhole
        : items[field] !== this.originalItems[field] || input.type === "Binary" || input.hasChangedDate(this.row);
      if (isChanged) this.output.put(field, items[field]);
    }
  }

  putRow(items) {
    if (!Array.isArray(items)) fail("the row is not an array");
    try {
      this.putChangedItems(items, true);
    } catch (error) {
      fail(`field '${this.output.dropRow()}': ${error.message}`);
    }
    this.output.endRow(this.row);
  }

  reject(error) {
    const field = this.output.dropRow();
    if (!this.hasErrorHop) this.output.send();
    host.reject(this.row, field, describe(error));
    this.rejected++;
  }

  end() {
    this.run(AT_END);
    this.output.send();
    if (this.forcedStatus === ERROR) throw new PlainError("the script ends the run with an error");
  }
}

/** The variables and functions that only a step's scripts have. */
function defineStepGlobals(step, name, copy, partition) {
  const counts = { r: () => step.read, w: () => step.output.sent + step.output.count, e: () => step.rejected };
  const tabs = new Map(step.scripts.map((script) => [script.name, script]));
  for (const [tab, { text }] of tabs) if (!(tab in global)) define(global, { [tab]: text });
  beforeWaiting = () => {
    step.output.send();
    host.flush();
  };

  provide({
    getInputRowMeta: [0, 0, () => step.inputMeta],
    getOutputRowMeta: [0, 0, () => step.outputMeta],
    getProcessCount: [1, 1, (kind) => counts[String(kind).toLowerCase()]?.() ?? 0],
    putRow: [1, 1, (items) => step.putRow(items)],
    createRowCopy: [1, 1, (size) => {
      const copy = (Array.isArray(global.row) ? global.row : step.items).slice();
      while (copy.length < Math.round(size)) copy.push(null);
      return copy;
    }],
  });

  define(global, {
    CONTINUE_TRANSFORMATION: CONTINUE,
    SKIP_TRANSFORMATION: SKIP,
    ABORT_TRANSFORMATION: ABORT,
    ERROR_TRANSFORMATION: ERROR,
    _TransformationName_: thisRun.title,
    rowMeta: step.inputMeta,

    LoadScriptFromTab(...names) {
      for (const tab of names) {
        const { text, title } = tabs.get(String(tab)) ?? fail(`the step has no script '${tab}'`);
        runProgram(text, title);
      }
    },

    _step_: {
      ...nodeObject(name),
      getStepname: () => javaString(name),
      getStepMeta: () => nodeObject(name),
      getCopy: () => copy,
      getPartitionID: () => javaString(partition || null),
      getTrans: () => thisRun,
      getTransMeta: () => thisRun,
      getParentVariableSpace: () => thisRun,
      getInputRowMeta: () => step.inputMeta,
      getOutputRowMeta: () => step.outputMeta,
      getLinesRead: counts.r,
      getLinesWritten: counts.w,
      getLinesRejected: counts.e,
      putRow: (_, items) => step.putRow(items),
      setErrors: (count) => { if (count > 0) step.forcedStatus = ERROR; },
      stopAll: () => { step.forcedStatus ||= ABORT; },
    },
  });
}

/** Returns a byte for each field that comes in, which says whether the engine is to send it. */
entries.startStep = (name, copy, partition, isCompatible, hasErrorHop, inputLayout, outputLayout, results, tabs) => {
  const scripts = tabs.map(([moment, tab, text]) => ({ moment, name: tab, text, title: `'${tab}'` }));
  const step = new Step(isCompatible, hasErrorHop, inputLayout, outputLayout, results, scripts);
  defineStepGlobals(step, name, copy, partition);
  entries.runRows = (batch) => step.runRows(batch);
  entries.endStep = () => step.end();
  return Uint8Array.from(inputLayout, (_, field) => step.wanted.includes(field));
};
