import { mean, sum } from "../arrays.js";
import { badOption, isRecord, knownOptions } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import type { Views } from "../data/view.js";
import { showAll } from "../errors.js";
import { dependenceIn } from "../model/design.js";
import type { Fitted } from "../model/fitted.js";
import { findSet, findView, setOn } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { type FactorStructure, leadingColumns } from "../model/structure.js";
import { describeContents } from "./contents.js";
import { type Covariate, idsOf, readCovariates, setNames } from "./covariates.js";
import { confoundingOf, designVariables, followsLevel } from "./design.js";
import { studyDraws } from "./draws.js";
import { isSignificant } from "./findings.js";
import { scoresOf } from "./scores.js";
import { studySet } from "./sets.js";
import { kruskalWallis, type Sorted, sorted, spearman, withHolm } from "./statistics.js";
import type { Association, Study, StudyFactor, StudyView } from "./study.js";
import { summarise } from "./summary.js";
import { studyViews } from "./views.js";

export interface StudyOptions {
  /** Tables that took no part in the fit, by name. Each of their columns is tested against each factor of their rows. */
  covariates?: Views;
  /** By set: what to call its ids, such as the titles of films. */
  names?: Readonly<Record<string, Iterable<readonly [GivenId, string]>>>;
}

const LEADING_COLUMNS = 10;
const EXTREME_ROWS = 5;

/** A factor is faint past this many, or below this part of the strongest one's variance. */
const FAINT = { count: 12, part: 0.05 };

type Names = Map<string, ReadonlyMap<string, string>>;

/** One factor's scores in one set. */
type Scores = Sorted & { values: Float64Array; set: string; factor: string };

function readNames(fitted: Fitted, names: StudyOptions["names"] = {}): Names {
  const isIterable = (pairs: unknown) => typeof pairs === "object" && Symbol.iterator in Object(pairs);
  if (!isRecord(names) || isIterable(names) || !Object.values(names).every(isIterable))
    throw badOption("names", "an object with a Map from id to name for each set", names);
  return new Map(
    Object.entries(names).map(([set, pairs]) => [
      fitted.sets[findSet(fitted, set)].name,
      new Map(Array.from(pairs, ([id, name]) => [String(id), String(name ?? "")])),
    ]),
  );
}

function studyFactor(fitted: Fitted, factor: FactorStructure, scores: Scores[], names: Names) {
  const named = (set: string, id: Id) => {
    const name = names.get(set)?.get(String(id));
    return name ? { name } : {};
  };
  const views = factor.views.map((name) => findView(fitted, name));
  const leading = views.flatMap((view) =>
    leadingColumns(fitted, view, factor.index, LEADING_COLUMNS).map((own) => ({
      ...own,
      ...named(setOn(fitted, view, 1).name, own.column),
    })),
  );
  const extremes = scores
    .filter(({ set }) => views.some((view) => setOn(fitted, view, 0).name === set))
    .flatMap(({ set, order, values }) => {
      const places = new Set([...order.subarray(0, EXTREME_ROWS), ...order.subarray(-EXTREME_ROWS)]);
      const ids = idsOf(fitted, set);
      return [...places].reverse().map((row) => ({ set, id: ids[row], ...named(set, ids[row]), score: values[row] }));
    });
  const { name, explains, reproducibility } = factor;
  return {
    name,
    views: factor.views,
    explains,
    ...(reproducibility !== undefined && { reproducibility }),
    leading,
    extremes,
  };
}

/** By group: the mean of those of its rows' values that are given. */
function groupMeans(groups: Int32Array[], values: Float64Array): Float64Array {
  return Float64Array.from(groups, (rows) => mean(Array.from(rows, (row) => values[row]).filter(Number.isFinite)));
}

