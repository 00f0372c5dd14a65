// A fit in plain words.
import type { HeldOutScores } from "../model/fitted.js";
import type { ReadOnlyModel } from "../model/model.js";
import { observationOf } from "../observe/kinds.js";
import { count, digits, listed, percent } from "../words.js";
import type { StudyFactor, StudyView } from "./study.js";

function describeFactors({ settings, report }: ReadOnlyModel, views: StudyView[], factors: StudyFactor[]): string {
  const names = views.length > 6 ? count(views.length, "view") : listed(views.map(({ name }) => name));
  const shared = factors.filter((own) => own.views.length > 1).length;
  const sharing = `, of which ${shared || "none"} ${shared > 1 ? "are" : "is"} shared between views`;
  const found = count(factors.length, "factor") + (views.length > 1 ? sharing : "");
  const unfinished = report.converged ? "" : ` It had not converged after ${count(report.sweeps, "sweep")}.`;
  if (settings.mode === "fixed")
    return `The fit of ${names} was told to use ${found}. Nothing shows that they stand out from noise, and those of one kind could be rotated among themselves.${unfinished}`;
  return `The fit of ${names} found ${factors.length > 0 ? found : "no factor that stands out from noise"}.${unfinished}`;
}

function describeContents(view: StudyView): string {
  const { name, rows, emptyRows, columns, cells, rowSet, columnSet } = view;
  const { hasVariables, absentIsZero } = observationOf(view);
  if (!hasVariables)
    return `${name} has ${count(cells, absentIsZero ? "pair" : "cell")} of ${count(rows - emptyRows, `${rowSet} value`)} and ${count(columns, `${columnSet} value`)}.`;
  const all = (rows - emptyRows) * columns;
  const size = emptyRows > 0 ? `${digits(rows - emptyRows)} of the ${count(rows, "row")}` : count(rows, "row");
  const gaps = cells === all ? "no gaps" : `${count(all - cells, "gap")} (${percent(1 - cells / all)})`;
  return `${name} has ${count(columns, "column")} for ${size}, with ${gaps}${emptyRows > 0 ? " in those" : ""}.`;
}

function describeEffects({ effects }: StudyView): string {
  const parts = effects.map(({ column, share }) => `${column} explains ${percent(share, 0)}`);
  return parts.length > 0 ? ` Of its variance, ${listed(parts)}. The factors describe the rest.` : "";
}

/** `ratio` is the RMSE over the baseline's. */
function describeError(ratio: number, baseline: string): string {
  const gain = Math.round(100 * (1 - ratio));
  return `${gain === 0 ? "the same as" : `${Math.abs(gain)}% ${gain > 0 ? "below" : "above"}`} that of ${baseline}`;
}

function describeValidation(
  view: StudyView,
  { scatteredGaps, newGroups, absentRows, ranking }: Partial<HeldOutScores> = {},
): string {
  if (ranking && ranking.ndcg <= ranking.popularity)
    return "On pairs hidden from the fit, it ranks no better than a list of the most popular.";
  if (ranking)
    return `On pairs hidden from the fit, its top ten score ${ranking.ndcg.toFixed(3)} (NDCG, where 1 is perfect), against ${ranking.popularity.toFixed(3)} for a list of the most popular.`;
  const baseline = observationOf(view).hasVariables ? "column means" : "the mean";
  const sentences = [
    scatteredGaps !== undefined &&
      `On cells hidden from the fit, the error is ${describeError(scatteredGaps, baseline)}.`,
    newGroups !== undefined && `In a new group, it is ${describeError(newGroups, baseline)}.`,
    absentRows !== undefined && `Where a whole row is hidden, the error is ${describeError(absentRows, baseline)}.`,
  ];
  return sentences.filter(Boolean).join(" ") || "It was not checked on hidden cells.";
}

function describeLinking({ linkingGain }: Partial<HeldOutScores> = {}): string {
  if (linkingGain === undefined) return "";
  const gain = Math.round(100 * linkingGain);
  return ` With the other views it does ${gain > 0 ? `${gain}% better` : "no better"} than alone.`;
}

/** One entry for the whole fit, and one for each view. */
export function summarise(model: ReadOnlyModel, views: StudyView[], factors: StudyFactor[]): string[] {
  const { heldOut = [] } = model.report;
  const scoresOf = ({ name }: StudyView) => heldOut.find(({ view }) => view === name);
  return [
    describeFactors(model, views, factors),
    ...views
      .filter(({ cells }) => cells > 0 || views.length === 1)
      .map((view) => {
        const scores = scoresOf(view);
        return `${describeContents(view)}${describeEffects(view)} ${describeValidation(view, scores)}${describeLinking(scores)}`;
      }),
  ];
}
