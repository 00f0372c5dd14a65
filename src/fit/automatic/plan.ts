import { clamp, range, sum } from "../../arrays.js";
import { cellsIn, countOccupied, countsIn } from "../../data/cells.js";
import { cellCount, type Dataset, entityCount } from "../../data/dataset.js";
import { type Graph, joinsOneColour, type ViewSide } from "../../data/graph.js";
import type { ViewData } from "../../data/view.js";
import { triangleSize } from "../../linalg/triangle.js";
import { isAllImplicit, isOneLog, observationOf } from "../../observe/kinds.js";
import type { Prepared } from "../prepare.js";
import { planValidation, type ValidationPlan } from "../validation/plan.js";
import { type AutomaticPath, PATHS, type PathSettings } from "./paths.js";

/** Sizes depend on the data alone, never on a clock. */
const SIZES = {
  /** Up to this many cells, whole covariances are cheap enough for growth too. */
  smallCells: 100_000,
  /** With more views a sweep is dear however few their cells, so the fit is not small and does no extra rounds. */
  manyViews: 50,
  /** Beyond this many, diagonal variances do about as well. Tables gain more from whole covariances, so their cells count for less. */
  largeCells: 300_000,
  tableCell: 0.1,
  /** Large ratings with this many cells per entity have nearly diagonal systems, which one gradient step solves. Others take two. */
  oneStepCells: 64,
} as const;

/** Work is cells × entries of a covariance: the multiply-adds of summing one for every cell. */
const COVARIANCES = {
  mostBytes: 2 ** 28,
  mostWork: 1e10,
  /** Implicit views have many factors, and gain little. */
  mostWorkWithImplicit: 1e8,
  /** They also have few cells per entity, so that inverting and rotating each covariance takes most of the time. It counts as this many cells. */
  entityCells: 32,
  /** Beyond this the sums would take most of the fit's time, so tables pool their correlations. */
  pooledWork: 2e8,
  /** Structure converges long after the error has, so a cheap fit goes on refining until it has done this much. */
  leastWork: 5e8,
} as const;

const PATTERN = {
  mostDirections: 30,
  /** Each direction needs this many rows and columns, and fewer than two directions are not worth having. */
  entitiesPerDirection: 8,
  leastDirections: 2,
  /** A denser pattern says little. A table's gaps are seldom a choice, so it must be sparser. */
  mostDensity: 0.5,
  mostTableDensity: 0.1,
} as const;

/** Implicit views have no noise level to stop at. Beside other views they get this share of the cap, at once. */
const IMPLICIT_SHARE = 2 / 3;

/** Where some rounds of growth look for factors. */
export interface GrowthStage {
  /** For each set that gets new factors, the sides whose residuals are searched. */
  sources: ViewSide[][];
  /** For views without a noise level to stop at: the number of factors to add, in one round. */
  atOnce?: number;
  /** Whether it takes only candidates of `GROWTH.clearStrength`, for as long as there are any. */
  onlyClear?: boolean;
  /** A set that must meet the new factors before a sweep overwrites them, since it has their set's colour. */
  solvedFirst?: number;
}

export interface AutomaticPlan extends PathSettings {
  path: AutomaticPath;
  /** See `Prepared`. */
  sharesAll: boolean;
  maxFactors: number;
  /** The gain per sweep below which the bound has stopped rising. */
  leastGain(objective: number): number;
  gradientSteps: number;
  /** By view. 0 where the pattern of cells is not used. */
  patternDirections: number[];
  stages: GrowthStage[];
  validation?: ValidationPlan;
  /** The most factors with which whole covariances are kept, and with which tables sum them exactly. */
  covarianceRank: number;
  unpooledRank: number;
  /** The rounds of refinement that are done in any case. */
  leastRounds(rank: number): number;
}

function hasManyViews({ views }: Dataset): boolean {
  return views.length > SIZES.manyViews;
}

export function pathFor(dataset: Dataset): AutomaticPath {
  const weighted = dataset.views.map(
    (view) => cellsIn(view) * (observationOf(view).hasVariables ? SIZES.tableCell : 1),
  );
  return sum(weighted) > SIZES.largeCells
    ? "large"
    : cellCount(dataset) > SIZES.smallCells || hasManyViews(dataset)
      ? "medium"
      : "small";
}

/** By view: how many rows, and how many columns, have cells. */
export function occupiedShapes({ views }: Dataset): number[][] {
  return views.map((view) => countsIn(view, view.columnIds.length).map(countOccupied));
}

