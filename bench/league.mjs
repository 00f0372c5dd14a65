// Runs the command line on the tasks of DATA_FOLDER/league, and sets its score beside the peers' of peers.json.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fillCoverage, fillLoss, rankingGain, ratingError, testedUsers } from "./league-score.mjs";

const CLI = fileURLToPath(new URL("../dist/node/cli.js", import.meta.url));

function pcmf(...parameters) {
  return execFileSync(process.execPath, [CLI, ...parameters], { stdio: "pipe", maxBuffer: 2 ** 28 });
}

const KINDS = /^(absent|mixed|counts|clicks|events|ratings|cold|cross|next|shop|panel)\//;

/** The files whose columns are the ids of a set that another file names. */
const GRAPHS = { "friends.csv": "friends=user", "similar.csv": "similar=item" };

function isRanking(name) {
  return /^(clicks|events|cold|cross|next|shop)\//.test(name);
}

/** What `fit` takes for a task's `given` files. */
export function fitArguments(name, given) {
  const graphs = given.flatMap((file) => (basename(file) in GRAPHS ? ["--column-set", GRAPHS[basename(file)]] : []));
  return [...given, ...graphs, ...(/^(events|next|shop)\//.test(name) ? ["--time", "time"] : [])];
}

/** The mean over the files of truth/, whose users the model knows only from the other view. */
function scoreCrossTask(task, output) {
  const gains = readdirSync(join(task, "truth")).map((file) => {
    const view = basename(file, ".csv");
    writeFileSync(output, pcmf("recommend", `${output}.pcmf`, "--view", view, ...testedUsers(task, file)));
    return rankingGain(task, output, file, true);
  });
  return gains.reduce((total, gain) => total + gain) / gains.length;
}

function scoreLists(task, kind, output) {
  const asked = {
    next: ["--new", join(task, "ask/clicks.csv")],
    cold: ["--all", "--allow-file", join(task, "ask/items.csv")],
    shop: ["--all", "--include-seen"],
  };
  writeFileSync(output, pcmf("recommend", `${output}.pcmf`, ...(asked[kind] ?? ["--all"])));
  return rankingGain(task, output);
}

function scoreRatings(task, output) {
  mkdirSync(output);
  for (const file of readdirSync(join(task, "truth"))) {
    const predictions = pcmf("predict", `${output}.pcmf`, join(task, "truth", file), "--view", basename(file, ".csv"));
    writeFileSync(join(output, file), predictions);
  }
  return ratingError(task, output);
}

export function givenFiles(data, name) {
  const folder = join(data, "league", name, "given");
  return readdirSync(folder).map((file) => join(folder, file));
}

/** By task: the peers' scores. */
export function leaguePeers(data) {
  return JSON.parse(readFileSync(join(data, "league/peers.json")));
}

export function geometricMean(values) {
  return values.reduce((product, value) => product * value) ** (1 / values.length);
}

/** Runs one task, such as `mixed/cars`, and leaves the filled tables or the lists at the path `output`. `flags` go to the fit. */
export function runLeagueTask(data, name, output, flags = [], given = givenFiles(data, name)) {
  const task = join(data, "league", name);
  const [kind] = name.split("/");
  if (kind !== "ratings" && !isRanking(name)) {
    const header = readFileSync(given[0], "utf8").split("\n", 1)[0].split(",");
    const roles = ["group", "time"].filter((role) => header.includes(role)).flatMap((role) => [`--${role}`, role]);
    const options = { counts: ["--typical"], panel: [...roles, "--interval", "0.9"] };
    pcmf("fill", ...given, ...flags, "-o", output, ...(options[kind] ?? []));
    return fillLoss(task, output, kind === "counts");
  }
  pcmf("fit", ...fitArguments(name, given), ...flags, "-o", `${output}.pcmf`);
  if (kind === "ratings") return scoreRatings(task, output);
  return kind === "cross" ? scoreCrossTask(task, output) : scoreLists(task, kind, output);
}

export async function* league({ data }) {
  if (!data) return yield { measure: "The league", skipped: "needs --data FOLDER" };
  const scratch = mkdtempSync(join(tmpdir(), "pcmf-league-"));
  const ratios = {};
  try {
    const tasks = Object.entries(leaguePeers(data));
    for (const [name, peers] of tasks.filter(([each]) => KINDS.test(each))) {
      const output = join(scratch, name.replace("/", "-"));
      const value = runLeagueTask(data, name, output);
      const best = Math[isRanking(name) ? "max" : "min"](...Object.values(peers));
      const wins = isRanking(name) ? value > best : value < best;
      const others = Object.entries(peers).map(([peer, score]) => `${peer} ${score}`);
      const [kind] = name.split("/");
      ratios[kind] = [...(ratios[kind] ?? []), value / best];
      yield {
        measure: `${name}: ${isRanking(name) ? "NDCG@10" : "loss"}`,
        value,
        detail: `${wins ? "wins" : "loses"}; ${others.join(", ")}`,
      };
      if (kind === "panel")
        yield {
          measure: `${name}: coverage of 90% intervals`,
          value: fillCoverage(join(data, "league", name), output),
          least: 0.86,
          most: 0.94,
        };
    }
  } finally {
    rmSync(scratch, { recursive: true });
  }
  for (const [kind, ofKind] of Object.entries(ratios))
    yield { measure: `${kind}: geometric mean over each task's best peer`, value: geometricMean(ofKind) };
}
