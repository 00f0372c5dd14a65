// What a model keeps of a table's column of text, tags or embeddings.
import { type Cells, countPerColumn, filterCells } from "../data/cells.js";
import { findId, type Id, sortIds } from "../data/ids.js";
import type { Content, Texts } from "../data/view.js";
import { badInput, show } from "../errors.js";
import { stacked } from "../linalg/sparse.js";
import { isAbsent, termsIn } from "./terms.js";

/** A rarer word could be a name, and says little. */
const FEWEST_ROWS = 3;

/** The commonest are kept. */
const MOST_TERMS = 20_000;

/** Places among a content's terms, with their amounts. */
export type Terms = Pick<Cells, "columns" | "values">;

/** `place` names the value in an error. Words that the content lacks are passed over. */
export function termsFor({ form, terms }: Pick<Content, "form" | "terms">, value: unknown, place: () => string): Terms {
  const found = termsIn(form, value);
  if (form === "embedding" && found.size !== terms.length && !isAbsent(value))
    throw badInput(
      `${place()}: expected an embedding of ${terms.length} numbers; got ${found.size || show(value)}. Correct it, or leave the cell empty.`,
    );
  const known = Array.from(found, ([term, amount]) => [findId(terms, term), amount]).filter(([at]) => at >= 0);
  known.sort(([a], [b]) => a - b);
  return {
    columns: Int32Array.from(known, ([at]) => at),
    values: Float32Array.from(known, ([, amount]) => amount),
  };
}

export function termsOfRow({ ids, starts, columns, values }: Content, id: Id): Terms {
  const row = findId(ids, id);
  const [from, to] = row < 0 ? [0, 0] : starts.subarray(row, row + 2);
  return { columns: columns.subarray(from, to), values: values.subarray(from, to) };
}

/** A value replaces its row's earlier one, and a gap changes nothing. */
export function withTexts(content: Content, { rowIds, values }: Texts, view: string): Content {
  const { ids, places } = sortIds([...rowIds, ...content.ids]);
  const rows = ids.map((id) => termsOfRow(content, id));
  for (const [row, value] of values.entries()) {
    const place = () => `View ${show(view)}, row ${show(rowIds[row])}, column ${show(content.variable)}`;
    if (!isAbsent(value)) rows[places[row]] = termsFor(content, value, place);
  }
  return { ...content, ids, ...stacked(rows) };
}

/** Undefined if no term is common enough. */
export function contentOf(texts: Texts, view: string): Content | undefined {
  const { id: variable, form } = texts.variable;
  const counts = new Map<string, number>();
  for (const value of texts.values)
    for (const term of termsIn(form, value).keys()) counts.set(term, (counts.get(term) ?? 0) + 1);
  // An embedding is as long as most are.
  const fewest = form === "embedding" ? (counts.get("0") ?? 0) / 2 : FEWEST_ROWS;
  const common = [...counts].filter(([, rows]) => rows >= fewest);
  common.sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
  const terms = sortIds(common.slice(0, MOST_TERMS).map(([term]) => term)).ids as string[];
  return terms.length > 0 ? withTexts({ variable, form, ids: [], terms, ...stacked([]) }, texts, view) : undefined;
}

/** With only the rows of these `ids`, and without the words that have become rare. */
export function withOnlyRows(content: Content, ids: Id[]): Content {
  const left = content.ids.filter((id) => findId(ids, id) >= 0);
  const fewer = { ...content, ids: left, ...stacked(left.map((id) => termsOfRow(content, id))) };
  const counts = countPerColumn(fewer.columns, fewer.terms.length);
  const kept = [...counts.keys()].filter((term) => content.form === "embedding" || counts[term] >= FEWEST_ROWS);
  const places = new Map(kept.map((term, place) => [term, place]));
  const { starts, columns, values } = filterCells(fewer, (cell) => places.has(fewer.columns[cell]));
  const terms = kept.map((term) => content.terms[term]);
  const origins = Int32Array.from(kept, (term) => content.origins?.[term] ?? term);
  return { ...fewer, terms, origins, starts, columns: columns.map((term) => places.get(term) as number), values };
}
