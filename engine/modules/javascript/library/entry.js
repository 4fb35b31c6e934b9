// The job entry: one script, which sees the job and the result of the entry before.

/** In the order of eval.cpp: each count's variable, and its name in the methods of `previous_result`. */
const RESULT_COUNTS = [["errors", "NrErrors"], ["lines_input", "NrLinesInput"], ["lines_output", "NrLinesOutput"],
  ["lines_read", "NrLinesRead"], ["lines_written", "NrLinesWritten"], ["lines_updated", "NrLinesUpdated"],
  ["lines_rejected", "NrLinesRejected"], ["lines_deleted", "NrLinesDeleted"], ["files_retrieved", "NrFilesRetrieved"],
  ["exit_status", "ExitStatus"], ["nr", "EntryNr"]];

function resultFile([url, type, document, origin, comment, time]) {
  const texts = (values) =>
    Object.fromEntries(Object.entries(values).map(([name, text]) => [name, () => javaString(text)]));
  const name = { ...texts({ getURI: url, getPath: url.replace(/^\w+:\/\//, ""), getBaseName: url.split("/").at(-1) }),
    toString: () => url };
  return {
    ...texts({ getTypeCode: type, getOriginParent: document, getOrigin: origin, getComment: comment }),
    getTimestamp: () => new JavaDate(time),
    getFile: () => ({ getName: () => name, getURL: name.getURI, toString: name.toString }),
    toString: name.toString,
  };
}

/** Rows and files are fetched when a script asks for them. It may drop or reorder them, and add none. */
class PreviousResult {
  constructor(success, stopped, counts) {
    Object.assign(this, { success, stopped, counts, rowList: null, fileMap: null });
  }

  getResult() { return this.success; }
  setResult(success) { this.success = Boolean(success); }
  isStopped() { return this.stopped; }
  getLogText() { return javaString(host.logText()); }
  getResultFilesList() { return this.getResultFiles().values(); }
  setRows(rows) { this.rowList = new JavaList(rows ?? []); }

  getRows() {
    if (this.rowList !== null) return this.rowList;
    const table = host.resultRows(), meta = new RowMeta(table[0]);
    return (this.rowList = new JavaList(rowsOfTable(table).map((data, number) => new ResultRow(meta, data, number))));
  }

  getResultFiles() {
    if (this.fileMap !== null) return this.fileMap;
    this.fileMap = new JavaMap();
    for (const file of host.resultFiles()) this.fileMap.put(file[0], resultFile(file));
    return this.fileMap;
  }

  /** The counts, and which rows and files are left, where the script has had them. */
  afterwards() {
    const numberOf = (row) => (row instanceof ResultRow ? row.number : fail("a script cannot add result rows"));
    return [this.counts, this.rowList && Uint32Array.from(this.rowList.items, numberOf),
      this.fileMap && Array.from(this.fileMap.items.values(), String)];
  }
}

RESULT_COUNTS.forEach(([, name], index) => define(PreviousResult.prototype, {
  [`get${name}`]() { return this.counts[index]; },
  [`set${name}`](count) { this.counts[index] = Math.trunc(count) || 0; },
}));

entries.runEntry = (name, script, success, stopped, counts) => {
  const previous = new PreviousResult(success, stopped, counts);
  define(global, {
    ...Object.fromEntries(RESULT_COUNTS.map(([variable], index) => [variable, counts[index]])),
    is_windows: false,
    parent_job: thisRun,
    previous_result: previous,
    _entry_: { ...nodeObject(name), getParentJob: () => thisRun },
    // A script may reach `rows` only by naming it.
    rows: script.includes("rows") ? previous.getRows().toArray() : [],
  });
  return [Boolean(runProgram(script, "the script")), ...previous.afterwards()];
};
