// Recommend in a shop: fit purchases and product attributes, save, load, and answer for a new visitor.
import { cells, fit, table } from "pcmf";
import { load } from "pcmf/serve";

// A made-up shop, where each customer buys a third of one aisle.
const aisles = ["tea", "coffee", "cocoa", "juice"];
const products = aisles.flatMap((aisle) => Array.from({ length: 15 }, (_, n) => ({ product: `${aisle}-${n}`, aisle })));
const purchases = Array.from({ length: 200 }, (_, n) =>
  [0, 1, 3, 7, 12].map((step) => ({ customer: `c${n}`, product: `${aisles[n % 4]}-${(n + step) % 15}` })),
).flat();

const trained = await fit({
  purchases: cells(purchases, { row: "customer", column: "product" }),
  products: table(products, { row: "product" }),
});
const model = load(trained.save());
const ids = (list) => list.map(({ id }) => id).join(", ");

console.log("For c0:", ids(model.recommend("purchases", "c0", { count: 3 })));
const visitor = model.foldIn("customer", { purchases: ["cocoa-1", "cocoa-4"] });
console.log("For a new visitor:", ids(model.recommend("purchases", visitor, { count: 3 })));
