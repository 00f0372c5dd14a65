// The variants of an automatic fit, which takes more care the smaller the data are.

/** What sets a path apart. */
export interface PathSettings {
  /** The stages that keep each entity's whole covariance, as far as the plan allows. */
  wholeCovariances: readonly ("growth" | "refinement")[];
  /** Passes of subspace iteration on the pattern of cells. */
  patternPasses: number;
  /** Sweeps that learn the offsets before there are factors. */
  offsetSweeps: number;
  /** The strength that the first round's candidates need, if not the usual one. */
  firstStrength?: number;
  /** Whether growth takes the noise as lower than it is: see sweep.ts. */
  deflatesNoise: boolean;
  /** Growth goes on while this share of a round's new factors survives, or is clear if `survivorsAreClear`. */
  survivingShare: number;
  survivorsAreClear: boolean;
  /** The most rounds of refinement that are done after the bound has stopped rising. */
  extraRounds: number;
}

const CAREFUL = {
  patternPasses: 12,
  offsetSweeps: 2,
  deflatesNoise: true,
  survivingShare: 0.5,
  survivorsAreClear: false,
  extraRounds: 7,
};

export const PATHS = {
  small: { ...CAREFUL, wholeCovariances: ["growth", "refinement"] },
  medium: { ...CAREFUL, wholeCovariances: ["refinement"] },
  // The first round takes every candidate, since the noise is overstated until there are factors, and a large
  // fit cannot spare a round to find that out.
  large: {
    wholeCovariances: [],
    patternPasses: 4,
    offsetSweeps: 1,
    firstStrength: 0,
    deflatesNoise: false,
    survivingShare: 0.8,
    survivorsAreClear: true,
    extraRounds: 1,
  },
} satisfies Record<string, PathSettings>;

export type AutomaticPath = keyof typeof PATHS;
