import { clamp, padded, range } from "../arrays.js";
import type { GivenId, Id } from "../data/ids.js";
import { observationOf } from "../observe/kinds.js";
import { setFactors } from "./factors.js";
import { type Features, featureMatrix, featureSpace, featuresOf } from "./features.js";
import type { Filter } from "./filter.js";
import type { Fitted, FittedSet } from "./fitted.js";
import { countsOf } from "./lines.js";
import { remembered, unknownId, vectorAt } from "./lookup.js";
import { newness } from "./ranker.js";
import { type RankingOptions, type Scored, type Scoring, topScores } from "./ranking.js";
import { type Entity, type Subject, subjectOf } from "./subject.js";

/** For a set whose tables have text: all their features, and by entity its ratings and clicks. */
const contentOf = remembered((set: FittedSet, fitted) => {
  const index = fitted.sets.indexOf(set);
  const tables = fitted.views.filter((view) => view.placements[0].set === index && observationOf(view).hasVariables);
  const places = range(set.ids.length);
  const space = tables.some(({ contents }) => contents) ? featureSpace(fitted, tables, places) : undefined;
  if (!space) return undefined;
  const cells = new Int32Array(places.length);
  for (const view of fitted.views.filter((each) => !observationOf(each).hasVariables))
    for (const [side, placement] of view.placements.entries())
      for (const [place, count] of placement.set === index ? countsOf(view, fitted)[side].entries() : [])
        cells[place] += count;
  return { space, matrix: featureMatrix(fitted, space, places), cells };
});

/** The factors of an entity with few cells say little. So the content's cosine takes their place, as far as either entity is new. */
function withContent(fitted: Fitted, set: FittedSet, subject: Subject, byFactors: Scoring): Scoring {
  const content = contentOf(set, fitted);
  const features = content && featuresOf(fitted, content.space, subject);
  if (!content || !features?.columns.length) return byFactors;
  const { space, matrix, cells } = content;
  const dense = new Float32Array(space.scales.length);
  for (const [n, feature] of features.columns.entries()) dense[feature] = features.values[n];
  const cosineWith = ({ columns, values }: Features | typeof matrix, from = 0, to = columns.length) => {
    let cosine = 0;
    for (let entry = from; entry < to; entry++) cosine += values[entry] * dense[columns[entry]];
    return cosine;
  };
  const cellsOf = ({ place, lines }: Subject) =>
    cells[place] ??
    lines().reduce((all, line) => all + (observationOf(line.view).hasVariables ? 0 : line.values.length), 0);
  const settled = 1 - newness(cellsOf(subject));
  const factorShare = (count: number) => settled * (1 - newness(count));
  return {
    ...byFactors,
    put(resident) {
      const [inverseLengths] = byFactors.put(resident);
      const { workspace } = resident;
      const scales = workspace
        .floats(inverseLengths, cells.length)
        .map((scale, place) => scale * factorShare(cells[place]));
      const shifts = scales.map(
        (_, place) =>
          (1 - factorShare(cells[place])) * cosineWith(matrix, matrix.starts[place], matrix.starts[place + 1]),
      );
      return [workspace.putFloats(scales), workspace.putFloats(shifts)];
    },
    scoreNew(other, product) {
      const share = factorShare(cellsOf(other));
      return share * byFactors.scoreNew(other, product) + (1 - share) * cosineWith(featuresOf(fitted, space, other));
    },
  };
}

/** The entities whose factors have the largest cosine with this one's. A zero vector has cosine 0 with all. */
export function similar(
  fitted: Fitted,
  setIndex: number,
  who: GivenId | Entity,
  options: RankingOptions<Filter<GivenId | Entity>>,
): Scored<Id | Entity>[] {
  const set = fitted.sets[setIndex];
  const subject = subjectOf(fitted, setIndex, who);
  if (subject.unseen) throw unknownId(set, who);
  const coordinates = setFactors(set, fitted).map(({ coordinate }) => coordinate);
  const inverseLength = (vector: Float32Array) => {
    const length = Math.sqrt(coordinates.reduce((total, k) => total + vector[k] ** 2, 0));
    return length > 0 ? 1 / length : 0;
  };
  const [query, scale] = [new Float32Array(subject.mean.length), inverseLength(subject.mean)];
  for (const k of coordinates) query[k] = subject.mean[k] * scale;
  const scoring: Scoring = {
    query,
    put: (resident) => [
      resident.keep(`inverse lengths ${setIndex}`, () =>
        set.ids.map((_, place) => inverseLength(vectorAt(set, "means", set.size, place))),
      ),
      resident.workspace.allocate(4 * padded(set.ids.length)),
    ],
    scoreNew: ({ mean }, product) => product * inverseLength(mean),
    leftOut: [[subject.place]],
  };
  return topScores(fitted, setIndex, withContent(fitted, set, subject, scoring), options).map(({ id, score }) => ({
    id,
    score: clamp(score, -1, 1),
  }));
}
