// Saves one small model of each kind, with its answers. Run it once per format version; never overwrite a released one.
import { mkdirSync, writeFileSync } from "node:fs";
import { cells, fit, load } from "pcmf";
import { answersOf } from "./answers.mjs";
import { linkedShop } from "./linked-shop.mjs";
import { RATING_FIELDS } from "./planted.mjs";
import { designedTables, ruledTables, typedTables } from "./typed-tables.mjs";

const folder = process.argv[2];
const { ratings, views, clicks, linked } = linkedShop();
const fixed = { ranks: { shared: 2, private: 1 }, lambda: 2 };

mkdirSync(folder, { recursive: true });
for (const [name, model] of Object.entries({
  automatic: await fit(views),
  "automatic-designed": await fit({ ...views, ...designedTables() }),
  "automatic-implicit": await fit(clicks, { maxFactors: 8 }),
  "automatic-linked": await fit(linked, { maxFactors: 12 }),
  "automatic-ruled": await fit({ ...views, ...ruledTables() }),
  "automatic-typed": await fit({ ...views, ...typedTables() }),
  "automatic-without-cells": load((await fit(views)).save({ cells: false })),
  fixed: await fit({ ...views, ratings: cells(ratings, { ...RATING_FIELDS, cellWeight: "rating" }) }, fixed),
  "fixed-implicit": await fit(clicks, { ...fixed, offsets: false }),
})) {
  writeFileSync(`${folder}/${name}.pcmf`, model.save(), { flag: "wx" });
  writeFileSync(`${folder}/${name}.json`, `${JSON.stringify(answersOf(model))}\n`, { flag: "wx" });
}
