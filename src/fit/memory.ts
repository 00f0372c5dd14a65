// An upper estimate of a fit's WebAssembly memory, in bytes, so that it can be refused before it starts.
import { padded, sum } from "../arrays.js";
import type { Dataset, LinkedView } from "../data/dataset.js";
import { isLarge, MOST_COVARIANCE_BYTES, ROUND_FACTORS } from "./automatic/size.js";
import type { Settings } from "./fitted.js";
import { triangleSize } from "./state.js";

/** Records, small matrices and padding. */
const SLACK = 2 ** 18;

/** The floats per entity that the pattern of one view can need. */
const PATTERN_FLOATS = 32;

function matrixBytes(rows: number, columns: number): number {
  return 4 * rows * padded(columns);
}

/** A thread's scratch space for Cholesky: four systems, twice over, and a Gram matrix for each view. */
function solverBytes(entries: number, viewSizes: number[]): number {
  return 32 * entries + sum(viewSizes.map((size) => 6 * (size + 8) ** 2 + 300 * size));
}

function viewsMeeting({ sets, views }: Dataset): LinkedView[][] {
  return sets.map((_, set) => views.filter((view) => view.sets.includes(set)));
}

function fixedBytes(dataset: Dataset, settings: Settings & { mode: "fixed" }, threads: number): number {
  const { sets, views } = dataset;
  const { shared } = settings;
  const meeting = viewsMeeting(dataset);
  const own = ({ name }: LinkedView) => settings.private[name] + 1;
  const sizes = meeting.map((linked) => shared + sum(linked.map(own)));
  const endBytes = (view: LinkedView, side: number) =>
    matrixBytes(sets[view.sets[side]].ids.length, shared + own(view));
  const ends = views.flatMap((view) => [endBytes(view, 0), endBytes(view, 1)]);
  const balancing = 2 * Math.max(...ends) + 24 * (shared + Math.max(...views.map(own)) + 4) ** 2;
  const halfSteps = meeting.map((linked, set) => {
    const viewSizes = linked.map((view) => shared + own(view));
    const entries = shared * sizes[set] + sum(viewSizes.map(triangleSize));
    const neighbours = sum(linked.map((view) => endBytes(view, Number(view.sets[0] === set))));
    return neighbours + threads * solverBytes(entries, viewSizes);
  });
  // The views are first fitted apart, and their factors are then copied to be compared.
  const startsApart = shared > 0 && views.length > 1 && views.some((view) => own(view) > 1);
  const vectors = sum(sets.map(({ ids }, set) => matrixBytes(ids.length, sizes[set])));
  return vectors + (startsApart ? 2 * sum(ends) : 0) + Math.max(balancing, ...halfSteps);
}

function automaticBytes(dataset: Dataset, maxFactors: number, threads: number): number {
  const implicit = dataset.views.some(({ kind }) => kind === "implicit");
  const bySet = viewsMeeting(dataset).map((linked, set) => {
    const [rows, size] = [dataset.sets[set].ids.length, maxFactors + linked.length];
    return {
      vectors: matrixBytes(rows, size),
      searched: matrixBytes(rows, Math.min(maxFactors, implicit ? Infinity : Math.max(ROUND_FACTORS, maxFactors / 2))),
      features: matrixBytes(rows, PATTERN_FLOATS * linked.length + 1),
      covariances: isLarge({ dataset }) ? 0 : matrixBytes(rows, triangleSize(size)),
      solver: 16 * size ** 2 + solverBytes(triangleSize(size), new Array(linked.length).fill(size)),
    };
  });
  const all = (key: keyof (typeof bySet)[0]) => bySet.map((set) => set[key]);
  // Means, variances and prior means stay. A search or a rotation copies one set's, and covariances are remade whole.
  const kept = 3 * sum(all("vectors")) + sum(all("features"));
  const copies = Math.max(...bySet.map((set) => Math.max(4 * set.searched, 2 * set.vectors, 2 * set.features)));
  const covariances = 2 * Math.min(sum(all("covariances")), MOST_COVARIANCE_BYTES);
  return kept + copies + covariances + threads * Math.max(...all("solver")) + 24 * maxFactors ** 2;
}

export function memoryNeeded(dataset: Dataset, settings: Settings, threads: number): number {
  const cells = sum(
    dataset.views.map(
      ({ columns, weights, rowIds, columnIds }) =>
        columns.length * (weights ? 24 : 16) + 12 * (rowIds.length + columnIds.length),
    ),
  );
  if (settings.mode === "fixed") return SLACK + cells + fixedBytes(dataset, settings, threads);
  // Unless it is large, an automatic fit lays its cells out again without those that it hides.
  return SLACK + (isLarge({ dataset }) ? 1 : 2) * cells + automaticBytes(dataset, settings.maxFactors, threads);
}
