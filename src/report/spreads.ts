import { dateText, percent, rounded } from "../words.js";
import type { DrawnBesideObserved, Spread } from "./study.js";

const SHOWN_LEVELS = 3;

export function valueText({ isDate }: DrawnBesideObserved, value: number): string {
  return isDate ? dateText(value).slice(0, 10) : rounded(value);
}

/** Such as "51.2 (31 to 70)", which is the mean and the middle 90%, or "f 55%, m 45%" for the commonest levels. */
export function describeSpread(column: DrawnBesideObserved, { shares = [], mean, quantiles = [] }: Spread): string {
  const { levels, observed } = column;
  if (!levels) {
    const [middle, low, high] = [mean, quantiles[0], quantiles.at(-1)].map((value) =>
      value === undefined ? "" : valueText(column, value),
    );
    return middle && `${middle} (${low} to ${high})`;
  }
  const commonest = [...levels.keys()].sort((a, b) => (observed.shares?.[b] ?? 0) - (observed.shares?.[a] ?? 0));
  const shown = commonest.slice(0, SHOWN_LEVELS).map((level) => `${levels[level]} ${percent(shares[level], 0)}`);
  return [...shown, ...(levels.length > SHOWN_LEVELS ? ["…"] : [])].join(", ");
}
