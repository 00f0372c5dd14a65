// A shop whose customers keep to one aisle, and whose items say in words which aisle is theirs.
import { cells, table } from "pcmf";
import { randomSource } from "./planted.mjs";
import { mean, range } from "./reference.mjs";

export const AISLES = ["tea", "lamp", "sock", "spade", "soap", "kite"];
export const PAIRS = { row: "user", column: "item" };
const ADJECTIVES = ["red", "small", "plain", "fine", "old", "new", "soft"];

/** Items from `SOLD` on have no purchases. */
export const SOLD = 180;
export const ITEMS = 216;

export const aisleOf = (id) => Number(String(id).replace(/\D/g, "")) % AISLES.length;

export function titleOf(item) {
  return `${ADJECTIVES[item % 7]} ${AISLES[aisleOf(item)].toUpperCase()}, no. x${item}`;
}

/** Each user has a few visits with a basket each, and buys some things again. */
export function purchases(users = 400, seed = "catalogue") {
  const random = randomSource(seed);
  const pick = (user) =>
    AISLES.length * Math.floor(30 * random.uniform() ** 1.5) +
    (random.uniform() < 0.9 ? aisleOf(user) : random.below(6));
  return range(users).flatMap((user) =>
    range(3).flatMap(() => {
      const at = random.below(1000);
      return [...new Set(range(3).map(() => pick(user)))].map((item) => ({ user: `u${user}`, item, at }));
    }),
  );
}

export function itemsBy(describe, count = ITEMS) {
  return table(
    range(count).map((item) => ({ item, ...describe(item) })),
    { row: "item" },
  );
}

export function logOf(events, options) {
  return cells(events, { ...PAIRS, duplicates: "sum", ...options });
}

/** The share of some users' lists that is of their own aisles. */
export function shareInAisle(listOf, users = range(60)) {
  return mean(users.flatMap((user) => listOf(user).map(({ id }) => Number(aisleOf(id) === aisleOf(user)))));
}
