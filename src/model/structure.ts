import { padded, range, sum } from "../arrays.js";
import type { Id } from "../data/ids.js";
import { observationOf } from "../observe/kinds.js";
import { claimedFactors, type FactorInfo, factorInfos, isClaimed } from "./factors.js";
import type { Fitted, FittedView } from "./fitted.js";
import { remembered, setOn, variablesOf } from "./lookup.js";

const LEADING_COLUMNS = 5;

export interface FactorStructure extends FactorInfo {
  /** The share of each view's variance that it explains, in the order of `Structure.views`. */
  explains: number[];
  /** The columns with the largest loadings in each of its views. */
  leading: { view: string; column: Id; loading: number }[];
  /** From an automatic fit: the correlation to be expected between its loadings and those from another sample of as many rows. */
  reproducibility?: number;
}

/** Variance is that of the observed cells about their offsets: `explained + residual` is 1. */
interface ViewStructure {
  name: string;
  shared: number;
  private: number;
  explained: number;
  residual: number;
  /** From an automatic fit: the part of `residual` that is fitted by factors which this view does not claim. */
  weak?: number;
  /** The share that the whole model explains in cells that it did not learn from, if the fit checked any. */
  explainedHeldOut?: number;
}

export interface Structure {
  /** How many factors are claimed in more than one view. */
  shared: number;
  views: ViewStructure[];
  factors: FactorStructure[];
}

/** Tables that share a column set need not have the same columns. */
const ownColumns = remembered((view: FittedView, fitted): Iterable<number> => {
  if (!observationOf(view).hasVariables) return range(setOn(fitted, view, 1).ids.length);
  return Int32Array.from([...variablesOf(view, fitted).values()].flatMap(({ places }) => places)).sort();
});

export function leadingColumns(
  fitted: Fitted,
  view: FittedView,
  factor: number,
  count: number,
): FactorStructure["leading"] {
  const { set, coordinates } = view.placements[1];
  const { ids, means, size } = fitted.sets[set];
  const place = view.factors.indexOf(factor);
  const scale = fitted.factorUnit * (view.factorScales?.[place] ?? 1);
  const loading = (column: number) => means[column * padded(size) + coordinates[place]] * scale;
  let best: number[] = [];
  for (const column of ownColumns(view, fitted)) {
    if (best.length === count && Math.abs(loading(column)) <= Math.abs(loading(best[count - 1]))) continue;
    best = [...best, column].sort((a, b) => Math.abs(loading(b)) - Math.abs(loading(a))).slice(0, count);
  }
  return best.map((column) => ({ view: view.name, column: ids[column], loading: loading(column) }));
}

function viewStructure(fitted: Fitted, view: FittedView): ViewStructure {
  const [infos, claimed] = [factorInfos(fitted, fitted), claimedFactors(view)];
  const shared = claimed.filter((factor) => infos[factor].shared).length;
  const weak = sum(view.shares.filter((_, place) => !isClaimed(view, place)));
  const residual = view.claims && claimed.length === 0 ? 1 : Math.min(view.residual + weak, 1);
  const score = fitted.report.heldOut?.find((scores) => scores.view === view.name)?.scatteredGaps;
  return {
    name: view.name,
    shared,
    private: claimed.length - shared,
    explained: 1 - residual,
    residual,
    ...(view.claims && { weak }),
    ...(score !== undefined && { explainedHeldOut: 1 - score ** 2 }),
  };
}

function factorStructure(fitted: Fitted, info: FactorInfo): FactorStructure {
  const own = fitted.views.filter(({ name }) => info.views.includes(name));
  const placeIn = ({ factors }: FittedView) => factors.indexOf(info.index);
  return {
    ...structuredClone(info),
    explains: fitted.views.map((view) => (own.includes(view) ? view.shares[placeIn(view)] : 0)),
    leading: own.flatMap((view) => leadingColumns(fitted, view, info.index, LEADING_COLUMNS)),
    ...own[0].claims?.[placeIn(own[0])],
  };
}

export function structureOf(fitted: Fitted): Structure {
  const infos = factorInfos(fitted, fitted).filter(({ views }) => views.length > 0);
  return {
    shared: infos.filter((info) => info.shared).length,
    views: fitted.views.map((view) => viewStructure(fitted, view)),
    factors: infos.map((info) => factorStructure(fitted, info)),
  };
}
