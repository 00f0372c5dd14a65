// Some views' own account of a set, which no other view has had a part in.
import { padded, range } from "../../arrays.js";
import type { ViewSide } from "../../data/graph.js";
import type { Workspace } from "../../engine/workspace.js";
import { crossProduct, floatsOf, multiply, putSmall } from "../../linalg/dense.js";
import { asColumns } from "../../linalg/small.js";
import { orthonormalise } from "../../linalg/subspace.js";
import type { Fitted } from "../../model/fitted.js";
import { denseNumbers, type Line, lineOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { observationOf } from "../../observe/kinds.js";
import type { Random } from "../../random.js";
import { countsAt, type Executor } from "../../solve/executor.js";
import { keepFactors, type State } from "../../solve/state.js";
import { findCandidates } from "../automatic/candidates.js";

const SPANS = {
  /** A view's span has as many dimensions as the view has factors, or this many. */
  leastDimensions: 16,
  /** A table of up to this many rows and cells has its gaps filled for its span, with singular values less this share of the largest. */
  fewEntities: 80,
  mostFilledCells: 2e5,
  fillingThreshold: 1 / 8,
  fillingRounds: 12,
} as const;

export interface Span {
  has(entity: number): boolean;
  /** The leading singular vectors, over all of the set's entities. */
  vectors: Float32Array[];
}

/** Soft imputation: the gaps are filled from the shrunken singular vectors, and those are found again. */
function withGapsFilled(workspace: Workspace, lines: Line[], width: number, start: Float32Array[]): Float32Array[] {
  const observed = lines.map((line) => denseNumbers(line, width));
  let [rows, vectors] = [observed, start];
  for (let round = 0; round < SPANS.fillingRounds; round++) {
    workspace.scoped(() => {
      const [table, earlier] = [
        putSmall(workspace, rows, width),
        putSmall(workspace, asColumns(vectors, rows.length), vectors.length),
      ];
      const basis = multiply(workspace, table, crossProduct(workspace, table, earlier), vectors.length);
      const squares = orthonormalise(workspace, basis);
      const shrunk = crossProduct(workspace, basis, table).map((own, k) =>
        own.map((value) => value * Math.max(1 - SPANS.fillingThreshold * Math.sqrt(squares[0] / squares[k]) || 0, 0)),
      );
      const [filled, floats] = [
        floatsOf(workspace, multiply(workspace, basis, shrunk, width)),
        floatsOf(workspace, basis),
      ];
      vectors = vectors.map((own, k) => own.map((_, row) => floats[row * padded(vectors.length) + k]));
      rows = range(rows.length).map((row) => filled.slice(row * padded(width), (row + 1) * padded(width)));
    });
    for (const [row, { neighbours }] of lines.entries())
      for (const column of neighbours) rows[row][column] = observed[row][column];
  }
  return vectors;
}

/** Returns a function that gives the span of some sides of one set, side by side. */
export function spansOf(
  executor: Executor,
  state: State,
  fitted: Fitted,
  random: Random,
): (sides: ViewSide[]) => Promise<Span> {
  const withoutFactors = {
    ...state,
    views: state.views.map((view) => ({ ...keepFactors(view, []), noise: { precision: 1 } })),
  };
  /** A gap counts as the mean, which blurs the vectors. That matters where entities are few. */
  const refine = ([{ view: index, side }, ...others]: ViewSide[], vectors: Float32Array[]) => {
    const view = fitted.views[index];
    const [rows, width] = [0, 1].map((own) => setOn(fitted, view, own).ids.length);
    const isSmallTable =
      side === 0 &&
      observationOf(view).hasVariables &&
      rows <= SPANS.fewEntities &&
      rows * width <= SPANS.mostFilledCells;
    if (others.length > 0 || !isSmallTable || view.columns.length === rows * width) return vectors;
    return withGapsFilled(
      executor.workspace,
      range(rows).map((row) => lineOf(fitted, view, 0, row)),
      width,
      vectors,
    );
  };
  const find = async (sides: ViewSide[]): Promise<Span> => {
    const wanted = Math.max(SPANS.leastDimensions, ...sides.map(({ view }) => fitted.views[view].factors.length));
    const candidates = await findCandidates(executor, withoutFactors, sides, wanted, random);
    const vectors = candidates.map(({ direction, discounts }) => direction.map((entry, row) => entry * discounts[row]));
    return {
      has: (entity) => sides.some((at) => countsAt(executor, at)[entity] > 0),
      vectors: refine(sides, vectors),
    };
  };
  const known = new Map<string, Span>();
  return async (sides) => {
    const key = JSON.stringify(sides);
    const span = known.get(key) ?? (await find(sides));
    known.set(key, span);
    return span;
  };
}
