// Simulated studies with gaps, the regression that each is meant for, and Rubin's rules.
import { readFileSync } from "node:fs";
import { fit, table } from "pcmf";
import { deviation, dot, invert, mean, range, sum } from "./reference.mjs";

const ROWS = 300;

export const logistic = (logit) => 1 / (1 + Math.exp(-logit));

/** Removes about a third of a column, or with a lower `logit` less, and more where another column is high. */
export function hide(rows, column, by, random, logit = -0.7) {
  const drivers = rows.map(typeof by === "function" ? by : (row) => row[by]);
  const [centre, spread] = [mean(drivers), deviation(drivers)];
  return rows.map((row, n) =>
    random.uniform() < logistic(logit + (drivers[n] - centre) / spread) ? { ...row, [column]: null } : row,
  );
}

const simulate = (row) => range(ROWS).map(row);

function treated(random) {
  return simulate(() => {
    const [t, x] = [Number(random.uniform() < 0.5), random.normal()];
    return { y: 0.5 * x + 0.5 * t + 0.7 * x * t + random.normal(), x, t };
  });
}

function curved(random) {
  return simulate(() => {
    const [x, z] = [random.normal(), random.normal()];
    return { y: 0.5 * x + 0.5 * x * x + 0.5 * z + random.normal(), x, z };
  });
}

/** The cars of 1970 to 1982 that have every value (Donoho and Ramos, as packaged by vega-datasets). */
const CARS = JSON.parse(readFileSync(new URL("../../node_modules/vega-datasets/data/cars.json", import.meta.url)))
  .filter((car) => !Object.values(car).includes(null))
  .map((car) => ({
    mpg: car.Miles_per_Gallon,
    weight: car.Weight_in_lbs,
    year: Number(car.Year.slice(0, 4)),
    origin: car.Origin,
    power: car.Horsepower,
    displacement: car.Displacement,
    cylinders: car.Cylinders,
    acceleration: car.Acceleration,
  }));

/** One record for each value of a column. */
function byUnit(rows, column, summarise) {
  return [...new Set(rows.map((row) => row[column]))].map((unit) =>
    summarise(rows.filter((row) => row[column] === unit)),
  );
}

const product = { truth: 0.7, model: ({ y, x, t }) => [y, x * t, x, t] };
const square = { truth: 0.5, model: ({ y, x, z }) => [y, x * x, x, z] };
const carModel = ({ mpg, weight, year, origin }) => [mpg, weight / 1000, year - 1976, Number(origin === "USA")];

/** `model` gives a row's outcome, then the predictor whose effect is the `truth`, then the others. With a `design`, its rows are the `units`. */
export const ANALYSES = {
  "one level of three": {
    truth: 1,
    model: ({ y, arm, x }) => [y, Number(arm === "b"), Number(arm === "c"), x],
    study(random) {
      const rows = simulate(() => {
        const [arm, x] = [random.pick(["a", "b", "c"]), random.normal()];
        return { y: { a: 0, b: 1, c: -0.5 }[arm] + 0.5 * x + random.normal(), arm, x };
      });
      return hide(rows, "arm", "y", random);
    },
  },
  "a product, with gaps in the outcome": { ...product, study: (random) => hide(treated(random), "y", "x", random) },
  "a product, with gaps in the covariate": { ...product, study: (random) => hide(treated(random), "x", "y", random) },
  "a slope among 130 columns": {
    truth: 0.5,
    model: ({ y, x, z }) => [y, x, z],
    study(random) {
      const loadings = range(127).map(() => range(4).map(random.normal));
      const rows = simulate(() => {
        const [x, scores] = [random.normal(), range(4).map(random.normal)];
        const z = 0.5 * x + Math.sqrt(0.75) * random.normal();
        const others = loadings.map((loading, n) => [`v${n}`, 0.5 * dot(loading, scores) + random.normal()]);
        return { y: 0.5 * x + 0.5 * z + random.normal(), x, z, ...Object.fromEntries(others) };
      });
      return hide(rows, "x", "y", random);
    },
  },
  "a logistic regression": {
    truth: 0.8,
    isLogistic: true,
    model: ({ y, x, z }) => [y, x, z],
    study(random) {
      const rows = simulate(() => {
        const z = random.normal();
        const x = 0.5 * z + random.normal();
        return { y: Number(random.uniform() < logistic(0.8 * x - 0.5 * z - 0.5)), x, z };
      });
      return hide(rows, "x", ({ y, z }) => 2 * y + z, random);
    },
  },
  "a skewed predictor": {
    truth: 0.5,
    model: ({ y, x, z }) => [y, x, z],
    study(random) {
      const rows = simulate(() => {
        const z = random.normal();
        const x = Math.exp(0.3 * z + 0.7 * random.normal());
        return { y: 0.5 * x + 0.5 * z + random.normal(), x, z };
      });
      return hide(rows, "x", "y", random);
    },
  },
  "a square, with gaps in the outcome": { ...square, study: (random) => hide(curved(random), "y", "x", random) },
  "a square, with gaps in the predictor": { ...square, study: (random) => hide(curved(random), "x", "y", random) },
  "a clustered trial": {
    truth: 0.6,
    design: { group: "clinic" },
    units: (rows) => byUnit(rows, "clinic", (some) => ({ ...some[0], y: mean(some.map(({ y }) => y)) })),
    model: ({ y, arm }) => [y, arm],
    study(random) {
      const rows = range(40).flatMap((clinic) => {
        const [arm, own] = [clinic % 2, 0.6 * random.normal()];
        return range(8).map(() => {
          const x = random.normal();
          return { clinic: `c${clinic}`, y: 0.6 * arm + own + 0.5 * x + random.normal(), arm, x };
        });
      });
      return hide(rows, "y", ({ x, arm }) => x + arm, random);
    },
  },
  "a growth curve": {
    truth: 0.3,
    design: { group: "child", time: "age" },
    units: (rows) =>
      byUnit(rows, "child", (some) => ({ ...some[0], growth: regress(some.map(({ y, age }) => [y, age])).slope })),
    model: ({ growth, arm }) => [growth, arm],
    /** A child is likelier to drop out after a high value. */
    study: (random) =>
      range(80).flatMap((child) => {
        const [arm, level] = [child % 2, random.normal()];
        const growth = 0.5 + 0.3 * arm + 0.1 * level + 0.3 * random.normal();
        let isGone = false;
        return range(5).map((visit) => {
          const age = visit + 0.5 * random.uniform();
          const y = level + growth * age + 0.6 * random.normal();
          const row = { child: `c${child}`, age, y: isGone ? null : y, arm };
          isGone ||= random.uniform() < logistic(-2.3 + 0.5 * y);
          return row;
        });
      }),
  },
  "real cars, with gaps in four columns": {
    truth: regress(CARS.map(carModel)).slope,
    model: carModel,
    study(random) {
      let rows = simulate(() => random.pick(CARS));
      for (const [column, by] of Object.entries({
        weight: "acceleration",
        mpg: "year",
        power: "year",
        origin: "cylinders",
      }))
        rows = hide(rows, column, by, random, -1);
      return rows;
    },
  },
};

