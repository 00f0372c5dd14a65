// A report is one file that gets passed around, and it holds more than it shows at first.
import { show } from "../errors.js";
import { count, digits, listed } from "../words.js";
import type { Study, StudySet } from "./study.js";

function describeSet({ name, ids, names, variables }: StudySet): string {
  const covariates = variables.filter(({ view }) => view === undefined).length;
  const columns = variables.length - covariates;
  const parts = [
    "id",
    names && "name",
    "scores",
    columns > 0 && `values in ${count(columns, "fitted column")}`,
    covariates > 0 && count(covariates, "covariate"),
  ];
  return `the ${listed(parts.filter((part) => typeof part === "string"))} of every ${show(name)} (${digits(ids.length)})`;
}

/** What a study's file holds of single entities, in a sentence or two. */
export function describeContents({ sets, factors }: Pick<Study, "sets" | "factors">): string {
  const named = factors.flatMap(({ extremes, leading }) => [...extremes, ...leading]);
  const extremes = `the ids${named.some(({ name }) => name) ? " and names" : ""} of those that stand out on a factor`;
  const parts = sets.length > 0 ? sets.map(describeSet) : named.length > 0 ? [extremes] : [];
  if (parts.length === 0) return "This report holds the names of the views and columns, and nothing about any one row.";
  return `This report holds ${parts.join("; ")}. Share it only where those may go.`;
}
