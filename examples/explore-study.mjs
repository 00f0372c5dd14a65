// Explore a study: which factors are common to which sources, and how much does each explain?
import { fit } from "pcmf";
import { gapminder } from "./gapminder-data.mjs";

const model = await fit(gapminder);
const { views, factors, shared } = model.structure;

console.log(`${factors.length} factors, ${shared} of them shared`);
for (const { name, explains } of factors.slice(0, 4)) {
  console.log(name, views.map((view, index) => `${view.name} ${(100 * explains[index]).toFixed(0)}%`).join(", "));
}
const alike = model.similar("country", "Norway", { count: 3 });
console.log("Most like Norway:", alike.map(({ id }) => id).join(", "));
