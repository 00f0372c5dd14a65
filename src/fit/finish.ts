// Copies a fit out of its workspace.
import { clamp, range, sum } from "../arrays.js";
import { RIDGE_OFF } from "../engine/records.js";
import type { Workspace } from "../engine/workspace.js";
import { columnSquares, type Dense, floatsOf } from "../linalg/dense.js";
import type { Fitted, FittedSet, FittedView } from "../model/fitted.js";
import type { Executor } from "../solve/executor.js";
import { viewError } from "../solve/residuals.js";
import { keepFactors, type State, type ViewState } from "../solve/state.js";
import { putInOrder } from "./factor-order.js";
import type { Prepared } from "./prepare.js";

export type FittedParameters = Omit<Fitted, "settings" | "report" | "remarks">;

function activePlaces({ sets }: State, { factors, placements, factorScales }: ViewState): number[] {
  return range(factors.length).filter(
    (k) =>
      factorScales?.[k] !== 0 &&
      placements.every(({ set, coordinates }) => sets[set].ridge[coordinates[k]] < RIDGE_OFF),
  );
}

/** What the factors explain together is measured on the cells, then split by the size of each one's part. */
async function explainedShares(
  executor: Executor,
  state: State,
  index: number,
  view: ViewState,
  error: number,
): Promise<Pick<FittedView, "shares" | "residual">> {
  const whole = await viewError(executor, state, index, keepFactors(view, []));
  const [rows, columns] = view.placements.map(({ set, coordinates }, side) => {
    const squares = columnSquares(executor.workspace, state.sets[set].means, executor.counts[index][side]);
    return coordinates.map((coordinate) => squares[coordinate]);
  });
  const sizes = rows.map((square, k) => square * columns[k] * (view.factorScales?.[k] ?? 1) ** 2);
  const explained = whole > 0 && sum(sizes) > 0 ? clamp(1 - error / whole, 0, 1) : 0;
  return { shares: sizes.map((size) => explained && (explained * size) / sum(sizes)), residual: 1 - explained };
}

function activePart(state: State, view: ViewState): ViewState {
  return keepFactors(view, activePlaces(state, view));
}

/** Enough to predict by: nothing is measured or put in order. `priors` holds the sets', if they have any. */
export function copyOut(
  workspace: Workspace,
  { dataset, scalings, divisor }: Prepared,
  state: State,
  priors?: FittedSet["prior"][],
): FittedParameters {
  const copy = (dense: Dense) => floatsOf(workspace, dense).slice();
  const sets = state.sets.map(
    ({ means, variances, ridge }, set): FittedSet => ({
      ...dataset.sets[set],
      size: means.columns,
      means: copy(means),
      variances: variances && copy(variances),
      ridge: Float32Array.from(ridge),
      prior: priors?.[set],
    }),
  );
  const views = state.views.map((own, index): FittedView => {
    const {
      name,
      starts,
      columns,
      values,
      weights,
      weightUnit = 1,
      census,
      reading,
      variables,
      contents,
      effects,
    } = dataset.views[index];
    const { units, spread } = scalings[index];
    const cells = {
      starts,
      columns,
      values,
      weights,
      weightUnit: weights && weightUnit,
      census,
      reading,
      contents,
      effects,
    };
    return { name, ...activePart(state, own), schema: { variables, units }, ...cells, spread, shares: [], residual: 1 };
  });
  return { factorUnit: Math.sqrt(divisor), factorCount: 0, sets, views };
}

/** `errors` holds the views' if they have just been measured. */
export async function finish(
  executor: Executor,
  data: Prepared,
  state: State,
  { errors, priors }: { errors?: number[]; priors?: FittedSet["prior"][] },
): Promise<FittedParameters> {
  const parameters = copyOut(executor.workspace, data, state, priors);
  for (const [index, view] of parameters.views.entries()) {
    const error = errors?.[index] ?? (await viewError(executor, state, index));
    Object.assign(view, await explainedShares(executor, state, index, view, error));
  }
  return { ...parameters, factorCount: putInOrder(parameters.sets, parameters.views) };
}
