import { show, showAll } from "../errors.js";
import type { Dataset } from "./dataset.js";
import { countPerColumn } from "./matrix.js";

/** What a user should know about the views, though it stops no fit. */
export function dataRemarks({ views }: Dataset): string[] {
  return views.flatMap(({ name, kind, columns, columnIds, listedColumns, unused, categories }) => {
    if (columns.length === 0 && unused.length === 0) return [`View ${show(name)} has no observed cells.`];
    const counts = kind === "table" ? countPerColumn(columns, columnIds.length) : [];
    const empty = columnIds.filter((_, column) => counts[column] === 0 && listedColumns?.[column] !== 0);
    const lookAlikes = categories.flatMap(({ levels }) => {
      const plain = levels.map((level) => String(level).normalize("NFKC").toLowerCase().replace(/\.$/, ""));
      return levels.filter((_, index) => plain.indexOf(plain[index]) !== plain.lastIndexOf(plain[index]));
    });
    return [
      ...(lookAlikes.length > 0
        ? [`View ${show(name)} has levels that look alike but are fitted apart: ${showAll(lookAlikes)}.`]
        : []),
      ...(empty.length > 0 ? [`View ${show(name)} has empty columns, which cannot be filled: ${showAll(empty)}.`] : []),
      ...(unused.length > 0 ? [`View ${show(name)} has free text, which is unused: ${showAll(unused)}.`] : []),
    ];
  });
}
