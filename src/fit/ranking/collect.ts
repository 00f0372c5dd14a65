// Trains a view's scorers in each trial, and has them answer its questions.
import type { Pause } from "../../engine/pause.js";
import type { Ranker, RowSituation } from "../../model/fitted.js";
import { emptyLine } from "../../model/lines.js";
import { isDescribed } from "../../model/ranker.js";
import { unseenSubject } from "../../model/subject.js";
import { observationOf } from "../../observe/kinds.js";
import type { Random } from "../../random.js";
import type { Training } from "../../scorers/trainer.js";
import { SCORER_TRAINERS, servesNew } from "../../scorers/trainers.js";
import type { Gauge } from "../gauge.js";
import { basketQuestions, holdOutColumns, newColumnQuestions, type Rehearsal, withoutDislikes } from "./rehearsal.js";
import { type Question, type Shortlist, Shortlister, TermTable, unseen, type Way } from "./shortlists.js";

const QUESTIONS_PER_PAUSE = 8;

/** The shortlists of all trials. Each has some hidden column that it could have had. */
export class Answers {
  readonly table = new TermTable();
  readonly lists: Record<RowSituation, Shortlist[]> = { history: [], repeat: [], basket: [], linked: [], unknown: [] };
  readonly ofNewColumns: Shortlist[] = [];

  constructor(readonly pause: Pause) {}

  /** Gives `take` each question's shortlists, one for each of the `ways`. */
  async ask(lister: Shortlister, questions: Iterable<Question>, ways: Way[], take: (lists: Shortlist[]) => void) {
    let count = 0;
    for (const question of questions) {
      take(lister.shortlists(question, ways));
      if (++count % QUESTIONS_PER_PAUSE === 0) await this.pause();
    }
  }

  add(situation: RowSituation, list?: Shortlist): void {
    if (list?.wanted) this.lists[situation].push(list);
  }
}

/** The states of those `kinds` of scorer that have something to learn from. */
export async function trainScorers(
  training: Training,
  kinds: string[],
  trial: Ranker["scorers"] = {},
): Promise<Ranker["scorers"]> {
  const scorers: Ranker["scorers"] = {};
  for (const kind of kinds) {
    const state = await SCORER_TRAINERS[kind].train(training, trial[kind]);
    if (state) scorers[kind] = state;
    await training.pause();
  }
  return scorers;
}

/** A row of which nothing is known has one shortlist, whatever it went on to have. */
function askAsUnknown(answers: Answers, lister: Shortlister, questions: Question[]): void {
  const { fitted, view } = lister.context;
  const row = { subject: unseenSubject(fitted, view.placements[0].set), line: emptyLine(view, 0) };
  const [list] = lister.shortlists({ row, hidden: new Map() }, [unseen]);
  for (const { hidden } of questions) {
    const labels = Float32Array.from(list.candidates, (column) => hidden.get(column) ?? 0);
    answers.add("unknown", { ...list, labels, wanted: hidden.size });
  }
}

/** Adds one trial's shortlists to the `answers`, and returns its scorers. */
export async function rehearse(
  answers: Answers,
  rehearsal: Rehearsal,
  kinds: string[],
  random: Random,
  { threads, gauge }: { threads: number; gauge: Gauge },
): Promise<Ranker["scorers"]> {
  const { fitted, view, cells, withHistory, withoutHistory } = rehearsal;
  const isHeldOut = holdOutColumns(rehearsal, random);
  const training = { fitted, view, likes: withoutDislikes(view, cells), isHeldOut, pause: answers.pause, threads };
  const scorers = await trainScorers(training, kinds);
  gauge.report("ranking", 0.4);
  const lister = new Shortlister({ fitted, view }, scorers, answers.table);
  await answers.ask(
    lister,
    withHistory,
    scorers.repeats ? [unseen, { includesSeen: true }] : [unseen],
    ([history, repeat]) => {
      answers.add("history", history);
      answers.add("repeat", repeat);
    },
  );
  gauge.report("ranking", 0.8);
  const described = withoutHistory.filter(({ row }) => isDescribed(rehearsal, row.subject));
  await answers.ask(lister, described, [unseen], ([list]) => answers.add("linked", list));
  askAsUnknown(answers, lister, [...withHistory, ...withoutHistory]);
  if (cells.times)
    await answers.ask(lister, basketQuestions(rehearsal, random), [unseen], ([list]) => answers.add("basket", list));
  if (scorers.content && !observationOf(view).isMeasured) {
    const ofNew = {
      ...Object.fromEntries(Object.entries(scorers).filter(([kind]) => servesNew(kind))),
      popularity: {},
    };
    const way = { includesSeen: true, only: isHeldOut, uses: servesNew };
    const questions = newColumnQuestions(rehearsal, isHeldOut, random);
    await answers.ask(new Shortlister(rehearsal, ofNew, answers.table), questions, [way], ([list]) =>
      answers.ofNewColumns.push(list),
    );
  }
  return scorers;
}
