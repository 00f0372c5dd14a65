import { padded } from "../../arrays.js";
import type { Dataset } from "../../data/dataset.js";
import { copyById } from "../../data/ids.js";
import type { Workspace } from "../../engine/workspace.js";
import { isClaimed } from "../../model/factors.js";
import type { Fitted, Pattern } from "../../model/fitted.js";
import { setOn } from "../../model/lookup.js";
import { copyVectors } from "../warm-start.js";
import type { Posterior } from "./posterior.js";
import { exemptionsOf, regress } from "./priors.js";
import { selectFactors } from "./remap.js";

/** The ridge of the regression on the pattern is not saved, and this many rounds find it again. */
const RECOVERY_ROUNDS = 3;

export function earlierPatterns({ sets, views }: Dataset, earlier: Fitted): Pattern[] {
  return earlier.sets
    .flatMap(({ prior }) => prior?.patterns ?? [])
    .map((pattern) => {
      const across = views[pattern.view].sets[1 - pattern.side];
      const [{ ids }, width] = [sets[across], padded(pattern.directions)];
      const projection = new Float32Array(ids.length * width);
      return { ...pattern, projection: copyById(pattern.projection, earlier.sets[across].ids, projection, ids, width) };
    });
}

/** The factors that an automatic model's vectors have room for, active or not. */
export function storedRank({ sets, views }: Fitted): number {
  const offsets = views.flatMap(({ placements }) => placements).filter(({ set, offset }) => set === 0 && offset >= 0);
  return sets[0].size - offsets.length;
}

export function claimedCoordinates({ views }: Fitted): number[] {
  return views.flatMap((view) => view.placements[0].coordinates.filter((_, place) => isClaimed(view, place)));
}

/** Gives an empty posterior the earlier model's factors, priors and noise. */
export function copyPosterior(workspace: Workspace, dataset: Dataset, posterior: Posterior, earlier: Fitted): void {
  selectFactors(workspace, posterior, new Array(storedRank(earlier)).fill(-1));
  copyVectors(workspace, dataset, posterior, earlier);
  posterior.views.forEach((view, index) => {
    const old = earlier.views[index];
    for (const [side, placement] of view.placements.entries()) placement.offset = old.placements[side].offset;
    for (const [k, coordinate] of old.placements[0].coordinates.entries())
      if (view.factorScales) view.factorScales[coordinate] = old.factorScales?.[k] ?? 1;
    const [varying, known] = [view.noise.columnPrecisions, old.noise.columnPrecisions];
    view.noise = { ...old.noise };
    if (!varying || !known) return;
    const copied = copyById(known, setOn(earlier, old, 1).ids, varying.slice(), dataset.views[index].columnIds, 1);
    view.noise.columnPrecisions = varying.map((used, column) => used * (copied[column] || 1));
  });
  posterior.sets.forEach((set, index) => {
    set.ridge.set(earlier.sets[index].ridge);
    const { unregressed } = exemptionsOf(posterior, index);
    for (let round = 0; round < RECOVERY_ROUNDS; round++) regress(workspace, set, unregressed);
  });
}
