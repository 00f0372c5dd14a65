// Free data from Gapminder.org (CC BY 4.0), as packaged by vega-datasets.
import { readFileSync } from "node:fs";
import { table } from "pcmf";
import { toTables } from "./gapminder-tables.mjs";

const records = JSON.parse(readFileSync(new URL("../node_modules/vega-datasets/data/gapminder.json", import.meta.url)));

export const gapminder = Object.fromEntries(
  Object.entries(toTables(records)).map(([name, rows]) => [name, table(rows, { row: "country" })]),
);
