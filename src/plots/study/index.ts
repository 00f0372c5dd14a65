import { flag, knownOptions, listOf, oneOf } from "../../checks.js";
import { checkedId, findId, type GivenId } from "../../data/ids.js";
import { PcmfError, show, showAll } from "../../errors.js";
import { mainFactors } from "../../report/findings.js";
import type { Study, StudySet, StudyVariable } from "../../report/study.js";
import type { PlotOptions } from "../canvas.js";
import { plotCoverage, plotLoadings } from "./columns.js";
import { plotDraws, plotPatterns } from "./gaps.js";
import { plotAssociations, plotVariance } from "./heat-maps.js";
import { plotRows, plotScores } from "./rows.js";

/** A covariate by its name, or a table's column by its name and its view. */
type VariableName = string | { name: string; view?: string };

/** One of a report's figures. Without `set` or `view`, it is of the first that can have it. */
export type StudyFigure =
  | { figure: "coverage"; set?: string }
  | { figure: "gaps" | "draws"; view?: string }
  | { figure: "variance" | "associations"; faint?: boolean }
  | { figure: "loadings"; factor: string; view: string }
  | { figure: "scores"; factor: string; set?: string; by?: VariableName }
  | { figure: "rows"; across: string; up: string; set?: string; colour?: VariableName; marked?: Iterable<GivenId> };

const FIELDS = {
  coverage: ["set"],
  gaps: ["view"],
  draws: ["view"],
  variance: ["faint"],
  associations: ["faint"],
  loadings: ["factor", "view"],
  scores: ["factor", "set", "by"],
  rows: ["across", "up", "set", "colour", "marked"],
};

function named<Item>(what: string, items: Item[], nameOf: (item: Item) => string, name: string | undefined): Item {
  if (items.length === 0) throw new PcmfError("bad-option", `The study has no ${what} for this figure.`);
  const names = items.map(nameOf);
  return items[names.indexOf(oneOf(what, name, names))];
}

function scoresIn({ sets }: Study, name: string | undefined, factors: string[]) {
  const hasAll = ({ scores }: StudySet) => factors.every((factor) => scores.some((own) => own.factor === factor));
  const set = named("set", sets, (own) => own.name, name ?? (sets.find(hasAll) ?? sets[0])?.name);
  return { set, scores: factors.map((factor) => named("factor", set.scores, (own) => own.factor, factor)) };
}

function variableIn({ name: set, variables }: StudySet, wanted?: VariableName): StudyVariable | undefined {
  if (wanted === undefined) return undefined;
  const { name, view } = typeof wanted === "string" ? { name: wanted, view: undefined } : wanted;
  const found = variables.find((own) => own.name === name && own.view === (view ?? own.view));
  if (found) return found;
  const problem = `Set ${show(set)} has no covariate or column ${show(name)}.`;
  throw new PcmfError("bad-option", `${problem} It has ${showAll(variables.map((own) => own.name)) || "none"}.`);
}

function placeIn({ name, ids }: StudySet, id: GivenId): number {
  const place = findId(
    ids,
    checkedId(id, () => "marked"),
  );
  if (place < 0) throw new PcmfError("unknown-id", `Set ${show(name)} has no id ${show(id)}.`);
  return place;
}

/** One figure of a study from `describeStudy`. */
export function plotStudy(study: Study, wanted: StudyFigure, options: PlotOptions = {}): Element {
  const figure = oneOf("figure", wanted?.figure, Object.keys(FIELDS)) as keyof typeof FIELDS;
  knownOptions(`The figure ${show(figure)}`, wanted, ["figure", ...FIELDS[figure]]);
  switch (wanted.figure) {
    case "coverage": {
      const tables = study.views.filter(({ coverage }) => coverage.length > 0);
      const { rowSet } = named("table", tables, (own) => own.rowSet, wanted.set ?? tables[0]?.rowSet);
      return plotCoverage(
        tables.filter((own) => own.rowSet === rowSet),
        options,
      );
    }
    case "gaps": {
      const tables = study.views.filter(({ patterns }) => patterns.length > 0);
      return plotPatterns(
        named("table with gaps", tables, ({ name }) => name, wanted.view ?? tables[0]?.name),
        options,
      );
    }
    case "draws": {
      const { view } = named(
        "table with draws",
        study.draws,
        (column) => column.view,
        wanted.view ?? study.draws[0]?.view,
      );
      return plotDraws(
        study.draws.filter((column) => column.view === view),
        options,
      );
    }
    case "loadings": {
      const factor = named("factor", study.factors, (own) => own.name, wanted.factor);
      return plotLoadings(factor, oneOf("view", wanted.view, factor.views), options);
    }
    case "scores": {
      const { set, scores } = scoresIn(study, wanted.set, [wanted.factor]);
      return plotScores(scores[0], variableIn(set, wanted.by), options);
    }
    case "rows": {
      const { set, scores } = scoresIn(study, wanted.set, [wanted.across, wanted.up]);
      const marked = listOf("marked", wanted.marked ?? []).map((id) => placeIn(set, id));
      return plotRows(
        set,
        { across: scores[0], up: scores[1], colour: variableIn(set, wanted.colour), marked },
        options,
      );
    }
    default: {
      const factors = flag("faint", wanted.faint) ? study.factors : mainFactors(study);
      if (wanted.figure === "variance") return plotVariance(study.views, factors, options);
      if (study.associations.length > 0) return plotAssociations(study.associations, factors, options);
      throw new PcmfError("bad-option", "The study has no associations. Give describeStudy() covariates.");
    }
  }
}