/** The first predictor's slope and its variance. That of least squares is White's, since a real table's noise is uneven. */
export function regress(lines, isLogistic = false) {
  const inputs = lines.map(([, ...predictors]) => [...predictors, 1]);
  const places = range(inputs[0].length);
  const gramOf = (weights) =>
    places.map((a) => places.map((b) => sum(inputs.map((input, n) => weights[n] * input[a] * input[b]))));
  const meanOf = isLogistic ? logistic : (value) => value;
  let [slopes, inverse] = [places.map(() => 0)];
  const errorsNow = () => inputs.map((input, n) => lines[n][0] - meanOf(dot(input, slopes)));
  for (const _ of range(isLogistic ? 6 : 1)) {
    const means = inputs.map((input) => meanOf(dot(input, slopes)));
    inverse = invert(gramOf(means.map((chance) => (isLogistic ? chance * (1 - chance) : 1))));
    const errors = errorsNow();
    const gradient = places.map((k) => sum(inputs.map((input, n) => errors[n] * input[k])));
    slopes = slopes.map((slope, k) => slope + dot(inverse[k], gradient));
  }
  const degrees = lines.length - places.length;
  const influences = errorsNow().map((error, n) => error * dot(inverse[0], inputs[n]));
  return {
    slope: slopes[0],
    variance: isLogistic ? inverse[0][0] : (dot(influences, influences) * lines.length) / degrees,
    degrees,
  };
}

/** The pooled slope, and half the width of its 95% interval with Barnard and Rubin's degrees of freedom. */
export function pool(tables, { model, isLogistic, units = (rows) => rows }) {
  const fits = tables.map((rows) => regress(units(rows).map(model), isLogistic));
  const slopes = fits.map(({ slope }) => slope);
  const between = (1 + 1 / fits.length) * deviation(slopes) ** 2;
  const total = mean(fits.map(({ variance }) => variance)) + between;
  const [lost, complete] = [between / total, fits[0].degrees];
  const degrees = 1 / (lost ** 2 / (fits.length - 1) + (complete + 3) / ((complete + 1) * complete * (1 - lost)));
  // The first terms of the Cornish–Fisher series for Student's t.
  const critical = 1.96 + 2.372 / degrees + 2.823 / degrees ** 2;
  return { slope: mean(slopes), halfWidth: critical * Math.sqrt(total) };
}

export function summarisePooled(pooled, truth) {
  return {
    bias: mean(pooled.map(({ slope }) => slope)) / truth - 1,
    coverage: mean(pooled.map(({ slope, halfWidth }) => Number(Math.abs(slope - truth) < halfWidth))),
    halfWidth: mean(pooled.map(({ halfWidth }) => halfWidth)),
  };
}

export function recordsOf({ columns, values }) {
  return values.map((cells) => Object.fromEntries(columns.map((column, n) => [column, cells[n]])));
}

export function fitRecords(rows, { seed, blanks, ignoreRules, ...options } = {}) {
  return fit(
    {
      t: table(
        rows.map((row, id) => ({ id, ...row })),
        { row: "id", ...options },
      ),
    },
    { threads: 1, seed, blanks, ignoreRules },
  );
}

export function drawRecords(model, count, options) {
  return range(count).map((n) => recordsOf(model.fill("t", { draw: n + 1, ...options })));
}

/** Draws of one study, with the columns of its design. */
export async function drawStudy({ design }, rows, seed, count) {
  const tables = drawRecords(await fitRecords(rows, { seed, ...design }), count);
  return tables.map((drawn) => drawn.map((row, n) => ({ ...rows[n], ...row })));
}
