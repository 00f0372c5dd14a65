// The kernels that run outside a fit. They are also built alone, which keeps pcmf/serve small.
export { copyColumns, crossProduct, quadraticForms } from "./dense";
export { directBytes, solveDirect } from "./direct";
export { dotRows } from "./rows";
export { selectTop } from "./select";
export { reorder, sortKeys } from "./sort";
export { sumsBytes } from "./sums";
