// Ratings with skewed activity, tastes that shape both the values and the pattern, and noise of 0.8.
import alea from "seedrandom/lib/alea.js";

export const SIZES = {
  "1M": [6040, 3706, 1e6],
  "10M": [69878, 10677, 1e7],
  "50M": [200000, 20000, 5e7],
  "100M": [480000, 18000, 1e8],
  "400M": [1e6, 50000, 4e8],
};

/** The strength of the offsets, then of each factor. */
const SPECTRA = {
  low: Float32Array.from({ length: 12 }, (_, k) => (k ? 0.3 / Math.sqrt(k) : 0.4)),
  high: Float32Array.from({ length: 101 }, (_, k) => (k ? 0.2 / k ** 0.35 : 0.4)),
};
const GROUPS = 20;

function randomOf(seed) {
  const uniform = alea(seed);
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

/** A flat table of three factors and noise, with a fifth of its cells missing. */
export function generateTable(rows, columns) {
  const { uniform, normal } = randomOf("table");
  const [scores, loadings] = [rows, columns].map((count) => Float32Array.from({ length: 3 * count }, normal));
  const values = Float32Array.from({ length: rows * columns }, (_, cell) => {
    const [i, j] = [3 * Math.floor(cell / columns), 3 * (cell % columns)];
    const signal = scores[i] * loadings[j] + scores[i + 1] * loadings[j + 1] + scores[i + 2] * loadings[j + 2];
    return uniform() < 0.2 ? Number.NaN : signal + 0.5 * normal();
  });
  return { values, shape: [rows, columns] };
}

function triplets(count) {
  return { rows: new Int32Array(count), columns: new Int32Array(count), values: new Float32Array(count) };
}

function testCount(count) {
  return Math.min(count / 10, 100_000);
}

function part(all, from, to) {
  return Object.fromEntries(Object.entries(all).map(([key, array]) => [key, array.subarray(from, to)]));
}

/** Yields `total` distinct cells, up to `size` at a time and shuffled within those. Each piece overwrites the last. */
function* pieces([rowCount, columnCount], total, size, seed = "ratings", spectrum = "low") {
  const [{ uniform, normal }, strengths] = [randomOf(seed), SPECTRA[spectrum]];
  const rank = strengths.length;
  const vectors = (length) => {
    const centres = Float32Array.from({ length: GROUPS * rank }, normal);
    return Float32Array.from({ length: length * rank }, (_, n) => 0.5 * centres[n % centres.length] + 0.87 * normal());
  };
  const [users, items] = [vectors(rowCount), vectors(columnCount)];
  const activity = Float64Array.from({ length: rowCount }, () => Math.min(Math.exp(normal()), 10));
  const all = triplets(size);
  const lastRow = new Int32Array(columnCount).fill(-1);
  let activityLeft = activity.reduce((sum, value) => sum + value);
  for (let row = 0, cell = 0; row < rowCount; activityLeft -= activity[row++]) {
    const end =
      row === rowCount - 1
        ? total
        : cell + Math.min(Math.ceil(((total - cell) * activity[row]) / activityLeft), Math.floor(0.7 * columnCount));
    while (cell < end) {
      let column = Math.floor(columnCount * uniform() ** 2.5);
      if (uniform() < 0.3) column += (row % GROUPS) - (column % GROUPS);
      if (column >= columnCount || lastRow[column] === row) continue;
      lastRow[column] = row;
      // The first coordinate holds the offsets.
      let value = 3.5 + 0.8 * normal() + strengths[0] * (users[row * rank] + items[column * rank]);
      for (let k = 1; k < rank; k++) value += strengths[k] * users[row * rank + k] * items[column * rank + k];
      const last = cell++ % size;
      const place = Math.floor(uniform() * (last + 1));
      all.rows[last] = all.rows[place];
      all.columns[last] = all.columns[place];
      all.values[last] = all.values[place];
      all.rows[place] = row;
      all.columns[place] = column;
      all.values[place] = value;
      if (last + 1 === size || cell === total) yield part(all, 0, last + 1);
    }
  }
}

/** `train` has `count` distinct cells in random order. `test` has up to 100,000 others. */
export function generate([rowCount, columnCount, count], seed, spectrum) {
  const total = Math.floor(count + testCount(count));
  const [all] = pieces([rowCount, columnCount], total, total, seed, spectrum);
  return { train: part(all, 0, count), test: part(all, count, total), shape: [rowCount, columnCount] };
}

/** The same kind of matrix in pieces of about 200 MB, each with its share of the test cells. */
export function* generateInPieces([rowCount, columnCount, count]) {
  const total = count + testCount(count);
  for (const all of pieces([rowCount, columnCount], total, Math.min(total, 2 ** 24))) {
    const kept = Math.round((all.rows.length * count) / total);
    yield { train: part(all, 0, kept), test: part(all, kept) };
  }
}
