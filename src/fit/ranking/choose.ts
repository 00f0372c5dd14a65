// Hidden pairs choose how an implicit view weighs its factors, its companions and popularity, and how fast old cells fade.
import { deviation, mean, range, sum } from "../../arrays.js";
import { type Cells, countPerColumn, filterCells } from "../../data/cells.js";
import { visitCompanions } from "../../model/companions.js";
import type { Fitted, HeldOutScores, Mix } from "../../model/fitted.js";
import { lineOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { residentOf } from "../../model/resident.js";
import { scoreRow } from "../../model/score.js";
import { trainedSubject } from "../../model/subject.js";
import { HOLD_OUT, RANKING } from "../automatic/constants.js";
import { type Hidden, hiddenCells } from "../check/hold-out.js";
import type { Job } from "../job.js";
import { learnCompanions } from "./companions.js";

/** By candidate mix: the place of one hidden pair in its row's list. */
export type PairOutcome = number[];

const POPULARITY: Mix = { factors: 0, companions: 0, popularity: 1, decay: 0 };

function decaysFor({ times }: Cells): readonly number[] {
  return times ? RANKING.decays : [0];
}

/** The first is popularity alone. */
function mixesFor(cells: Cells): Mix[] {
  const blends = decaysFor(cells).flatMap((decay) =>
    RANKING.factorShares.flatMap((factors) =>
      RANKING.popularities.map((popularity) => ({
        factors,
        companions: 1 - factors,
        popularity: popularity * (1 - factors),
        decay,
      })),
    ),
  );
  return [POPULARITY, ...blends];
}

/** The weights of one row's cells by their times, with a mean of 1. */
function fadesOf({ starts, times }: Cells, row: number, decay: number): Float32Array {
  const own = times?.subarray(starts[row], starts[row + 1]) ?? new Float32Array();
  const later = new Map(Array.from(own.slice().sort(), (time, n) => [time, own.length - 1 - n]));
  const fades = Float32Array.from(own, (time) => (1 - decay) ** (later.get(time) as number));
  const typical = mean(fades);
  return fades.map((fade) => fade / typical);
}

/** `fitted` did not learn from the `hidden` cells of this view. */
export async function pairOutcomes(job: Job, fitted: Fitted, index: number, hidden: Hidden): Promise<PairOutcome[]> {
  const [view, all, isHidden] = [fitted.views[index], job.data.dataset.views[index], new Set(hiddenCells(hidden))];
  const [shown, { ids, means }] = [filterCells(all, (cell) => !isHidden.has(cell)), setOn(fitted, view, 1)];
  const slopes = await learnCompanions(shown, ids.length, job.tracker.pause);
  const shares = Float64Array.from(countPerColumn(shown.columns, ids.length), (count) => count / all.rowIds.length);
  const [mixes, decays, outcomes]: [Mix[], readonly number[], PairOutcome[]] = [mixesFor(all), decaysFor(all), []];
  for (const [row, cells] of hidden) {
    const [resident, subject] = [residentOf(fitted), trainedSubject(fitted, view.placements[0].set, row)];
    const scores = scoreRow(resident.workspace, fitted, view, subject, resident.floats(means), ids.length);
    const line = lineOf(fitted, { ...view, ...shown }, 0, row);
    const byDecay = decays.map((decay) => {
      const shifts = new Float32Array(ids.length);
      visitCompanions(fitted, slopes, { ...line, weights: fadesOf(shown, row, decay) }, (_, column, shift) => {
        shifts[column] += shift;
      });
      return shifts;
    });
    for (const seen of line.neighbours) scores[seen] = Number.NaN;
    for (const cell of cells) {
      const wanted = all.columns[cell];
      outcomes.push(
        mixes.map(({ factors, companions, popularity, decay }) => {
          const shifts = byDecay[decays.indexOf(decay)];
          const scoreAt = (column: number) =>
            factors * scores[column] + companions * shifts[column] + popularity * shares[column];
          const own = scoreAt(wanted);
          let place = 0;
          // Equal scores keep the order of the ids.
          for (let column = 0; column < scores.length && place < RANKING.longestList; column++)
            if (column < wanted ? scoreAt(column) >= own : scoreAt(column) > own) place++;
          return place;
        }),
      );
    }
    await job.tracker.pause();
  }
  return outcomes;
}

function gainAt(place: number, length: number): number {
  return place < length ? 1 / Math.log2(place + 2) : 0;
}

/** The summed gain of each mix, over lists that are longer than the reported ones and so less noisy. */
function gainsOf(outcomes: PairOutcome[]): number[] {
  return outcomes[0].map((_, mix) => sum(outcomes.map((places) => gainAt(places[mix], RANKING.longestList))));
}

/** Half of the pairs are scored with the mix that the other half chose. Mixes near the best are averaged. */
export function chooseMix(cells: Cells, outcomes: PairOutcome[]): { mix: Mix; ranking: HeldOutScores["ranking"] } {
  const halves = range(2).map((half) =>
    gainsOf(outcomes.filter((_, n) => Math.floor((2 * n) / outcomes.length) !== half)),
  );
  const chosen = halves.map((gains) => gains.indexOf(Math.max(...gains)));
  const gainsBy = (mixAt: (n: number) => number) =>
    outcomes.map((places, n) => gainAt(places[mixAt(n)], HOLD_OUT.listLength));
  const [own, popular] = [gainsBy((n) => chosen[Math.floor((2 * n) / outcomes.length)]), gainsBy(() => 0)];
  const [ndcg, popularity] = [mean(own), mean(popular)];
  const error = deviation(own.map((gain, n) => gain - popular[n])) / Math.sqrt(outcomes.length);
  if (ndcg <= popularity + RANKING.leastErrors * error)
    return { mix: POPULARITY, ranking: { ndcg: popularity, popularity } };
  const gains = gainsOf(outcomes);
  const odds = gains.map((gain) =>
    Math.exp((gain - Math.max(...gains)) / (RANKING.doubt * Math.sqrt(outcomes.length))),
  );
  const average = (key: keyof Mix) => sum(mixesFor(cells).map((mix, n) => odds[n] * mix[key])) / sum(odds);
  const mix = {
    factors: average("factors"),
    companions: average("companions"),
    popularity: average("popularity"),
    decay: average("decay"),
  };
  return { mix, ranking: { ndcg, popularity } };
}

/** Gives a view its companions and the weights of its cells, from all of them. */
export async function learnRanking({ data, tracker }: Job, fitted: Fitted, index: number, mix: Mix): Promise<void> {
  const [view, cells] = [fitted.views[index], data.dataset.views[index]];
  view.ranking = { ...mix, slopes: await learnCompanions(cells, cells.columnIds.length, tracker.pause) };
  if (!cells.times || mix.decay === 0) return;
  view.weights = new Float32Array(cells.times.length);
  for (const row of cells.rowIds.keys()) view.weights.set(fadesOf(cells, row, mix.decay), cells.starts[row]);
}