function patternDirections(view: ViewData, [rows, columns]: number[]): number {
  const { absentIsZero, hasVariables } = observationOf(view);
  const directions = Math.min(
    PATTERN.mostDirections,
    Math.floor(Math.min(rows, columns) / PATTERN.entitiesPerDirection),
  );
  const isSparse = cellsIn(view) / (rows * columns) <= (hasVariables ? PATTERN.mostTableDensity : PATTERN.mostDensity);
  return !absentIsZero && isSparse && directions >= PATTERN.leastDirections ? directions : 0;
}

/** Implicit views come first. Factors start in the sets of colour 0, except that a view within one colour has a stage of its own. */
function growthStages({ views }: Dataset, graph: Graph, rank: number): GrowthStage[] {
  const [implicit, measured] = [false, true].map((isMeasured): GrowthStage[] => {
    const takesPart = (view: number) =>
      views[view].columns.length > 0 && observationOf(views[view]).isMeasured === isMeasured;
    const sources = graph.sides
      .filter((_, set) => graph.colours[set] === 0)
      .map((sides) => sides.filter(({ view }) => takesPart(view) && !joinsOneColour(graph, view)))
      .filter((sides) => sides.length > 0);
    const apart = range(views.length)
      .filter((view) => takesPart(view) && joinsOneColour(graph, view))
      .map((view) => ({ sources: [[{ view, side: 0 }]], solvedFirst: graph.sets[view][1] }));
    return sources.length > 0 ? [{ sources }, ...apart] : apart;
  });
  const atOnce = Math.ceil((rank * (measured.length > 0 ? IMPLICIT_SHARE : 1)) / implicit.length);
  // Views on a cycle may share a direction in one set but not in the other, and a round takes it only once.
  const rivals = (measured[0]?.sources ?? [])
    .map((sides) => sides.filter(({ view }) => graph.onCycle[view]))
    .filter((sides) => sides.length > 1);
  const leftOver = rivals.length > 0 ? [{ sources: rivals.flat().map((at) => [at]), onlyClear: true }] : [];
  return [...implicit.map((stage) => ({ ...stage, atOnce })), ...measured, ...leftOver];
}

/** The largest rank at which `count` covariances, offset included, have at most `budget` entries. */
function rankWithin(budget: number, count: number): number {
  return Math.floor((Math.sqrt(1 + (8 * budget) / count) - 1) / 2) - 1;
}

export function planAutomatic(
  { dataset, graph, sharesAll }: Prepared,
  shapes: number[][],
  {
    path,
    maxFactors,
    maxSweeps,
    tolerance,
  }: Pick<AutomaticPlan, "path" | "maxFactors"> & { maxSweeps: number; tolerance: number },
): AutomaticPlan {
  const cells = cellCount(dataset);
  const entities = entityCount(dataset);
  const kinds = dataset.views.map(observationOf);
  const allRatings = kinds.every(({ isMeasured, hasVariables }) => isMeasured && !hasVariables);
  const affordableRank = kinds.every(({ isMeasured }) => isMeasured)
    ? rankWithin(COVARIANCES.mostWork, cells)
    : rankWithin(COVARIANCES.mostWorkWithImplicit, cells + COVARIANCES.entityCells * entities);
  // One log has no sharing to sort out, and its lists gain nothing from more.
  const extraRounds = hasManyViews(dataset) || isOneLog(dataset) ? 1 : PATHS[path].extraRounds;
  return {
    ...PATHS[path],
    sharesAll,
    path,
    maxFactors,
    // The bound of implicit views is mostly that of their zeros, and so has no fixed size per cell.
    leastGain: (objective) => tolerance * (isAllImplicit(dataset) ? Math.abs(objective) : 1),
    validation: planValidation(dataset, path, maxSweeps),
    gradientSteps: path === "large" && allRatings && cells >= SIZES.oneStepCells * entities ? 1 : 2,
    patternDirections: dataset.views.map((view, index) => patternDirections(view, shapes[index])),
    stages: growthStages(dataset, graph, maxFactors),
    covarianceRank: Math.min(rankWithin(COVARIANCES.mostBytes / 4, entities), affordableRank),
    unpooledRank: rankWithin(COVARIANCES.pooledWork, cells),
    leastRounds: (rank) => clamp(Math.floor(COVARIANCES.leastWork / (triangleSize(rank + 1) * cells)), 1, extraRounds),
  };
}
