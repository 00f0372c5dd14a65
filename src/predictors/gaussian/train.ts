import { evenlySpaced, sum } from "../../arrays.js";
import type { Pause } from "../../engine/pause.js";
import { allows } from "../../fit/stacking/select.js";
import { seriesOf } from "../../model/design.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { isPlainTable, remembered, setOn } from "../../model/lookup.js";
import { smootherOf } from "../nearby/train-smoother.js";
import type { Candidate, Trainer, Training } from "../trainer.js";
import { picked } from "./columns.js";
import { learnNormal, NORMAL, type Normal, sizeNormal, standardNormal } from "./normal.js";
import type { Gaussian, GaussianConfig } from "./predict.js";
import { CLASSES, learnClassMeans } from "./train-classes.js";
import { chooseColumns, examplesOf, variablesIn } from "./train-columns.js";

/** Each starts from the one before. */
const SHRINKAGES = [1, 0.25, 0.01];

/** Among more tables, a Gaussian for each would take most of the time. */
const MOST_TABLES = 16;

/** Overwrites the normal. `rows` have its columns. */
async function learn(normal: Normal, rows: Float64Array[], pause: Pause): Promise<void> {
  const cellsOf = (row: Float64Array) => row.reduce((count, number) => count + Number(!Number.isNaN(number)), 0);
  const used = rows.filter((row) => cellsOf(row) > 0);
  const { sampled, stepWork } = sizeNormal(normal.means.length, used.map(cellsOf));
  for (const _ of learnNormal(normal, evenlySpaced(used, sampled), stepWork)) await pause();
}

/** What has been learned from a model's cells. Linked tables ask for the same, unless it goes by one view's rows nearby. */
const learned = remembered<Fitted | FittedView, Gaussian[]>(() => []);

function isAlike(first: GaussianConfig, second: GaussianConfig): boolean {
  return String(first.tables) === String(second.tables) && first.categories === second.categories;
}

function candidatesFor(training: Training, tables: FittedView[]): Candidate<GaussianConfig>[] {
  const { fitted, view, setup } = training;
  const isLinked = tables.length > 1;
  const mayUseNearby = seriesOf(setOn(fitted, view, 0)) !== undefined && allows(setup.settings, "nearby");
  const designs = (["columns", "omitted", "classes"] as const).flatMap((categories) => {
    const design = { tables: tables.map(({ name }) => name), categories };
    if (categories === "classes") return isLinked || view.effects ? [] : [design];
    return mayUseNearby ? [design, { ...design, usesNearby: true }] : [design];
  });
  return designs.flatMap((design: Omit<GaussianConfig, "shrinkage">) => {
    const chosen = chooseColumns(training, design);
    if (!chosen || (chosen.levels?.length ?? 0) * chosen.columns.length ** 2 > CLASSES.mostRowWork) return [];
    return (chosen.levels ? [CLASSES.shrinkage] : SHRINKAGES).map((shrinkage) => ({
      config: { ...design, shrinkage },
      design: JSON.stringify(design),
      isLinked,
      situations: design.usesNearby ? ["present", "absent", "empty"] : isLinked ? ["present", "absent"] : ["present"],
    }));
  });
}

export const gaussianTrainer: Trainer<Gaussian, GaussianConfig> = {
  candidates(training) {
    const { fitted, view } = training;
    const tables = fitted.views.filter(
      (table) => isPlainTable(table) && table.placements[0].set === view.placements[0].set,
    );
    if (!tables.includes(view) || tables.length > MOST_TABLES) return [];
    const varies = sum(variablesIn(fitted, [view]).map(({ columns }) => columns.length)) > 0;
    return [
      ...candidatesFor(training, [view]),
      ...(varies && tables.length > 1 ? candidatesFor(training, tables) : []),
    ];
  },

  async train(training, { tables, categories, shrinkage, usesNearby }, earlier) {
    const { fitted, view, setup } = training;
    const config = { tables, categories, shrinkage, ...(usesNearby && { usesNearby }) };
    const states = learned(usesNearby ? view : fitted, fitted);
    const alike = states.filter((other) => isAlike(other, config));
    const known = alike.find((other) => other.shrinkage === shrinkage);
    const chosen = !known && chooseColumns(training, config);
    if (!chosen) return known;
    const { columns, levels } = chosen;
    const last = alike.at(-1) ?? (earlier?.members.gaussian as Gaussian | undefined);
    const start = last && String(last.columns) === String(columns) ? last : standardNormal(columns.length, shrinkage);
    const state: Gaussian = { ...config, columns, means: start.means.slice(), precision: start.precision.slice() };
    const count = levels ? Math.ceil(CLASSES.mostCells / (levels.length + columns.length)) : NORMAL.mostRows;
    if (usesNearby) state.smoother = await smootherOf(training, false);
    const examples = examplesOf(state, training, count);
    const classed = levels && learnClassMeans(examples, levels, columns);
    if (classed) state.classes = { levels, centres: classed.centres };
    await learn(state, classed?.residuals ?? examples.map((row) => picked(row, columns)), setup.pause);
    states.push(state);
    return state;
  },
};
