export { FileError, type Remedy } from "./errors.js";
export type { FileLink } from "./links.js";
export type { FileOptions, InputFile } from "./options.js";
export { type FileReport, type ReadFiles, readFiles } from "./read.js";
export { type EncodedFile, encodeFilled } from "./write-filled.js";
