// Fill gaps in linked tables: hide 40% of the cells, fill them, and compare with column means.
import { evaluate, fit, split } from "pcmf";
import { gapminder } from "./gapminder-data.mjs";

const { train, test } = split(gapminder, { fraction: 0.4 });
const model = await fit(train);

console.log("Gapminder, 40% of cells hidden. RMSE on them, in column standard deviations:");
for (const { view, model: own, baseline } of evaluate(model, test)) {
  console.log(`  ${view.padEnd(15)} pcmf ${own.rmse.toFixed(3)}   column means ${baseline.rmse.toFixed(3)}`);
}

const { rows, columns, values, observed, lower, upper } = model.fill("life", { interval: 0.9 });
const row = observed.findIndex((cells) => cells.includes(false));
const column = observed[row].indexOf(false);
const [value, low, high] = [values, lower, upper].map((grid) => grid[row][column].toFixed(1));
console.log(`Life expectancy in ${rows[row]}, ${columns[column]}: ${value} (90% interval ${low} to ${high})`);
