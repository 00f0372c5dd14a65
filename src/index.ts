export { type CellFields, cells, type Triplets } from "./data/cells.js";
export type { Duplicates } from "./data/compress.js";
export type { FlatTable } from "./data/grid.js";
export type { View, Views } from "./data/matrix.js";
export { type TableOptions, table } from "./data/table.js";
export type { ViewOptions } from "./data/view-options.js";
export type { Progress } from "./fit/progress.js";
export { type FitOptions, fit } from "./model/train.js";
export * from "./serve.js";
