import { evenlySpaced, range, sum } from "../../arrays.js";
import { countPerColumn, countPerRow } from "../../data/cells.js";
import { scaleColumns } from "../../linalg/dense.js";
import { multiplySparse, pickedRows, putSparse, transposed } from "../../linalg/sparse.js";
import { featureMatrix, featureSpace } from "../../model/features.js";
import { countsOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { viewsDescribing } from "../content/train.js";
import { invertGram, withMatrix } from "../content/train-inverse.js";
import { RELATIVE, ROOT } from "../forms.js";
import { linkingRows, sampledRows, strongestLinks } from "../train-links.js";
import type { ScorerTrainer } from "../trainer.js";
import type { Profile } from "./score.js";

const PROFILE = {
  /** In rows, whose features have unit length. */
  ridge: 1,
  directions: 128,
  /** For each feature. */
  links: 300,
  /** Added to the counts by which links are divided, so that rare features and columns do not win by chance. */
  softening: 10,
  /** Rows are sampled to stay within about this many pairs of a feature and a cell, and this many rows. */
  mostWork: 1e8,
  mostRows: 50_000,
} as const;

export const profileTrainer: ScorerTrainer<Profile> = {
  async train({ fitted, view, likes, pause, threads }) {
    const { length: width } = setOn(fitted, view, 1).ids;
    const perRow = countPerRow(likes.starts);
    const occupied = range(perRow.length).filter((row) => perRow[row] > 0);
    // A view of the same columns would give away the hidden pairs, and the shared factors already carry what it says.
    const sources = viewsDescribing(fitted, view, 0).filter(
      (source) => source.placements[1].set !== view.placements[1].set,
    );
    const described = occupied.filter((row) =>
      sources.some((source) => source.contents || countsOf(source, fitted)[0][row] > 0),
    );
    const rows = evenlySpaced(described, PROFILE.mostRows);
    const space = featureSpace(fitted, sources, rows);
    if (!space) return undefined;
    const features = featureMatrix(fitted, space, rows);
    const { length: featureCount } = space.scales;
    const cells = pickedRows({ ...likes, values: new Float32Array(likes.columns.length).fill(1) }, rows);
    const inverse = await invertGram(features, featureCount, PROFILE, pause);
    const slopes = withMatrix(inverse.directions, inverse.eigenvalues.length, (workspace, directions) => {
      const along = multiplySparse(workspace, putSparse(workspace, features), directions);
      const sums = multiplySparse(workspace, putSparse(workspace, transposed(cells, width)), along);
      return scaleColumns(
        workspace,
        sums,
        inverse.eigenvalues.map((eigenvalue) => 1 / eigenvalue),
        sums,
      );
    });
    const holders = transposed(features, featureCount);
    const work = sum(countPerRow(features.starts).map((count, n) => count * perRow[rows[n]]));
    const step = Math.ceil(work / PROFILE.mostWork);
    const linking = {
      ...linkingRows(sampledRows(cells, step || 1, () => 1)),
      holders,
      scales: Float64Array.from(countPerColumn(likes.columns, width), (count) => (count + PROFILE.softening) ** -0.5),
      most: PROFILE.links,
    };
    const scaleOf = (feature: number) =>
      (holders.starts[feature + 1] - holders.starts[feature] + PROFILE.softening) ** -0.5;
    const links = await strongestLinks(linking, scaleOf, { pause, threads });
    return { space, links, inverse, slopes };
  },
  formsOf: () => [ROOT, RELATIVE],
  isLinked: true,
};
