import { clamp, sum } from "../../arrays.js";
import { cellCount, type Dataset } from "../../data/dataset.js";
import { isAllImplicit, isOneMatrix } from "../../observe/kinds.js";
import type { AutomaticPath } from "../automatic/paths.js";

export const VALIDATION = {
  /** Fewer cells than this are too precious to hide from the fit itself. */
  fewestCells: 1000,
  /** Implicit views of this many cells can spare one per row, and so can a single matrix. */
  ampleCells: 30_000,
  /** A trial gets half of the sweeps, and is not run unless that is this many. */
  fewestSweeps: 50,
  /** One in this many is hidden, of a row's values or of a view's rows. Small data need more, which a trial can spare. */
  folds: 10,
  smallFolds: 5,
  /** Trials are repeated until they have hidden this many cells of each view, or all, or have fitted the second number in all. */
  wantedCells: 600,
  mostTrialCells: 60_000,
  /** Up to this many cells, each is hidden alone. */
  singlyHiddenCells: 40,
  /** Each row with hidden cells takes a solve, so their number in a view is bounded. */
  rows: 400,
  /** A large matrix is fitted so fast that more would show. It gets the rows that hold this many cells, but the second number at least. */
  largeCells: 12_000,
  fewestRows: 80,
  /** A score from fewer hidden values would be mostly chance. */
  enoughToScore: 30,
} as const;

export interface ValidationPlan {
  /** `separate`: trials are fits of their own. `inline`: the fit itself hides the cells until its last sweeps. */
  way: "separate" | "inline";
  /** One in this many values is hidden at a time, and each trial hides others. */
  folds: number;
  trials: number;
  /** The rows of a view in which scattered values are hidden, unless those have too few. */
  rows: number;
}

/** A warm start hides only some of its new cells. */
export const WARM_VALIDATION: ValidationPlan = {
  way: "inline",
  folds: VALIDATION.smallFolds,
  trials: 1,
  rows: VALIDATION.rows,
};

function planTrials(dataset: Dataset, cells: number): Pick<ValidationPlan, "folds" | "trials"> {
  const { singlyHiddenCells, mostTrialCells, folds, smallFolds, wantedCells } = VALIDATION;
  if (cells <= singlyHiddenCells) return { folds: cells, trials: cells };
  const fewest = Math.min(...dataset.views.map(({ columns }) => columns.length || Infinity));
  const affordable = Math.floor(mostTrialCells / cells);
  if (fewest >= folds * wantedCells || affordable < 2) return { folds, trials: 1 };
  return {
    folds: smallFolds,
    trials: Math.min(Math.ceil((smallFolds * wantedCells) / fewest), smallFolds, affordable),
  };
}

/** Whether the fit can hide cells from itself, however small its path. */
function sparesCells(dataset: Dataset): boolean {
  return cellCount(dataset) >= VALIDATION.ampleCells && (isOneMatrix(dataset) || isAllImplicit(dataset));
}

/** Undefined if the fit can spare neither cells nor sweeps. */
export function planValidation(dataset: Dataset, path: AutomaticPath, maxSweeps: number): ValidationPlan | undefined {
  const { fewestSweeps, fewestCells, folds, rows, largeCells, fewestRows } = VALIDATION;
  const { views } = dataset;
  const cells = cellCount(dataset);
  if (path === "small" && !sparesCells(dataset) && maxSweeps >= 2 * fewestSweeps)
    return { way: "separate", ...planTrials(dataset, cells), rows };
  if (cells < fewestCells) return undefined;
  const cellsPerRow = cells / sum(views.map(({ rowIds }) => rowIds.length));
  // A stack's weights need more cells than a score does.
  const isPlain = path === "large" && views.length === 1;
  return {
    way: "inline",
    folds,
    trials: 1,
    rows: isPlain ? clamp(Math.ceil(largeCells / cellsPerRow), fewestRows, rows) : rows,
  };
}
