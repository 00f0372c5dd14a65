// The TypeScript twin of assembly/records.ts, which explains each field.
import { padded, range } from "../arrays.js";
import type { RangeKernel } from "./kernels.js";
import type { Workspace } from "./workspace.js";

const INTEGER = 0;
const FLOAT = 1;

export const TERM_FIELDS = {
  starts: INTEGER,
  neighbours: INTEGER,
  values: INTEGER,
  cellWeights: INTEGER,
  weight: FLOAT,
  ownWeights: INTEGER,
  neighbourWeights: INTEGER,
  means: INTEGER,
  stride: INTEGER,
  rank: INTEGER,
  distant: INTEGER,
  typicalSquares: INTEGER,
  neighbourOffset: INTEGER,
  variances: INTEGER,
  covariances: INTEGER,
  covarianceStride: INTEGER,
  correlations: INTEGER,
  coordinates: INTEGER,
  size: INTEGER,
  background: INTEGER,
  errors: INTEGER,
  scaleDerivatives: INTEGER,
  sums: INTEGER,
};

export const STEP_FIELDS = {
  terms: INTEGER,
  termCount: INTEGER,
  size: INTEGER,
  stride: INTEGER,
  means: INTEGER,
  variances: INTEGER,
  covariances: INTEGER,
  covarianceStride: INTEGER,
  ridge: INTEGER,
  priorMeans: INTEGER,
  firstColumns: INTEGER,
  rowBases: INTEGER,
  entries: INTEGER,
  gradientSteps: INTEGER,
  tolerance: FLOAT,
  relaxation: FLOAT,
  span: INTEGER,
  operand: INTEGER,
  operandStride: INTEGER,
  product: INTEGER,
};

export const LINKS_FIELDS = {
  starts: INTEGER,
  rows: INTEGER,
  weights: INTEGER,
  firsts: INTEGER,
  ends: INTEGER,
  columns: INTEGER,
  fade: FLOAT,
  width: INTEGER,
  scales: INTEGER,
  skipsSelf: INTEGER,
  most: INTEGER,
  counts: INTEGER,
  targets: INTEGER,
  strengths: INTEGER,
  systems: INTEGER,
  systemStarts: INTEGER,
  ridge: FLOAT,
  useStarts: INTEGER,
  users: INTEGER,
  usePlaces: INTEGER,
};

type RegressionField = "systems" | "systemStarts" | "ridge" | "useStarts" | "users" | "usePlaces";
export type LinksRecord = Omit<typeof LINKS_FIELDS, RegressionField> & Partial<typeof LINKS_FIELDS>;

/** A ridge that holds its coordinate at zero. */
export const RIDGE_OFF = 1e30;

export interface Term extends Omit<Partial<typeof TERM_FIELDS>, "coordinates" | "size" | "sums"> {
  rank: number;
  stride: number;
  neighbourOffset: number;
  /** The own coordinates of the view's factors, then of the own offset if there is one. */
  coordinates: readonly number[];
}

export interface Step extends Omit<Partial<typeof STEP_FIELDS>, "terms" | "ridge" | "stride"> {
  size: number;
  terms: Term[];
  ridge: ArrayLike<number>;
}

/** Returns a function that writes one record, from the fields of its parts. Later parts win, and absent fields are 0. */
function recordWriter(
  fields: Record<string, number>,
): (workspace: Workspace, address: number, ...parts: object[]) => void {
  const words = new Map(Object.keys(fields).map((name, word) => [name, word]));
  const types = Object.values(fields);
  return (workspace, address, ...parts) => {
    const [integers, floats] = [workspace.integers(address, words.size), workspace.floats(address, words.size)];
    for (const part of parts as Record<string, unknown>[]) {
      for (const name in part) {
        const [word, value] = [words.get(name), part[name]];
        if (word !== undefined && typeof value === "number") (types[word] === FLOAT ? floats : integers)[word] = value;
      }
    }
  };
}

const [TERM_BYTES, STEP_BYTES] = [TERM_FIELDS, STEP_FIELDS].map((fields) => 4 * Object.values(fields).length);
const [writeTermRecord, writeStepRecord] = [TERM_FIELDS, STEP_FIELDS].map(recordWriter);

export function putLinks(workspace: Workspace, links: LinksRecord): number {
  const address = workspace.allocate(4 * Object.keys(LINKS_FIELDS).length);
  recordWriter(LINKS_FIELDS)(workspace, address, links);
  return address;
}

/** Each row of the system starts at the first coordinate that it meets in some term. An inverse needs all. */
function profile({ size, terms, variances }: Step): { firstColumns: number[]; rowBases: number[]; entries: number } {
  const firstColumns = variances ? new Array<number>(size).fill(0) : range(size);
  for (const { coordinates } of terms) {
    const first = Math.min(...coordinates);
    for (const coordinate of coordinates) firstColumns[coordinate] = Math.min(firstColumns[coordinate], first);
  }
  let entries = 0;
  const rowBases = firstColumns.map((first, row) => {
    const base = entries - first;
    entries += row - first + 1;
    return base;
  });
  return { firstColumns, rowBases, entries };
}

/** Writes a half-step into memory. Returns its address and the scratch space that one thread needs for `kernel`. */
export function writeStep(
  workspace: Workspace,
  step: Step,
  kernel: RangeKernel,
): { job: number; scratchBytes: number } {
  const { kernels } = workspace;
  const { firstColumns, rowBases, entries } = profile(step);
  const stride = 4 * padded(step.size);
  const span = Math.max(stride, ...step.terms.map((term) => term.stride));
  const direct = kernel === "solveDirect";
  let scratchBytes = direct
    ? kernels.directBytes(step.size, entries, Boolean(step.variances))
    : kernels.gradientBytes(span);
  const terms = workspace.allocate(TERM_BYTES * step.terms.length);
  step.terms.forEach((term, index) => {
    const own = {
      coordinates: workspace.putIntegers(term.coordinates),
      size: term.coordinates.length,
      sums: scratchBytes,
    };
    writeTermRecord(workspace, terms + index * TERM_BYTES, term, own);
    if (direct) scratchBytes += kernels.sumsBytes(term.rank, Math.max(term.covarianceStride ?? 0, term.stride));
  });
  const ridge = new Float32Array(padded(step.size)).fill(RIDGE_OFF);
  ridge.set(step.ridge);
  const addresses = {
    terms,
    ridge: workspace.putFloats(ridge),
    firstColumns: workspace.putIntegers(firstColumns),
    rowBases: workspace.putIntegers(rowBases),
  };
  const job = workspace.allocate(STEP_BYTES);
  writeStepRecord(workspace, job, { relaxation: 1 }, step, addresses, {
    termCount: step.terms.length,
    stride,
    span,
    entries,
  });
  return { job, scratchBytes };
}
