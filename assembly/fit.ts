// The kernels that only a fit needs. Like those of serve.ts, they import their
// memory and keep no state: no allocator, no globals, no data.

export { solveDefinite } from "./definite";
export { addScaled, multiply, scaleRows, transformCovariance } from "./dense";
export { gradientBytes, solveByGradient } from "./gradient";
export { orthogonaliseRows } from "./jacobi";
export { sumMoments, sumSquares } from "./moments";
export { measureErrors, projectPattern, projectResiduals } from "./residuals";
export { countRows, dealCells, reorder, sortKeys } from "./sort";
export { countColumns, transposeCells } from "./transpose";
