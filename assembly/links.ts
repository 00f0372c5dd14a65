// Links from sources to columns, through the rows that hold a source: one row of a sparse product at a time.
//
// Scratch: | sums by column, zero between sources | values | their columns | picks |, each for `width` and a vector more.
import { Links, triangle } from "./records";
import { sumRows } from "./rows";
import { at, clear, dot, multiplyEach, scaleAndAdd, vectorBytes } from "./simd";
import { keepStrongest } from "./strongest";

/** With more than one pair for this many columns, it is quicker to go through all columns than through the pairs again. */
const SPARSE = 8;

/** The squared residual, as a share of the first, at which a regression is solved. */
const TOLERANCE: f32 = 1e-14;

function spanOf(width: i32): usize {
  return vectorBytes(width) + 16;
}

/** The scratch space of these kernels. */
export function linksBytes(width: i32, most: i32): usize {
  return max<usize>(spanOf(width) * 4, ((most + 6) as usize) * vectorBytes(most));
}

function integerAt(array: usize, index: i32): i32 {
  return load<i32>(at(array, index));
}

function addRow(links: Links, row: i32, weight: f32, sums: usize, fades: bool): void {
  const end = at(links.columns, integerAt(links.ends, row)),
    fade = links.fade;
  for (let cell = at(links.columns, integerAt(links.firsts, row)); cell < end; cell += 4) {
    const sum = at(sums, load<i32>(cell));
    store<f32>(sum, load<f32>(sum) + weight);
    if (fades) weight *= fade;
  }
}

/** Adds up a source's rows. Returns whether they are sparse. */
function addRows(links: Links, source: i32, sums: usize): bool {
  let pairs: i64 = 0;
  for (let entry = integerAt(links.starts, source); entry < integerAt(links.starts, source + 1); entry++) {
    const row = integerAt(links.rows, entry),
      weight = load<f32>(at(links.weights, entry));
    if (links.fade == 1) inline.always(addRow(links, row, weight, sums, false));
    else addRow(links, row, weight, sums, true);
    pairs += integerAt(links.ends, row) - integerAt(links.firsts, row);
  }
  return SPARSE * pairs < links.width;
}

/** Lists the columns whose sum · scale is positive, with that, and clears the sums. Returns how many. */
function takeSparse(links: Links, source: i32, sums: usize, values: usize, columns: usize): i32 {
  const scales = links.scales;
  let count = 0;
  for (let entry = integerAt(links.starts, source); entry < integerAt(links.starts, source + 1); entry++) {
    const row = integerAt(links.rows, entry),
      end = at(links.columns, integerAt(links.ends, row));
    for (let cell = at(links.columns, integerAt(links.firsts, row)); cell < end; cell += 4) {
      const column = load<i32>(cell),
        value = load<f32>(at(sums, column)) * load<f32>(at(scales, column));
      store<f32>(at(sums, column), 0);
      store<f32>(at(values, count), value);
      store<i32>(at(columns, count), column);
      count += i32(value > 0);
    }
  }
  return count;
}

/** How many of some columns, which end in a vector of the highest integer, come before one. */
function placeAmong(columns: usize, count: i32, column: i32): i32 {
  let counts = i32x4.splat(0);
  for (let n = 0; n < count; n += 4)
    counts = i32x4.sub(counts, i32x4.lt_s(v128.load(at(columns, n)), i32x4.splat(column)));
  counts = i32x4.add(counts, i32x4.shuffle(counts, counts, 2, 3, 0, 1));
  return i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1);
}

