// The kernels import their memory and keep no state: no allocator, no globals, no data.
export {
  addScaled,
  copyColumns,
  crossProduct,
  multiply,
  quadraticForms,
  scaleRows,
  transformCovariance,
} from "./dense";
export { directBytes, solveDirect } from "./direct";
export { gradientBytes, solveByGradient } from "./gradient";
export { sumMoments, sumSquares } from "./moments";
export { measureErrors, projectPattern, projectResiduals } from "./residuals";
export { dotRows } from "./rows";
export { selectTop } from "./select";
export { multiplyEach } from "./simd";
export { sumsBytes } from "./sums";
export { countColumns, transposeCells } from "./transpose";
