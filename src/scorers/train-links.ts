// Each source's strongest links to columns, which assembly/links.ts finds through the rows that hold it.
import { sum } from "../arrays.js";
import { startsOf } from "../data/cells.js";
import { type LinksRecord, putLinks } from "../engine/records.js";
import { Runner } from "../engine/runner.js";
import type { Workspace } from "../engine/workspace.js";
import { LIMITS } from "../limits.js";
import { putSparse, type Sparse } from "../linalg/sparse.js";
import { chunkBounds } from "../solve/memory-executor.js";
import type { Workforce } from "./trainer.js";

/** A link is the sum of its source's weights in the rows that have its column, times that column's scale. */
export interface Linking {
  /** By source: its rows, and its weight in each. */
  holders: Sparse;
  /** Row r has columns[firsts[r]] … columns[ends[r] − 1]. */
  firsts: Int32Array;
  ends: Int32Array;
  columns: Int32Array;
  /** Each cell of a row counts this many times as much as the one before. Default 1. */
  fade?: number;
  scales: ArrayLike<number>;
  /** Whether the sources are the columns, and get no links to themselves. */
  skipsSelf?: boolean;
  /** Links for each source. */
  most: number;
}

/** In multiply-adds. Less than about a tenth of a second is done before another thread is up. */
const WORK = { perPair: 8, perLink: 400, threaded: 1e9 } as const;

/** For records, padding and the scratch space of regressions. */
const SPARE_BYTES = 2 ** 24;

/** Compressed rows, as a `Linking` takes them. */
export function linkingRows({ starts, columns }: Omit<Sparse, "values">): Pick<Linking, "firsts" | "ends" | "columns"> {
  return { firsts: starts, ends: starts.subarray(1), columns };
}

/** The rows at every `step`th place, with the cells that `weightOf` gives more than 0. The others are empty. */
export function sampledRows(
  { starts, columns }: Omit<Sparse, "values">,
  step: number,
  weightOf: (row: number, column: number) => number,
): Sparse {
  let size = 0;
  for (let row = 0; row + 1 < starts.length; row += step) size += starts[row + 1] - starts[row];
  const [kept, values, ends] = [new Int32Array(size), new Float32Array(size), new Int32Array(starts.length)];
  let count = 0;
  for (let row = 0; row + 1 < starts.length; ends[++row] = count)
    for (let cell = starts[row]; row % step === 0 && cell < starts[row + 1]; cell++) {
      kept[count] = columns[cell];
      values[count] = weightOf(row, columns[cell]);
      if (values[count] > 0) count++;
    }
  return { starts: ends, columns: kept.subarray(0, count), values: values.subarray(0, count) };
}

/** By source: the pairs that those before it add up. */
function pairsBefore({ holders, firsts, ends }: Linking): Float64Array {
  const pairs = new Float64Array(holders.starts.length);
  for (let source = 0, total = 0; source + 1 < pairs.length; pairs[++source] = total)
    for (let entry = holders.starts[source]; entry < holders.starts[source + 1]; entry++)
      total += ends[holders.columns[entry]] - firsts[holders.columns[entry]];
  return pairs;
}

/** A linking in a runner's memory, with room for `most` links of each source. */
export class Linker {
  readonly workspace: Workspace;
  readonly #runner: Runner;
  readonly #record: LinksRecord;
  readonly #bounds: number[];
  readonly #sources: number;

  constructor(runner: Runner, linking: Linking, bounds: number[]) {
    const { holders, firsts, ends, columns, fade = 1, scales, skipsSelf, most } = linking;
    const { workspace } = runner;
    const placed = putSparse(workspace, holders);
    this.workspace = workspace;
    this.#runner = runner;
    this.#sources = placed.rows;
    this.#bounds = bounds;
    this.#record = {
      starts: placed.starts,
      rows: placed.columns,
      weights: placed.values,
      firsts: workspace.putIntegers(firsts),
      ends: workspace.putIntegers(ends),
      columns: workspace.putIntegers(columns),
      fade,
      width: scales.length,
      scales: workspace.putFloats(scales),
      skipsSelf: Number(skipsSelf === true),
      most,
      counts: workspace.allocate(4 * placed.rows),
      targets: workspace.allocate(4 * placed.rows * most),
      strengths: workspace.allocate(4 * placed.rows * most),
    };
  }

  run(kernel: "findLinks" | "fillSystems" | "solveSystems", more?: Partial<LinksRecord>): Promise<void> {
    const { workspace } = this;
    const scratchBytes = workspace.kernels.linksBytes(this.#record.width, this.#record.most);
    return this.#runner.run(kernel, putLinks(workspace, { ...this.#record, ...more }), this.#bounds, scratchBytes);
  }

  /** The links as they stand, each source's times its `scaleOf`. */
  read(scaleOf: (source: number) => number = () => 1): Sparse {
    const { workspace } = this;
    const { counts, targets, strengths, most } = this.#record;
    const slots = this.#sources * most;
    const starts = startsOf(workspace.integers(counts, this.#sources));
    const [allColumns, allValues] = [workspace.integers(targets, slots), workspace.floats(strengths, slots)];
    const [columns, values] = [new Int32Array(starts[this.#sources]), new Float32Array(starts[this.#sources])];
    for (let source = 0; source < this.#sources; source++)
      for (
        let link = starts[source], slot = source * most, scale = scaleOf(source);
        link < starts[source + 1];
        link++
      ) {
        columns[link] = allColumns[slot];
        values[link] = scale * allValues[slot++];
      }
    return { starts, columns, values };
  }
}

/** Gives `work` a linker that has found the strongest links, in a memory of its own with `moreBytes` to spare. */
export async function withLinks<T>(
  linking: Linking,
  { pause, threads }: Workforce,
  work: (linker: Linker) => T | Promise<T>,
  moreBytes = 0,
): Promise<T> {
  const { holders, firsts, ends, columns, scales, most } = linking;
  const sources = holders.starts.length - 1;
  const pairs = pairsBefore(linking);
  const cost = { perCell: WORK.perPair, perEntity: WORK.perLink * most };
  const pays = cost.perCell * pairs[sources] + cost.perEntity * sources >= WORK.threaded;
  const given = sum([holders.columns, holders.values, firsts, ends, columns, scales].map(({ length }) => length));
  const bytes = 4 * given + 8 * sources * (most + 1) + 16 * scales.length * threads + moreBytes;
  const memoryLimit = Math.min(2 ** Math.ceil(Math.log2(bytes + SPARE_BYTES)), LIMITS.memory);
  const runner = new Runner({ threads: pays ? threads : 1, memoryLimit, pause });
  try {
    const linker = new Linker(runner, linking, chunkBounds([pairs], cost));
    await linker.run("findLinks");
    return await work(linker);
  } finally {
    await runner.close();
  }
}

/** Each source's links are multiplied by its `scaleOf`. */
export function strongestLinks(
  linking: Linking,
  scaleOf: (source: number) => number,
  workforce: Workforce,
): Promise<Sparse> {
  return withLinks(linking, workforce, (linker) => linker.read(scaleOf));
}
