export {
  type BestShared,
  type Bound,
  bestShared,
  type PartialBound,
  partialBound,
  type Sampling,
  type SingleMatrix,
  sampleSize,
  singleBound,
} from "./bounds.js";
export {
  type ExactFactorization,
  type ExactFactors,
  type ExactOptions,
  factorizeExactly,
  isConsistent,
  type Rows,
  recoveryError,
} from "./factorize.js";
export { gaussianBinomial, logGaussianBinomial } from "./gaussian-binomial.js";
export { type Fraction, failureProbability } from "./hypergeometric.js";
