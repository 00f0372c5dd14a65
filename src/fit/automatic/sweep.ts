import { range, sum } from "../../arrays.js";
import { countOccupied } from "../../data/cells.js";
import { type Graph, isBipartite } from "../../data/graph.js";
import { learnerOf, observationOf } from "../../observe/kinds.js";
import { logLikelihood } from "../../observe/noise.js";
import type { Observation } from "../../observe/observation.js";
import type { Executor } from "../../solve/executor.js";
import { type HalfStepOptions, halfStep } from "../../solve/half-step.js";
import { updateFactorScales } from "./factor-scales.js";
import { type Leeway, strictLeeway, withLeeway } from "./leeway.js";
import type { Posterior } from "./posterior.js";
import { exemptionsOf, momentsOf, updatePrior } from "./priors.js";

/**
 * Variational Bayes lets weak factors die while the noise is still overstated, and diagonal variances
 * overstate a table's noise more. So during growth, the noise variance is divided by these.
 */
const NOISE_DEFLATION = { usual: 1.1, diagonalTable: 1.25 } as const;

export interface SweepOptions extends Omit<HalfStepOptions, "measures"> {
  /** Applies `NOISE_DEFLATION`, with this leeway. */
  deflation?: Leeway;
  /** Leaves the noise and the priors as they are. */
  frozen?: boolean;
}

export interface SweepResult {
  /** The evidence bound, short of its constants. Each view's likelihood is taken just before its columns' turn. */
  bound: number;
  /** By view: the expected squared error. */
  errors: number[];
}

function deflationOf(
  { deflation, gradient }: SweepOptions,
  { hasVariables }: Observation,
  counts: Int32Array[],
): number {
  if (!deflation) return 1;
  const full = gradient && hasVariables ? NOISE_DEFLATION.diagonalTable : NOISE_DEFLATION.usual;
  return deflation === "full"
    ? full
    : withLeeway(full, strictLeeway(countOccupied(counts[0]), countOccupied(counts[1])));
}

/** The sets of colour 0 come last, since new factors start in them. */
export function sweepOrder({ colours }: Graph): number[] {
  return range(colours.length).sort((a, b) => colours[b] - colours[a]);
}

/** Solves every set, and after each learns its prior and the noise of the views whose columns it holds. */
export async function sweep(executor: Executor, posterior: Posterior, options: SweepOptions): Promise<SweepResult> {
  const { workspace } = executor;
  const { graph, sets, views } = posterior;
  const result = { bound: 0, errors: views.map(() => 0) };
  const bipartite = isBipartite(graph);
  for (const set of sweepOrder(graph)) {
    // Once a sweep is enough, if every view has a set of colour 0.
    const learnsScales = options.learnsScales && (graph.colours[set] === 0 || !bipartite);
    const findings = await halfStep(executor, posterior, set, {
      ...options,
      learnsScales,
      measures: ({ side }) => side === 1,
    });
    for (const { view: index, errors } of findings) {
      if (!errors) continue;
      const [view, counts] = [views[index], executor.counts[index][1]];
      const observation = observationOf(view);
      const noise = learnerOf(view).learnNoise(
        view.noise,
        counts,
        errors,
        deflationOf(options, observation, executor.counts[index]),
        view.noiseGroups,
      );
      if (!options.frozen) view.noise = noise;
      result.bound += view.weight * logLikelihood(noise, counts, errors, view.noiseGroups);
      result.errors[index] = sum(errors);
    }
    updateFactorScales(executor, posterior, findings);
    if (!options.frozen) updatePrior(workspace, sets[set], exemptionsOf(posterior, set));
    result.bound -= sum(momentsOf(workspace, sets[set]).map(({ divergence }) => divergence));
  }
  return result;
}
