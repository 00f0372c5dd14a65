// The kernels that only a fit needs. Like those of serve.ts, they import their
// memory and keep no state: no allocator, no globals, no data.

export { solveDefinite } from "./definite";
export { addScaled, multiply, scaleRows, transformCovariance } from "./dense";
export { gradientBytes, solveByGradient } from "./gradient";
export { orthogonaliseRows } from "./jacobi";
export { fillSystems, findLinks, linksBytes, solveSystems } from "./links";
export { sumMoments, sumSquares } from "./moments";
export { measureErrors, projectPattern, projectResiduals } from "./residuals";
export { expandSoftmax, softmaxBytes } from "./softmax";
export { countRows, dealCells, reorder, sortKeys } from "./sort";
export { keepStrongest } from "./strongest";
export { countColumns, transposeCells } from "./transpose";
