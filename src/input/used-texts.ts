// Text may be personal. So unless its type is declared, it is used only where it describes things that are recommended.
import { compareIds } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import type { ViewData } from "../data/view.js";
import { contentOf } from "../observe/content.js";
import { observationOf } from "../observe/kinds.js";

/** Whether a table's rows are the columns of ratings or clicks. Those of friendships are people. */
function describesItems(table: ViewData, all: readonly ViewData[]): boolean {
  return all.some(
    (view) => !observationOf(view).hasVariables && view.columnSet === table.rowSet && view.rowSet !== table.rowSet,
  );
}

/** The variables of one of `all` the views, with `isUsed` set on the text that an automatic fit compares rows by. */
export function withUsedTexts(view: ViewData, all: readonly ViewData[]): Variable[] {
  const isUsed = view.variables.length > 0 && describesItems(view, all);
  return view.variables.map((variable) => (isUsed && variable.type === "text" ? { ...variable, isUsed } : variable));
}

/** The view with the contents of those of its `variables` that are used. One that has no common term is not, after all. */
export function withContents(view: ViewData, variables: Variable[]): ViewData {
  const used = (view.texts ?? []).filter(({ variable }) =>
    variables.some(({ id, isUsed }) => isUsed && id === variable.id),
  );
  if (used.length === 0) return view;
  const contents = used
    .flatMap((texts) => contentOf(texts, view.name) ?? [])
    .sort((a, b) => compareIds(a.variable, b.variable));
  const marked = ({ isUsed, ...variable }: Variable) =>
    contents.some((content) => content.variable === variable.id) ? { ...variable, isUsed: true } : variable;
  return { ...view, variables: variables.map(marked), contents: contents.length > 0 ? contents : undefined };
}