/** A covariate that is constant within groups is tested on the groups' mean scores. */
function associationsOf(fitted: Fitted, scores: Scores[], covariates: Covariate[]): Association[] {
  const tests = covariates.flatMap(({ name: covariate, set, type, levels = [], values: given }) => {
    const dependence = dependenceIn(fitted, fitted.sets[findSet(fitted, set)]);
    const valuesIn = (rows: Int32Array) => new Set(Array.from(rows, (row) => given[row]).filter(Number.isFinite));
    const groups = dependence.groups?.every((rows) => valuesIn(rows).size <= 1) ? dependence.groups : undefined;
    const values = groups ? Float64Array.from(groups, (rows) => [...valuesIn(rows), Number.NaN][0]) : given;
    const left = groups ? { lostDegrees: dependence.lostDegrees } : dependence;
    const ordered = type === "category" ? undefined : sorted(values);
    return scores
      .filter((own) => own.set === set)
      .flatMap((own) => {
        const tried = groups ? sorted(groupMeans(groups, own.values)) : own;
        const test = ordered ? spearman(tried, ordered, left) : kruskalWallis(tried, values, levels, left);
        return test ? [{ factor: own.factor, set, covariate, ...test }] : [];
      });
  });
  return withHolm(tests);
}

/** Those of the associations first, in their order. */
function byMention<Item>(items: Item[], nameOf: (item: Item) => string, mentions: string[]): Item[] {
  const places = new Map([...new Set(mentions)].map((name, place) => [name, place]));
  const placeOf = (item: Item) => places.get(nameOf(item)) ?? places.size;
  return items.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/** The numbers of a report: what a model holds, what its factors mean, and which of them go with the covariates. */
export function describeStudy(model: ReadOnlyModel, options: StudyOptions = {}): Study {
  knownOptions("describeStudy()", options, ["covariates", "names"]);
  const fitted = fittedOf(model);
  const { structure } = model;
  const { remarks } = model.report;
  const names = readNames(fitted, options.names);
  const covariates = options.covariates === undefined ? [] : readCovariates(fitted, options.covariates, remarks);
  const strongest = structure.factors.toSorted((a, b) => sum(b.explains) - sum(a.explains));
  const scores = setNames(fitted).flatMap((set) =>
    strongest.flatMap((factor) => {
      const values = scoresOf(fitted, set, factor);
      return values ? [{ ...sorted(values), values, set, factor: factor.name }] : [];
    }),
  );
  const factors = strongest.map((factor, place): StudyFactor => {
    const isFaint = place >= FAINT.count || sum(factor.explains) < FAINT.part * sum(strongest[0].explains);
    const own = scores.filter((each) => each.factor === factor.name);
    const isLevel = followsLevel(fitted, factor.views, (set) => own.find((each) => each.set === set)?.values);
    return { ...studyFactor(fitted, factor, own, names), isFaint, ...(isLevel && { followsLevel: true }) };
  });
  const associations = associationsOf(fitted, scores, covariates);
  remarks.push(
    ...covariates.flatMap((covariate) => confoundingOf(fitted.sets[findSet(fitted, covariate.set)], covariate) ?? []),
  );
  const tested = new Set(associations.map(({ covariate }) => covariate));
  const untested = covariates.map(({ name }) => name).filter((name) => !tested.has(name));
  if (untested.length > 0)
    remarks.push(`Not tested, for want of factors, or of rows that differ in them: ${showAll(untested)}.`);
  const found = associations.filter(isSignificant);
  const sets = setNames(fitted).flatMap((name) => {
    const given = covariates.filter(({ set }) => set === name).map(({ set, ...own }) => own);
    const contents = {
      name,
      scores: byMention(
        scores.filter(({ set }) => set === name),
        ({ factor }) => factor,
        found.map(({ factor }) => factor),
      ),
      covariates: byMention(
        [
          ...given,
          ...designVariables(fitted.sets[findSet(fitted, name)]).filter(
            (own) => !given.some((other) => other.name === own.name),
          ),
        ],
        (own) => own.name,
        found.map(({ covariate }) => covariate),
      ),
      names: names.get(name),
    };
    return studySet(fitted, contents, factors, remarks) ?? [];
  });
  const views = studyViews(fitted, structure);
  const contents = describeContents({ sets, factors });
  const isIncomplete = ({ name, coverage }: StudyView) =>
    coverage.some((share) => share < 1) || findView(fitted, name).schema.variables.some(({ censored }) => censored);
  const draws = studyDraws(
    model,
    views.filter((view) => view.gaps.length > 0 || isIncomplete(view)).map(({ name }) => name),
    remarks,
  );
  return { summary: summarise(model, views, factors), contents, remarks, views, draws, factors, associations, sets };
}
