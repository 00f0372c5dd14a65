// What rows with like features have: those with the same profile, or the same purchases in another catalogue. Each feature has
// links to a few columns, and a ridge regression from the features' main directions gives every column a broad score.
import { padded } from "../../arrays.js";
import type { Sparse } from "../../linalg/sparse.js";
import { type FeatureOrigin, type FeatureSpace, featuresOf, isValidSpace } from "../../model/features.js";
import { setOn } from "../../model/lookup.js";
import { dot, productsWith } from "../../model/score.js";
import { areFloats } from "../../model/soundness.js";
import { type GramInverse, isValidInverse, projected } from "../content/score.js";
import { areValidLinks, fittedWidth, followLinks, linkTo, originOf } from "../links.js";
import type { Part, Scorer, Signals } from "../scorer.js";

export interface Profile {
  space: FeatureSpace;
  /** By feature. */
  links: Sparse;
  inverse: GramInverse;
  /** A padded row for each column of the fit, with a slope for each direction. */
  slopes: Float32Array;
}

export const profile: Scorer<Profile> = {
  ofRow({ space, links, inverse, slopes }, context, { subject }): Signals {
    const { fitted, view } = context;
    const set = setOn(fitted, view, 1);
    const origins: FeatureOrigin[] = [];
    const features = featuresOf(fitted, space, subject, origins);
    if (features.columns.length === 0) return {};
    const partsBy = (slopeOf: (feature: number) => number): Part[] =>
      origins.map(({ view, id, amount }, n) => ({
        view,
        id,
        value: amount,
        amount: features.values[n] * slopeOf(features.columns[n]),
      }));
    const stride = padded(inverse.eigenvalues.length);
    const rowOf = (matrix: Float32Array, row: number) => matrix.subarray(row * stride, (row + 1) * stride);
    return {
      "profile links": () => ({
        ...followLinks(context, links, features.columns, features.values),
        partsOf: ({ place }) => partsBy((feature) => linkTo(context, links, feature, place)),
      }),
      "profile regression"() {
        const byOrigin = productsWith(fitted, slopes, projected(context, inverse, features));
        return {
          values: set.origins ? Float32Array.from(set.origins, (origin) => byOrigin[origin] ?? 0) : byOrigin,
          partsOf({ place }) {
            const origin = place < 0 ? -1 : originOf(set, place);
            return origin < 0
              ? []
              : partsBy((feature) => dot(rowOf(inverse.directions, feature), rowOf(slopes, origin)));
          },
        };
      },
    };
  },

  isValid: ({ space, links, inverse, slopes }, context) =>
    isValidSpace(space, context.fitted, context.view.placements[0].set) &&
    areValidLinks(links, space.scales.length, context) &&
    isValidInverse(inverse, space.scales.length) &&
    areFloats(slopes, fittedWidth(context) * padded(inverse.eigenvalues.length)),
};
