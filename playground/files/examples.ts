import { toTables } from "../../examples/gapminder-tables.mjs";
import { range } from "../../src/arrays.js";
import { formatCsv } from "../../src/files/text/csv.js";
import { createRandom } from "../../src/random.js";
import type { Use } from "../worker/reading.js";

/** By Gapminder's number for each. */
const REGIONS = [
  "South Asia",
  "Europe & Central Asia",
  "Sub-Saharan Africa",
  "America",
  "East Asia & Pacific",
  "Middle East & North Africa",
];

function csvFile(name: string, records: (string | number)[][], use: Use = "fit"): [File, Use] {
  return [new File([formatCsv(records)], `${name}.csv`), use];
}

async function countries(): Promise<[File, Use][]> {
  const response = await fetch(new URL("../../node_modules/vega-datasets/data/gapminder.json", import.meta.url));
  const records: { country: string; cluster: number }[] = await response.json();
  const random = createRandom(0, "gaps");
  const tables = Object.entries(toTables(records)).map(([name, rows]) => {
    const years = Object.keys(rows[0]).filter((key) => key !== "country");
    const lines = rows.map((row: Record<string, string | number>) => [
      row.country,
      ...years.map((year) => (random.uniform() < 1 / 3 ? "" : row[year])),
    ]);
    return csvFile(name, [["country", ...years], ...lines]);
  });
  const regions = new Map(records.map(({ country, cluster }) => [country, REGIONS[cluster]]));
  return [...tables, csvFile("regions", [["country", "region"], ...regions], "covariates")];
}

const AISLES = {
  tea: ["Assam", "Darjeeling", "Earl Grey", "Sencha", "Oolong", "Jasmine", "Ceylon", "Mint"],
  coffee: ["Espresso", "Kenyan", "Colombian", "Java", "Decaf", "Mocha", "Instant", "Filter"],
  juice: ["Orange", "Apple", "Grape", "Tomato", "Mango", "Pear", "Carrot", "Cherry"],
  cheese: ["Cheddar", "Gouda", "Feta", "Cottage", "Blue", "Cream", "Goat's", "Smoked"],
};

/** Each customer buys mostly from one aisle. */
async function shop(): Promise<[File, Use][]> {
  const [random, aisles] = [createRandom(0, "shop"), Object.keys(AISLES)];
  const products = Object.entries(AISLES)
    .flatMap(([aisle, kinds]) => kinds.map((kind) => [`${kind} ${aisle}`, aisle]))
    .map((fields, n) => [`p${n + 1}`, ...fields]);
  const purchases = range(400, 1).flatMap((customer) =>
    products
      .filter(([, , aisle]) => random.uniform() < (aisle === aisles[customer % aisles.length] ? 0.5 : 0.04))
      .map(([product]) => [`c${customer}`, product]),
  );
  return [
    csvFile("purchases", [["customer", "product"], ...purchases]),
    csvFile("products", [["product", "title", "aisle"], ...products]),
  ];
}

export const EXAMPLES = { "Example: countries": countries, "Example: a shop": shop };
