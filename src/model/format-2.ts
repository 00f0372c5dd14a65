// Format 2 blended a view's factors with one other prediction, kept in loose fields. Each blend becomes a stack.
// It ranked clicks by a mix of three scores, and ratings by a choice. Each of those becomes a ranker.
import { range } from "../arrays.js";
import type { Sparse } from "../linalg/sparse.js";
import { observationOf } from "../observe/kinds.js";
import type { Curve } from "../predictors/curves/predict.js";
import type { Normal } from "../predictors/gaussian/normal.js";
import type { OtherTables } from "../predictors/other-tables/predict.js";
import type { Fitted, FittedSet, FittedView, Members, Ranker, Report, Situation, Stack } from "./fitted.js";

const KINDS = { baseline: "means", covariance: "gaussian", mixture: "gaussian", rows: "other-rows" };

export interface Format2View extends FittedView {
  calibration?: Partial<Record<Situation, Float32Array>>;
  blends?: Partial<Record<Situation, { other: keyof typeof KINDS; factorShare: number }>>;
  covariance?: Normal & { tables: number[] };
  curves?: Curve[];
  mixture?: Omit<Normal, "shrinkage"> & { levels: number[]; columns: number[]; centres: Float32Array };
  rowRidge?: number;
  ranking?: { factors: number; companions: number; popularity: number; decay: number; slopes: Sparse };
  isLate?: Int32Array;
  choice?: { weight: number; taste: number };
  absentRegression?: Omit<OtherTables, "sources" | "landmarks"> & {
    sources: number[];
    quantiles: Float32Array;
    factorShare: number;
  };
}

export interface Format2 extends Omit<Fitted, "remarks"> {
  report: Report;
  sets: (FittedSet & { landmarks?: Int32Array })[];
  views: Format2View[];
}

function membersOf(view: Format2View, { sets, views }: Format2): Members {
  const { covariance, curves, mixture, rowRidge, absentRegression, starts } = view;
  const namesOf = (places: number[]) => places.map((place) => views[place].name);
  const members: Members = curves ? { curves } : {};
  if (covariance) {
    const columns = range(covariance.means.length);
    members.gaussian = { ...covariance, tables: namesOf(covariance.tables), categories: "columns", columns };
  }
  if (mixture) {
    const { levels, centres, ...normal } = mixture;
    members.gaussian = {
      ...normal,
      tables: [view.name],
      categories: "classes",
      shrinkage: 0.05,
      classes: { levels, centres },
    };
  }
  if (rowRidge) {
    const landmarks = Int32Array.from(range(starts.length - 1)).filter((row) => starts[row + 1] > starts[row]);
    members["other-rows"] = { ridge: rowRidge, landmarks };
  }
  if (absentRegression) {
    const { sources, quantiles, factorShare, ...regression } = absentRegression;
    const { landmarks } = sets[view.placements[0].set];
    members["other-tables"] = { ...regression, sources: namesOf(sources), landmarks };
  }
  return members;
}

function stacksOf({ calibration = {}, blends = {}, curves, absentRegression }: Format2View): Stack[] {
  const [present, absent] = (["present", "absent"] as const).map((situation): Stack => {
    const { other, factorShare = 1 } = blends[situation] ?? {};
    const weights = {
      ...(factorShare > 0 && { factors: factorShare }),
      ...(other && { [KINDS[other]]: 1 - factorShare }),
      ...(other === "covariance" && curves && { curves: 1 }),
    };
    return { situation, weights, quantiles: calibration[situation] ?? calibration.present };
  });
  if (!absentRegression) return [present, absent];
  const { factorShare, quantiles } = absentRegression;
  const weights = { factors: factorShare, "other-tables": 1 - factorShare };
  return [present, { ...absent, weights, memberQuantiles: { "other-tables": quantiles } }, absent];
}

function rankerOf(
  { ranking, isLate, choice, placements }: Format2View,
  { sets, settings }: Format2,
): Ranker | undefined {
  const isKnown = Uint8Array.from(sets[placements[1].set].ids, (_, column) => 1 - (isLate?.[column] ?? 0));
  if (choice) {
    const weights = { known: { factors: [1], "popularity discount": [1], choice: [choice.weight] } };
    return {
      scorers: { factors: {}, popularity: {}, choice: { taste: choice.taste } },
      weights: { history: weights, linked: weights, unknown: weights },
      isKnown,
    };
  }
  if (!ranking) return undefined;
  const { factors, companions, popularity, decay, slopes: links } = ranking;
  const known = { factors: [factors], popularity: [popularity], [`neighbours ${decay}`]: [companions] };
  const late = { factors: [factors + (2 * companions) / (2 + settings.confidence)], popularity: [popularity] };
  return {
    scorers: { factors: {}, popularity: {}, neighbours: { links, decays: [decay] } },
    weights: { history: { known, late } },
    isKnown,
  };
}

function migrateView(old: Format2View, model: Format2): FittedView {
  const {
    calibration,
    blends,
    covariance,
    curves,
    mixture,
    rowRidge,
    absentRegression,
    ranking,
    isLate,
    choice,
    ...view
  } = old;
  const ranker = rankerOf(old, model);
  // The weights of clicks were their fades, which have the order of their times.
  if (!observationOf(view).isMeasured)
    return { ...view, ranker, weights: undefined, times: view.weights, isRankedByPopularity: blends && true };
  return { ...view, ranker, members: membersOf(old, model), stacks: stacksOf(old) };
}

export function fromFormat2(model: Format2): Fitted {
  const { remarks, ...report } = model.report;
  return {
    ...model,
    report,
    remarks: remarks.map((text) => ({
      text,
      quotesCells: /wild cells|look alike|^The last update/.test(text),
      isOfUpdate: text.startsWith("The last update"),
    })),
    sets: model.sets.map(({ landmarks, ...set }) => set),
    views: model.views.map((view) => migrateView(view, model)),
  };
}
