// Format 2 blended a view's factors with one other prediction, kept in loose fields. Each blend becomes a stack.
import { range } from "../arrays.js";
import { observationOf } from "../observe/kinds.js";
import type { Curve } from "../predictors/curves/predict.js";
import type { Normal } from "../predictors/gaussian/normal.js";
import type { OtherTables } from "../predictors/other-tables/predict.js";
import type { Fitted, FittedSet, FittedView, Members, Report, Situation, Stack } from "./fitted.js";

const KINDS = { baseline: "means", covariance: "gaussian", mixture: "gaussian", rows: "other-rows" };

export interface Format2View extends FittedView {
  calibration?: Partial<Record<Situation, Float32Array>>;
  blends?: Partial<Record<Situation, { other: keyof typeof KINDS; factorShare: number }>>;
  covariance?: Normal & { tables: number[] };
  curves?: Curve[];
  mixture?: Omit<Normal, "shrinkage"> & { levels: number[]; columns: number[]; centres: Float32Array };
  rowRidge?: number;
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

function migrateView(old: Format2View, model: Format2): FittedView {
  const { calibration, blends, covariance, curves, mixture, rowRidge, absentRegression, ...view } = old;
  if (!observationOf(view).isMeasured) return { ...view, isRankedByPopularity: blends && true };
  return { ...view, members: membersOf(old, model), stacks: stacksOf(old) };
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
