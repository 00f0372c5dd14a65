// The real tasks, scored by their own rules. `folder` holds movielens/, digits/, nutrimouse/ and lastfm/.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fit } from "pcmf";
import { readFiles } from "pcmf/files";

const mean = (values) => values.reduce((total, value) => total + value, 0) / values.length;

export function readRows(path) {
  return readFileSync(path, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
}

export async function readViews(paths, options = {}) {
  return (
    await readFiles(paths.map((path, index) => ({ path, content: readFileSync(path), options: index ? {} : options })))
  ).views;
}

/** Per view, the RMSE on the gaps in units of each complete column's standard deviation, and the coverage of 90% intervals. */
export function scoreTables(model, folder) {
  const interval = model.settings.mode === "automatic" ? 0.9 : undefined;
  const hits = [];
  const byView = model.views.map(({ name }) => {
    const [header, ...truth] = readRows(join(folder, "complete", `${name}.csv`));
    const { rows, columns, values, observed, lower, upper } = model.fill(name, { interval });
    const places = new Map(rows.map((id, place) => [id, place]));
    const squares = columns.flatMap((column, j) => {
      const own = truth.map((fields) => Number(fields[header.indexOf(column)]));
      const centre = mean(own);
      const variance = mean(own.map((value) => (value - centre) ** 2));
      return own.flatMap((value, n) => {
        const i = places.get(truth[n][0]);
        if (i === undefined) return [(centre - value) ** 2 / variance];
        if (observed[i][j]) return [];
        if (interval) hits.push(Number(lower[i][j] <= value && value <= upper[i][j]));
        return [(values[i][j] - value) ** 2 / variance];
      });
    });
    return [name, Math.sqrt(mean(squares))];
  });
  return { score: mean(byView.map(([, score]) => score)), byView: Object.fromEntries(byView), coverage: mean(hits) };
}

export function scoreRatings(model, path) {
  const interval = model.settings.mode === "automatic" ? 0.9 : undefined;
  const results = readRows(path)
    .slice(1)
    .map(([user, movie, rating]) => {
      const { value, lower, upper } = model.estimate("ratings-train", user, movie, { interval });
      return [(value - rating) ** 2, Number(lower <= rating && rating <= upper)];
    });
  return { score: Math.sqrt(mean(results.map(([square]) => square))), coverage: mean(results.map(([, hit]) => hit)) };
}

/** NDCG@10 over the users found in both files, which are NAME-train.csv and NAME-test.csv. */
function scoreLists(model, folder, name, isRelevant = () => true) {
  const trained = new Set(readRows(join(folder, `${name}-train.csv`)).map(([user]) => user));
  const wanted = new Map();
  for (const [user, item, value] of readRows(join(folder, `${name}-test.csv`)).slice(1))
    if (trained.has(user) && isRelevant(value)) wanted.set(user, [...(wanted.get(user) ?? []), item]);
  const gain = (hits) => hits.reduce((total, hit, place) => total + hit / Math.log2(place + 2), 0);
  return mean(
    [...wanted].map(
      ([user, items]) =>
        gain(model.recommend(`${name}-train`, user).map(({ id }) => items.includes(id))) /
        gain(items.slice(0, 10).map(() => 1)),
    ),
  );
}

/** NDCG@10 for test ratings of 4 or more: from MovieLens' ratings, and from an implicit fit of the same cells. */
export async function scoreLikedMovies(folder) {
  const scores = [];
  for (const kind of ["matrix", "implicit"]) {
    const model = await fit(await readViews([join(folder, "movielens/ratings-train.csv")], { kind }));
    scores.push(scoreLists(model, join(folder, "movielens"), "ratings", (rating) => rating >= 4));
  }
  return scores;
}

export function realTasks(folder) {
  const ratings = (...files) => ({
    views: () => readViews(files.map((file) => join(folder, "movielens", file))),
    score: (model) => scoreRatings(model, join(folder, "movielens/ratings-test.csv")),
  });
  const tables = (name, gaps) => ({
    views: () => readViews(readdirSync(join(folder, name, gaps)).map((file) => join(folder, name, gaps, file))),
    score: (model) => scoreTables(model, join(folder, name)),
  });
  const plays = (...files) => ({
    views: () =>
      readViews(
        files.map((file) => join(folder, "lastfm", file)),
        { kind: "implicit" },
      ),
    score: (model) => ({ score: scoreLists(model, join(folder, "lastfm"), "plays") }),
  });
  return {
    // Seeds scatter about 0.851 with a standard deviation of 0.0015.
    "movielens, ratings alone": { ...ratings("ratings-train.csv"), most: 0.852, seedNoise: 0.003 },
    "movielens with genres": { ...ratings("ratings-train.csv", "genres.csv"), most: 0.846 },
    "digits, scattered": { ...tables("digits", "scattered"), most: 0.59 },
    "digits, blocks": { ...tables("digits", "blocks"), most: 0.63 },
    nutrimouse: { ...tables("nutrimouse", "scattered"), most: 0.73 },
    lastfm: { ...plays("plays-train.csv"), least: 0.25 },
    "lastfm with friends": { ...plays("plays-train.csv", "friends.csv"), least: 0.99 * 0.25 },
  };
}

export async function runTask(task, options) {
  const views = await task.views();
  const model = await fit(views, options);
  return { views, model, ...task.score(model) };
}
