export type { ColumnType, DesignRole } from "../data/schema.js";
export { FileError, type FileLink, type Remedy } from "./base/errors.js";
export type { FileOptions, InputFile } from "./base/options.js";
export { type ReadCohort, readCohort } from "./read/cohort.js";
export { type LaterFile, readFilesFor } from "./read/for-model.js";
export { type InspectedColumn, type InspectedFile, type Inspection, inspectFiles } from "./read/inspect.js";
export { type FileReport, type ReadFiles, readFiles } from "./read/read.js";
export { type EncodedFile, encodeFilled } from "./write/write-filled.js";
