// The league's scoring rules. A task's folder holds given/ and truth/.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;

/** The records below the header. */
function readRecords(...path) {
  return Papa.parse(readFileSync(join(...path), "utf8"), { delimiter: ",", skipEmptyLines: true }).data.slice(1);
}

/** Of equally common levels, the one met first. */
function commonest(levels) {
  const counts = new Map();
  for (const level of levels) counts.set(level, (counts.get(level) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}

/** A column's squared errors beside its mean's: in its own variance, or on ln(1 + count). */
function numberLosses({ seen, right, filled }, counts) {
  const [given, truths, guesses] = [seen, right, filled].map((texts) =>
    texts.map((text) => (counts ? Math.log1p(Math.max(Number(text), 0)) : Number(text))),
  );
  const all = [...given, ...truths];
  const [centre, trivial] = [mean(all), mean(given)];
  const variance = counts ? 1 : mean(all.map((value) => (value - centre) ** 2));
  if (variance === 0) return [];
  return truths.map((truth, n) => [(guesses[n] - truth) ** 2 / variance, (trivial - truth) ** 2 / variance]);
}

function levelLosses({ seen, right, filled }) {
  const trivial = commonest(seen);
  return right.map((truth, n) => [Number(filled[n] !== truth), Number(trivial !== truth)]);
}

/** Numbers and levels each give a ratio to the trivial guess, and the two are weighted by their cells. */
function tableLoss(given, truth, filled, counts) {
  const [givenById, filledById] = [given, filled].map((records) => new Map(records.map((own) => [own[0], own])));
  let [numbers, levels] = [[], []];
  for (let place = 1; place < truth[0].length; place++) {
    const hidden = truth.filter((record) => record[place] && !givenById.get(record[0])?.[place]);
    const column = {
      seen: given.map((record) => record[place]).filter(Boolean),
      right: hidden.map((record) => record[place]),
      filled: hidden.map(([id]) => filledById.get(id)[place]),
    };
    if (hidden.length === 0 || column.seen.length === 0) continue;
    if ([...column.seen, ...column.right].some((text) => Number.isNaN(Number(text))))
      levels = levels.concat(levelLosses(column));
    else numbers = numbers.concat(numberLosses(column, counts));
  }
  const ratio = (losses) => sum(losses.map(([own]) => own)) / sum(losses.map(([, trivial]) => trivial));
  const parts = [
    { loss: Math.sqrt(ratio(numbers)), cells: numbers.length },
    { loss: ratio(levels), cells: levels.length },
  ].filter(({ loss }) => Number.isFinite(loss));
  return sum(parts.map(({ loss, cells }) => loss * cells)) / sum(parts.map(({ cells }) => cells));
}

/** The mean loss of the tables in the folder `output`. Column means and commonest levels score 1. */
export function fillLoss(task, output, counts) {
  const losses = readdirSync(join(task, "truth")).map((name) =>
    tableLoss(readRecords(task, "given", name), readRecords(task, "truth", name), readRecords(output, name), counts),
  );
  return mean(losses);
}

/** The share of the hidden numbers that lie between their bounds, for a task of one table whose rows are all given. */
export function fillCoverage(task, output) {
  const [name] = readdirSync(join(task, "truth"));
  const [given, truth] = ["given", "truth"].map((part) => readRecords(task, part, name));
  const [lower, upper] = ["lower", "upper"].map((bound) => readRecords(output, name.replace(/csv$/, `${bound}.csv`)));
  const isHiddenNumber = (text, row, place) => text && !given[row][place] && !Number.isNaN(Number(text));
  const isCovered = (value, row, place) => Number(lower[row][place]) <= value && value <= Number(upper[row][place]);
  return mean(
    truth.flatMap((record, row) =>
      record.flatMap((text, place) =>
        isHiddenNumber(text, row, place) ? Number(isCovered(Number(text), row, place)) : [],
      ),
    ),
  );
}

function itemsByUser(records) {
  const items = new Map();
  for (const [user, item] of records) items.get(user)?.push(item) ?? items.set(user, [item]);
  return items;
}

/** NDCG@10 of the lists in the file `output`, over the users who have test pairs in `name` and, unless they `areNew`, given ones too. */
export function rankingGain(task, output, name = "clicks.csv", areNew = false) {
  const [given, wanted] = ["given", "truth"].map((part) => itemsByUser(readRecords(task, part, name)));
  const lists = itemsByUser(readRecords(output));
  const gain = (hits) => sum(hits.slice(0, 10).map((hit, place) => hit / Math.log2(place + 2)));
  const scores = [...wanted]
    .filter(([user]) => areNew || given.has(user))
    .map(([user, items]) => {
      const relevant = new Set(items);
      return gain((lists.get(user) ?? []).map((item) => relevant.has(item))) / gain(Array(relevant.size).fill(1));
    });
  return mean(scores);
}

/** The users of a file of truth/. */
export function testedUsers(task, name) {
  return [...itemsByUser(readRecords(task, "truth", name)).keys()];
}

/** The RMSE of the predictions in the folder `output`, averaged over the files of truth/. */
export function ratingError(task, output) {
  const errors = readdirSync(join(task, "truth")).map((name) => {
    const predictions = readRecords(output, name);
    const truth = readRecords(task, "truth", name);
    return Math.sqrt(mean(truth.map(([, , rating], line) => (predictions[line][2] - rating) ** 2)));
  });
  return mean(errors);
}
