import { demandedOf } from "../rules/allowance.js";
import { balance, type Domain } from "../rules/equations.js";
import type { Setting } from "./completion.js";

/** Moves the drawn cells of each row until its equations hold, and tells `set` of each. `values` is by column, then by row. */
export function balanceRows(
  { book, columns }: Setting,
  values: Float64Array[],
  domainAt: (place: number, value: number) => Domain,
  set: (place: number, row: number, value: number) => void,
): void {
  const members = book.ruled.filter((place) => book.equations.some(({ places }) => places.includes(place)));
  for (let row = 0; members.length > 0 && row < values[0].length; row++) {
    const gaps = members.filter(
      (place) => columns[place].isGap[row] && demandedOf(book, place, (other) => values[other][row]) === undefined,
    );
    if (gaps.length === 0) continue;
    const cells: number[] = [];
    for (const place of book.ruled) cells[place] = values[place][row];
    const domains = new Map(gaps.map((place) => [place, domainAt(place, cells[place])]));
    balance(book, cells, gaps, (place) => domains.get(place) as Domain);
    for (const place of gaps) set(place, row, cells[place]);
  }
}
