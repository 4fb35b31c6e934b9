// Kettle's functions for files. As there, most do nothing about a file that is missing.

/** Null if there is no such file or folder. */
function inspect(name) {
  const found = host.inspect(name == null ? fail("the file's name is null") : String(name));
  if (found === null) return null;
  const [isFolder, size, modified, shortName, extension, folder] = found;
  return { isFolder, isFile: !isFolder, size, modified, shortName, extension, folder };
}

const ofFile = (answer, ifMissing) => [1, 1, (name) => {
  const file = inspect(name);
  return file === null ? ifMissing : answer(file);
}];

const transfer = (carry) => [3, 3, (source, target, overwrites) => {
  if (inspect(source)?.isFile && (overwrites || inspect(target) === null)) carry(String(source), String(target));
}];

provide({
  fileExists: ofFile((file) => file.isFile, false),
  isFile: ofFile((file) => file.isFile, false),
  isFolder: ofFile((file) => file.isFolder, false),
  getFileSize: ofFile((file) => (file.isFile ? file.size : 0), 0),
  getShortFilename: ofFile((file) => file.shortName, null),
  getFileExtension: ofFile((file) => file.extension, null),
  getParentFoldername: ofFile((file) => file.folder, null),
  copyFile: transfer(host.copyFile),
  moveFile: transfer(host.moveFile),
  deleteFile: [1, 1, (name) => { if (inspect(name)?.isFile) host.deleteFile(String(name)); }],
  createFolder: [1, 1, (name) => { if (inspect(name) === null) host.createFolder(String(name)); }],
  loadFileContent: [1, 2, unlessMissing(1, null, (name, encoding) =>
    host.readFile(String(name), String(encoding ?? "")))],

  getLastModifiedTime: [2, 2, (name, mask) => {
    const file = inspect(name);
    return file === null ? null : writeTime(file.modified, String(mask ?? "yyyy-MM-dd"));
  }],

  touch: [1, 1, (name) => {
    if (inspect(name) === null) host.appendToFile(String(name), "");
    else host.setModifiedNow(String(name));
  }],

  appendToFile: [2, 2, (name, text) => {
    if (name == null || text == null) fail("an argument is null");
    host.appendToFile(String(name), String(text));
  }],
});

define(global, {
  LoadScriptFile(...names) {
    for (const name of names) runProgram(host.readFile(String(name), ""), String(name));
  },
});
