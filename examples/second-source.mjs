// Decide whether a second source helps: for countries with no life expectancy, is fertility worth having?
import { compare } from "pcmf";
import { gapminder } from "./gapminder-data.mjs";

const { life, fertility } = gapminder;
const [{ separate, partlyShared, summary }] = await compare(
  { life, fertility },
  { by: "row", views: ["life"], folds: 5 },
);

console.log(`RMSE alone ${separate.toFixed(3)}, with fertility ${partlyShared.toFixed(3)}`);
console.log(summary);
