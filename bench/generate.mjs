// Ratings with skewed activity, tastes that shape both the values and the pattern, and noise of 0.8.
import alea from "seedrandom/lib/alea.js";

export const SIZES = { "1M": [6040, 3706, 1e6], "10M": [69878, 10677, 1e7], "100M": [480000, 18000, 1e8] };

const TRUE_RANK = 12;
const GROUPS = 20;

function triplets(count) {
  return { rows: new Int32Array(count), columns: new Int32Array(count), values: new Float32Array(count) };
}

/** `train` has `count` distinct cells in random order. `test` has up to 100,000 others. */
export function generate([rowCount, columnCount, count], seed = "ratings") {
  const uniform = alea(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform());
  const vectors = (length) => {
    const centres = Float32Array.from({ length: GROUPS * TRUE_RANK }, normal);
    return Float32Array.from(
      { length: length * TRUE_RANK },
      (_, n) => 0.5 * centres[n % centres.length] + 0.87 * normal(),
    );
  };
  const [users, items] = [vectors(rowCount), vectors(columnCount)];
  const strengths = Float32Array.from({ length: TRUE_RANK }, (_, k) => (k ? 0.3 / Math.sqrt(k) : 0.4));
  const activity = Float64Array.from({ length: rowCount }, () => Math.min(Math.exp(normal()), 10));
  const total = count + Math.min(count / 10, 100_000);
  const all = triplets(total);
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
      let value = 3.5 + 0.8 * normal() + strengths[0] * (users[row * TRUE_RANK] + items[column * TRUE_RANK]);
      for (let k = 1; k < TRUE_RANK; k++)
        value += strengths[k] * users[row * TRUE_RANK + k] * items[column * TRUE_RANK + k];
      const place = Math.floor(uniform() * (cell + 1));
      all.rows[cell] = all.rows[place];
      all.columns[cell] = all.columns[place];
      all.values[cell++] = all.values[place];
      all.rows[place] = row;
      all.columns[place] = column;
      all.values[place] = value;
    }
  }
  const part = (from, to) =>
    Object.fromEntries(Object.entries(all).map(([key, array]) => [key, array.subarray(from, to)]));
  return { train: part(0, count), test: part(count, total), shape: [rowCount, columnCount] };
}
