import { clamp, mean, range } from "../../arrays.js";
import { countOccupied } from "../../data/cells.js";
import { withRegressionScratch } from "../../fit/scratch.js";
import { hidesWholeRows } from "../../fit/validation/hide.js";
import { missingTogether } from "../../fit/validation/together.js";
import type { Fitted, FittedSet, FittedView } from "../../model/fitted.js";
import { countsOf, lineOf } from "../../model/lines.js";
import { remembered, setOn } from "../../model/lookup.js";
import { observationOf } from "../../observe/kinds.js";
import { createRandom, shuffled } from "../../random.js";
import type { Trainer, Training } from "../trainer.js";
import { hasRow, type OtherTables } from "./predict.js";
import { SIMILARITIES, similaritiesOf } from "./similarity.js";
import { type Regression, regressTable } from "./train-regression.js";

/** With up to this many rows it is exact kernel ridge regression, and beyond them Nyström's approximation. */
const MOST_LANDMARKS = 256;

/** More rows, or cells of the widest table, add time and little else. */
const MOST_ROWS = 3000;
const MOST_CELLS = 2e6;

/** Fewer leave nothing to choose a ridge by. */
const FEWEST_ROWS = 5;

/** Tables are compared as dense rows, so sparser or wider ones take no part. */
const LEAST_DENSITY = 0.1;
const MOST_COLUMNS = 50_000;

/** Its share beside the factors before validation, if the sources are whole. On real studies 0.5 to 0.8 all beat a few rows' estimate. */
const PRIOR_SHARE = 2 / 3;

function densityOf(fitted: Fitted, view: FittedView): number {
  const [rows, columns] = countsOf(view, fitted).map(countOccupied);
  return view.columns.length / (rows * columns);
}

/** The tables of a set, a sample of the rows that have two or more, and those rows' similarities in all, by measure. */
const groupOf = remembered((set: FittedSet, fitted) => {
  const tables = fitted.views.filter(
    (table) =>
      setOn(fitted, table, 0) === set &&
      observationOf(table).hasVariables &&
      setOn(fitted, table, 1).ids.length <= MOST_COLUMNS &&
      countOccupied(countsOf(table, fitted)[0]) >= FEWEST_ROWS &&
      densityOf(fitted, table) >= LEAST_DENSITY,
  );
  const linked = shuffled(set.ids.length, createRandom(fitted.settings.seed, "landmarks")).filter(
    (row) => tables.filter((table) => hasRow(fitted, table, row)).length > 1,
  );
  // The tables take turns, so that a rare one has its share of the landmarks.
  const queues = tables.map((table) => linked.filter((row) => hasRow(fitted, table, row)));
  const widest = Math.max(...tables.map((table) => setOn(fitted, table, 1).ids.length));
  const most = clamp(MOST_CELLS / widest, MOST_LANDMARKS, MOST_ROWS);
  const chosen = new Set<number>();
  for (let turn = 0; turn < linked.length; turn++)
    for (const queue of queues) if (turn < queue.length && chosen.size < most) chosen.add(queue[turn]);
  const rows = [...chosen];
  return { tables, rows, landmarks: Int32Array.from(rows.slice(0, MOST_LANDMARKS)), totals: [] as Float64Array[][] };
});

async function regress(training: Training): Promise<(Regression & { state: OtherTables; prior: number }) | undefined> {
  const { fitted, view, setup } = training;
  const { tables, rows, landmarks, totals } = groupOf(setOn(fitted, view, 0), fitted);
  // A regression that learned from the tables that go missing with this one would lack them in use.
  const unused = [view, ...missingTogether(view, tables)];
  const sources = tables.filter((table) => !unused.includes(table));
  const examples = range(rows.length).filter(
    (n) => hasRow(fitted, view, rows[n]) && sources.some((source) => hasRow(fitted, source, rows[n])),
  );
  if (!tables.includes(view) || examples.length < FEWEST_ROWS) return undefined;
  const similaritiesIn = (some: FittedView[], row: number) => {
    const lines = some.map((table) => lineOf(fitted, table, 0, row));
    return SIMILARITIES.map((similarity) => similaritiesOf(fitted, landmarks, lines, similarity));
  };
  // Taking the few unused tables off the sum keeps the cost linear in the tables.
  const inSources: Float64Array[][] = [];
  for (const [n, row] of rows.entries()) {
    totals[n] ??= similaritiesIn(tables, row);
    inSources.push(similaritiesIn(unused, row).map((part, at) => part.map((entry, k) => totals[n][at][k] - entry)));
    await setup.pause();
  }
  const designs = SIMILARITIES.map((similarity, at) => ({
    similarity,
    gram: range(landmarks.length).map((n) => inSources[n][at].slice()),
    examples: examples.map((n) => inSources[n][at]),
  }));
  const exampleRows = examples.map((n) => rows[n]);
  const regression = withRegressionScratch((workspace) => regressTable(workspace, training, exampleRows, designs));
  const { similarity, coefficients, deviations, inNewLevels } = regression;
  // It takes a gap in its sources for a mean, where the factors know it for a gap.
  const share = PRIOR_SHARE * mean(sources.map((source) => densityOf(fitted, source)));
  const state = {
    sources: sources.map(({ name }) => name),
    similarity,
    landmarks,
    coefficients,
    deviations,
    inNewLevels,
  };
  return { ...regression, state, prior: share / (1 - share) };
}

const regressions = new WeakMap<FittedView, ReturnType<typeof regress>>();

function regressionOf(training: Training): ReturnType<typeof regress> {
  const regression = regressions.get(training.view) ?? regress(training);
  regressions.set(training.view, regression);
  return regression;
}

export const otherTablesTrainer: Trainer<OtherTables> = {
  async candidates(training) {
    const { fitted, view, setup } = training;
    const { dataset } = setup.data;
    const isWanted =
      observationOf(view).hasVariables && hidesWholeRows(dataset, dataset.views[fitted.views.indexOf(view)]);
    const regression = isWanted && (await regressionOf(training));
    if (!regression) return [];
    return [{ config: {}, isLinked: true, situations: ["absent"], prior: regression.prior, leftOut: regression }];
  },

  train: async (training) => (await regressionOf(training))?.state,
};
