// Growth tries candidates somewhat below the noise edge, and takes the noise as somewhat lower than it is, since weak
// factors would otherwise die before they have found their direction. But the singular values of noise span only
// 1 ± γ, with γ = √(shorter side / longer side). In a narrow matrix the same leeway admits all of them, and so many
// factors then stand in for the noise. Strict growth therefore scales the leeway to that span, until
// faint factors show that the spectrum runs on into the noise.

/** With this many rows and columns, factors are too few to stand in for the noise. */
const BROAD_SIDE = 400;

export type Leeway = "strict" | "full";

/** The share of the usual leeway that strict growth allows in a matrix of this shape. */
export function strictLeeway(rows: number, columns: number): number {
  const [shorter, longer] = [Math.min(rows, columns), Math.max(rows, columns, 1)];
  const aspect = Math.sqrt(shorter / longer);
  return shorter >= BROAD_SIDE ? 1 : (2 * aspect) / (1 + aspect);
}

/** Draws a multiple toward 1. */
export function withLeeway(multiple: number, leeway: number): number {
  return 1 + (multiple - 1) * leeway;
}