/** Gives sources from … to − 1 their strongest links, in the order of the columns. */
export function findLinks(job: usize, from: i32, to: i32, scratch: usize): void {
  const links = changetype<Links>(job),
    span = spanOf(links.width);
  const sums = scratch,
    values = sums + span,
    columns = values + span,
    picks = columns + span;
  for (let source = from; source < to; source++) {
    const isSparse = addRows(links, source, sums);
    if (links.skipsSelf) store<f32>(at(sums, source), 0);
    let count = links.width;
    if (isSparse) count = takeSparse(links, source, sums, values, columns);
    else {
      multiplyEach(sums, links.scales, values, vectorBytes(count));
      memory.fill(sums, 0, span);
    }
    count = keepStrongest(values, count, links.most, picks);
    if (isSparse) for (let n = 0; n < count; n++) store<i32>(at(picks, n), integerAt(columns, integerAt(picks, n)));
    v128.store(at(picks, count), i32x4.splat(i32.MAX_VALUE));
    for (let n = 0; n < count; n++) {
      const slot = source * links.most + (isSparse ? placeAmong(picks, count, integerAt(picks, n)) : n);
      store<i32>(at(links.targets, slot), integerAt(picks, n));
      store<f32>(at(links.strengths, slot), load<f32>(at(values, n)));
    }
    store<i32>(at(links.counts, source), count);
  }
}

function systemOf(links: Links, column: i32): usize {
  return at(links.systems, integerAt(links.systemStarts, column));
}

/** Writes the sums of sources from … to − 1 into the system of each column that is regressed on them. */
export function fillSystems(job: usize, from: i32, to: i32, scratch: usize): void {
  const links = changetype<Links>(job),
    span = spanOf(links.width),
    sums = scratch;
  for (let source = from; source < to; source++) {
    const first = integerAt(links.useStarts, source),
      end = integerAt(links.useStarts, source + 1);
    if (first == end) continue;
    const isSparse = addRows(links, source, sums);
    for (let use = first; use < end; use++) {
      const column = integerAt(links.users, use),
        place = load<f32>(at(links.usePlaces, use)) as i32;
      const neighbours = at(links.targets, column * links.most),
        row = at(systemOf(links, column), triangle(place, 0));
      for (let n = 0; n <= place; n++) store<f32>(at(row, n), load<f32>(at(sums, integerAt(neighbours, n))));
      store<f32>(at(links.strengths, column * links.most + place), load<f32>(at(sums, column)));
    }
    if (isSparse) takeSparse(links, source, sums, sums + span, sums + 2 * span);
    else memory.fill(sums, 0, span);
  }
}

/** Replaces the strengths b of columns from … to − 1 by the x of (system + ridge) x = b, by preconditioned conjugate gradient. */
export function solveSystems(job: usize, from: i32, to: i32, scratch: usize): void {
  const links = changetype<Links>(job);
  for (let column = from; column < to; column++) {
    const size = integerAt(links.counts, column),
      bytes = vectorBytes(size),
      strengths = at(links.strengths, column * links.most);
    const solution = scratch,
      residual = solution + bytes,
      direction = residual + bytes,
      product = direction + bytes,
      inverse = product + bytes,
      matrix = inverse + bytes;
    clear(scratch, 5 * bytes);
    for (let a = 0, entry = systemOf(links, column); a < size; a++) {
      const row = matrix + (a as usize) * bytes;
      v128.store(row + bytes - 16, f32x4.splat(0));
      for (let b = 0, mirror = at(matrix, a); b <= a; b++, entry += 4, mirror += bytes) {
        store<f32>(at(row, b), load<f32>(entry));
        store<f32>(mirror, load<f32>(entry));
      }
      const diagonal = load<f32>(at(row, a)) + links.ridge;
      store<f32>(at(row, a), diagonal);
      store<f32>(at(inverse, a), 1 / diagonal);
      store<f32>(at(residual, a), load<f32>(at(strengths, a)));
    }
    multiplyEach(inverse, residual, direction, bytes);
    let progress = dot(residual, direction, bytes);
    for (let left = 2 * size, least = TOLERANCE * progress; left > 0 && progress > least; left--) {
      clear(product, bytes);
      sumRows(matrix, bytes, size, direction, bytes, product);
      const length = progress / dot(direction, product, bytes);
      scaleAndAdd(length, direction, solution, solution, bytes);
      scaleAndAdd(-length, product, residual, residual, bytes);
      multiplyEach(inverse, residual, product, bytes);
      const next = dot(residual, product, bytes);
      scaleAndAdd(next / progress, direction, product, direction, bytes);
      progress = next;
    }
    for (let a = 0; a < size; a++) store<f32>(at(strengths, a), load<f32>(at(solution, a)));
  }
}
