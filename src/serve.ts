// pcmf/serve: the queries of a saved model, without the code that fits or changes one.
export type { GivenId, Id } from "./data/ids.js";
export type { CellValue } from "./data/values.js";
export type { ViewKind } from "./data/view.js";
export { type ErrorCode, PcmfError } from "./errors.js";
export type { Estimate } from "./model/estimate.js";
export type { Contribution, ExplainOptions } from "./model/explain.js";
export type { FactorInfo, FactorOptions, Factors } from "./model/factors.js";
export type { Filled, FillOptions } from "./model/fill.js";
export { type Filter, prepareFilter } from "./model/filter.js";
export type { Blank, Report, Settings } from "./model/fitted.js";
export {
  type LoadOptions,
  load,
  type ReadOnlyModel,
  type ReadOnlyModel as Model,
  type SaveOptions,
  type ViewInfo,
} from "./model/model.js";
export type { NewCells } from "./model/new-cells.js";
export type { OrderedCells, OwnCells } from "./model/own-cells.js";
export type { EstimateOptions } from "./model/present.js";
export type { RankingOptions, Scored } from "./model/ranking.js";
export type { RecommendOptions } from "./model/recommend.js";
export type { FactorStructure, Structure } from "./model/structure.js";
export type { Entity } from "./model/subject.js";
