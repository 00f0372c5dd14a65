// Planted studies with batches, groups and times, as records.
import { table } from "pcmf";
import { randomSource } from "./planted.mjs";
import { dot, mean, range } from "./reference.mjs";

export function byId(records, options) {
  return table(records, { row: "id", ...options });
}

/** Two tables with one shared factor and one of each's own, under batch effects of twice their size and a trend with age. */
export function plantBatches(seed, { rows = 120, columns = 40, batches = 4 } = {}) {
  const random = randomSource(`batches ${seed}`);
  const normals = (count) => range(count).map(random.normal);
  const [loadings, effects] = [3, batches + 1].map((count) =>
    range(2).map(() => range(columns).map(() => normals(count))),
  );
  const people = range(rows).map((id) => ({ id, batch: id % batches, age: 20 + random.below(60), scores: normals(3) }));
  const [clean, shifts] = [
    ({ scores }, view, column) => dot(loadings[view][column], scores.with(2 - view, 0)) + random.normal(),
    ({ batch, age }, view, column) =>
      2 * effects[view][column][batch] + (effects[view][column][batches] * (age - 50)) / 20,
  ].map((cellOf) =>
    range(2).map((view) => people.map((person) => range(columns).map((column) => cellOf(person, view, column)))),
  );
  const [a, b] = clean.map((values, view) =>
    values.map((cells, id) => ({
      id,
      ...Object.fromEntries(cells.map((value, n) => [`v${n}`, value + shifts[view][id][n]])),
    })),
  );
  const design = people.map(({ id, batch, age }) => ({ id, batch: `b${batch}`, age }));
  const label = people.map(({ id, scores }) => ({ id, kind: scores[0] > 0 ? "high" : "low" }));
  return { a, b, design, label, clean, scores: people.map(({ scores }) => scores) };
}

/** Visits at uneven times. Each patient has a sex, a level in each column, and a course of its own in the first. */
export function plantVisits(seed, { patients = 60, visits = 6, columns = 4 } = {}) {
  const random = randomSource(`visits ${seed}`);
  return range(patients).flatMap((patient) => {
    const [sex, levels, phase] = [random.pick(["f", "m"]), range(columns).map(random.normal), 7 * random.uniform()];
    let day = 0;
    return range(visits).map((visit) => {
      day += 1 + random.below(20);
      const state = 0.3 * random.normal();
      const cells = levels.map((level, n) => [
        `v${n}`,
        level + state + (n ? 0 : 2 * Math.sin(phase + day / 25)) + 0.15 * random.normal(),
      ]);
      return { id: `p${patient}-${visit}`, patient: `p${patient}`, day, sex, ...Object.fromEntries(cells) };
    });
  });
}

/** The records with a share of their cells missing, but for the `kept` columns. */
export function withGaps(records, share, kept = ["id", "patient", "day"]) {
  const random = randomSource("gaps");
  return records.map((record) =>
    Object.fromEntries(
      Object.entries(record).map(([name, value]) => [
        name,
        kept.includes(name) || random.uniform() >= share ? value : null,
      ]),
    ),
  );
}

/** The RMSE of a fill's gaps of numbers, and the share that its intervals cover. */
export function scoreFill({ rows, columns, values, observed, lower, upper }, whole) {
  const truths = new Map(whole.map((record) => [record.id, record]));
  const gaps = rows.flatMap((id, i) =>
    columns.flatMap((column, j) => {
      const truth = truths.get(id)[column];
      if (observed[i][j] || typeof truth !== "number") return [];
      return { square: (values[i][j] - truth) ** 2, isCovered: lower?.[i][j] <= truth && truth <= upper?.[i][j] };
    }),
  );
  return {
    error: Math.sqrt(mean(gaps.map(({ square }) => square))),
    coverage: mean(gaps.map(({ isCovered }) => Number(isCovered))),
  };
}
