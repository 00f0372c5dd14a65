import { table } from "pcmf";
import { plantVisits, withGaps } from "./designs.mjs";
import { randomSource } from "./planted.mjs";
import { dot, range } from "./reference.mjs";

/** Tables for a saved fixture, each with a set of its own: one of every type with a curve, one of many levels, and a wide one. */
export function typedTables() {
  const random = randomSource("typed");
  const withGaps = (rows) => rows.map((row, i) => row.map((value, j) => ((i + j) % 7 ? value : null)));
  const visits = range(150).map(() => {
    const x = random.normal();
    const [lead, day] = [
      Math.exp(x + 0.3 * random.normal()),
      new Date(Date.UTC(2020, 5, 20 * x + 5 * random.normal())),
    ];
    return [
      x,
      Math.cos(2 * x),
      x > 1 ? "3+" : Math.round(Math.max(0, x + 1)),
      lead < 0.5 ? "<0.5" : lead,
      day,
      Number(x > random.normal()),
    ];
  });
  const centres = range(20).map(() => range(2).map(random.normal));
  const towns = range(140).map((row) => [
    `town ${row % 20}`,
    ...centres[row % 20].map((own) => own + 0.05 * random.normal()),
  ]);
  const [scores, loadings] = [24, 140].map((count) =>
    range(count).map(() => range(20).map((k) => random.normal() / (k + 1) ** 0.25)),
  );
  const assays = scores.map((score) => loadings.map((own) => dot(score, own)));
  return Object.fromEntries(
    Object.entries({ visits, towns, assays }).map(([name, rows]) => [name, table(withGaps(rows), { rowSet: name })]),
  );
}

/** A table with a rule of each kind, a declared range and low readings. */
export function ruledTables() {
  const bills = range(60).map((id) => {
    const [rent, food, hasCar] = [300 + ((id * 37) % 101), 80 + ((id * 53) % 71), id % 3 > 0];
    const row = {
      rent,
      food,
      total: rent + food,
      paid: rent + food - ((id * 7) % 9),
      hasCar: hasCar ? "yes" : "no",
      fuel: hasCar ? (id % 4 ? 20 + (id % 13) : "<20") : null,
    };
    return { id, ...row, ...(id < 12 && { [Object.keys(row)[id % 4]]: null, fuel: null }) };
  });
  return { bills: table(bills, { row: "id", rowSet: "bills", ranges: { food: [0, 200] } }) };
}

export function designedTables() {
  const visits = plantVisits("fixture", { patients: 24, visits: 5 }).map((row, n) => ({
    ...row,
    site: `s${n % 3}`,
    v1: row.v1 + (n % 3),
  }));
  const options = { row: "id", rowSet: "stays", group: "patient", time: "day", adjust: ["site"] };
  return { stays: table(withGaps(visits, 0.1, ["id", "patient", "day", "site"]), options) };
}
