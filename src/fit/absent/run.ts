// A factor that is strong in one table has small, noisy loadings in another. In a row that lacks the first, those set
// the factor from noise. So a table that a row lacks is also regressed on the others, and hidden rows weigh the two.
import { clamp, range } from "../../arrays.js";
import { type Fitted, SIMILARITIES } from "../../model/fitted.js";
import { countsOf, lineOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { similaritiesOf } from "../../model/similarity.js";
import { type Random, shuffled } from "../../random.js";
import { ABSENT } from "../automatic/constants.js";
import { withRegressionScratch } from "../scratch.js";
import type { TableGroup } from "./plan.js";
import { type HiddenErrors, regressTable } from "./regress-table.js";

function hasRow(fitted: Fitted, table: number, row: number): boolean {
  return countsOf(fitted.views[table], fitted)[0][row] > 0;
}

/** A sample of the rows that have two of the tables or more. The tables take turns, so that a rare one has its share of any first part. */
function linkedRows(fitted: Fitted, { set, tables }: TableGroup, random: Random): number[] {
  const linked = shuffled(fitted.sets[set].ids.length, random).filter(
    (row) => tables.filter((table) => hasRow(fitted, table, row)).length > 1,
  );
  const queues = tables.map((table) => linked.filter((row) => hasRow(fitted, table, row)));
  const widest = Math.max(...tables.map((table) => setOn(fitted, fitted.views[table], 1).ids.length));
  const most = clamp(ABSENT.mostCells / widest, ABSENT.mostLandmarks, ABSENT.mostRows);
  const chosen = new Set<number>();
  for (let turn = 0; turn < linked.length; turn++)
    for (const queue of queues) if (turn < queue.length && chosen.size < most) chosen.add(queue[turn]);
  return [...chosen];
}

/** The tables that tend to be missing together with the target. A regression that learned from them would lack them in use. */
function companionsOf(fitted: Fitted, { set, tables }: TableGroup, target: number): number[] {
  const rows = range(fitted.sets[set].ids.length).filter((row) => tables.some((table) => hasRow(fitted, table, row)));
  const [having, lacking] = [true, false].map((has) => rows.filter((row) => hasRow(fitted, target, row) === has));
  if (lacking.length < ABSENT.fewestRows) return [];
  return tables.filter((table) => {
    const shareIn = (own: number[]) => own.filter((row) => hasRow(fitted, table, row)).length / own.length;
    return table !== target && shareIn(lacking) < ABSENT.companionRatio * shareIn(having);
  });
}

interface RegressionOptions {
  /** By view. Empty in a warm start, where each table keeps the factors' share of the `earlier` model. */
  hidden: HiddenErrors[];
  earlier?: Fitted;
  random: Random;
  pause(): Promise<void>;
}

/** Gives each target of a group its regression, and returns their scores by view. */
export async function regressTables(
  fitted: Fitted,
  group: TableGroup,
  { hidden, earlier, random, pause }: RegressionOptions,
): Promise<Map<number, number>> {
  const scores = new Map<number, number>();
  const linked = linkedRows(fitted, group, random);
  if (linked.length < ABSENT.fewestRows) return scores;
  const landmarks = Int32Array.from(linked.slice(0, ABSENT.mostLandmarks));
  fitted.sets[group.set].landmarks = landmarks;
  const linesIn = (tables: number[], row: number) => tables.map((table) => lineOf(fitted, fitted.views[table], 0, row));
  const totals: Float64Array[][] = [];
  for (const row of linked) {
    totals.push(SIMILARITIES.map((by) => similaritiesOf(fitted, linesIn(group.tables, row), by) as Float64Array));
    await pause();
  }
  for (const target of group.targets) {
    const [view, companions] = [fitted.views[target], companionsOf(fitted, group, target)];
    const sources = group.tables.filter((table) => table !== target && !companions.includes(table));
    const hasAny = (tables: number[], row: number) => tables.some((table) => hasRow(fitted, table, row));
    const present = range(linked.length).filter((n) => hasRow(fitted, target, linked[n]) && hasAny(sources, linked[n]));
    if (present.length < ABSENT.fewestRows) continue;
    const designs = SIMILARITIES.map((similarity, at) => {
      // Taking the few other parts off the sum keeps the cost linear in the tables.
      const inSources = (n: number) => {
        const own = similaritiesOf(fitted, linesIn([target, ...companions], linked[n]), similarity);
        return totals[n][at].map((total, landmark) => total - (own?.[landmark] ?? 0));
      };
      return { similarity, gram: range(landmarks.length).map(inSources), examples: present.map(inSources) };
    });
    const rows = present.map((n) => linked[n]);
    // The factors of a hidden row saw its companions, which would flatter them.
    const comparable = new Map([...(hidden[target] ?? [])].filter(([row]) => !hasAny(companions, row)));
    const { regression, score } = withRegressionScratch((workspace) =>
      regressTable(workspace, fitted, view, { sources, rows, designs, hidden: comparable }),
    );
    const inherited = earlier?.views[target].absentRegression?.factorShare;
    view.absentRegression = { ...regression, factorShare: inherited ?? regression.factorShare };
    if (!inherited) scores.set(target, score);
    await pause();
  }
  return scores;
}
