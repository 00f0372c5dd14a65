// Gives each view of an automatic fit its stacks:
//
//   hide cells as they go missing → each member predicts them → learn weights → calibrate → train on all cells
import { startsOf } from "../../data/cells.js";
import { hasLevels } from "../../data/schema.js";
import type { Fitted, FittedView, HeldOutScores, Members, Stack } from "../../model/fitted.js";
import { observationOf } from "../../observe/kinds.js";
import type { Context } from "../../predictors/predictor.js";
import { TRAINERS } from "../../predictors/trainers.js";
import { stacksWithout } from "../../update/members.js";
import type { Gauge } from "../gauge.js";
import type { Setup } from "../job.js";
import { inheritRanker } from "../ranking/inherit.js";
import { chooseRanker } from "../ranking/run.js";
import { hiddenRowsOf, type Trial } from "../validation/hidden-rows.js";
import { calibrate } from "./calibrate.js";
import { type Conclusion, conclude, scoreOf } from "./conclude.js";
import { type Entrant, enter, lastTrial, type Validation } from "./entrants.js";
import { chooseSharpening, inheritSharpening } from "./probabilities.js";
import { selectMembers } from "./select.js";
import { stackedGuess } from "./stacker.js";

type Scores = Omit<HeldOutScores, "view">;

/** The kinds that have a state in some stacks, or that one of those builds on, in the order of training. */
function membersIn(stacks: Stack[] = []): string[] {
  const used = stacks.flatMap(({ weights }) => Object.keys(weights));
  const needed = [...used, ...used.map((member) => TRAINERS[member]?.buildsOn)];
  return Object.keys(TRAINERS).filter((member) => member !== "factors" && needed.includes(member));
}

/** Trains those of the `configs` that the view's stacks use, on all its cells. One that those do not bear out leaves the stacks. */
async function trainMembers(setup: Setup, fitted: Fitted, view: FittedView, configs: Members, start?: Context) {
  const members: Members = {};
  for (const member of membersIn(view.stacks)) {
    const { train, buildsOn } = TRAINERS[member];
    const canTrain = !buildsOn || buildsOn in members;
    const state = canTrain
      ? await train({ fitted, view, members, setup }, configs[member] as object, start)
      : undefined;
    if (state) members[member] = state;
    else view.stacks = stacksWithout(view.stacks ?? [], member);
  }
  if (Object.keys(members).length > 0) view.members = members;
}

function configsOf(entrants: Entrant[]): Members {
  return Object.fromEntries(entrants.map(({ member, config }) => [member, config]));
}

function weightsOf({ entrants, weights, givesMeans }: Conclusion): Stack["weights"] {
  if (entrants.length === 0) return givesMeans ? { means: 1 } : { factors: 1 };
  return Object.fromEntries(entrants.map(({ member }, m) => [member, Math.min(weights[m], 1)]));
}

/** Where no rows were hidden, one that lacks the view gets the members that can know something of it. */
function unvalidatedStack(present: Conclusion): Stack {
  const useless = present.entrants.filter(({ isLinked }) => !isLinked).map(({ member }) => member);
  return useless.reduce(stacksWithout, [{ situation: "absent", weights: weightsOf(present) }] as Stack[])[0];
}

async function stackMeasured(
  validation: Validation,
  fitted: Fitted,
): Promise<{ scores: Scores; conclusions: Conclusion[] }> {
  const { setup, index } = validation;
  const view = fitted.views[index];
  const options = await selectMembers(validation, { fitted, view, members: {}, setup });
  const { conclusions, ofSeries, entrants, unlinkedScore } = conclude(validation, view, options);
  const [present, absent] = conclusions;
  const stackOf = (conclusion: Conclusion): Stack => ({
    situation: conclusion.situation,
    weights: weightsOf(conclusion),
  });
  view.stacks = [...conclusions.map(stackOf), ...(absent ? [] : [unvalidatedStack(present)]), ...ofSeries.map(stackOf)];
  await trainMembers(setup, fitted, view, configsOf(entrants), lastTrial(validation, entrants));
  if (hasLevels(view.schema))
    view.sharpening = chooseSharpening(fitted, view, [...conclusions.slice(0, 2), ...ofSeries]);
  if (!observationOf(view).hasVariables) await chooseRanker(validation, fitted, []);
  const scores = {
    scatteredGaps: present.score,
    absentRows: absent?.score,
    newGroups: ofSeries.find(({ situation }) => situation === "lone")?.score,
    emptyRows: ofSeries.find(({ situation }) => situation === "empty")?.score,
    linkingGain: unlinkedScore && present.score !== undefined ? 1 - present.score / unlinkedScore : undefined,
  };
  return { scores, conclusions: [...conclusions, ...ofSeries] };
}

/** A warm start has too few cells that the earlier model did not learn from to choose by, so that model's choices stand. */
async function inherit(validation: Validation, fitted: Fitted, earlier: Fitted): Promise<Scores> {
  const { setup, index } = validation;
  const view = fitted.views[index];
  const old = earlier.views[index];
  const before = { fitted: earlier, view: old, members: old.members ?? {} };
  const weights = old.stacks?.[0].weights ?? {};
  const entrants: Entrant[] = [];
  for (const member of membersIn(old.stacks?.slice(0, 1))) {
    const candidate = { config: before.members[member] as object, isLinked: false, situations: ["present" as const] };
    entrants.push(await enter(validation, member, candidate, entrants, before));
  }
  view.stacks = old.stacks;
  await trainMembers(setup, fitted, view, before.members, lastTrial(validation, entrants) ?? before);
  if (hasLevels(view.schema)) view.sharpening = inheritSharpening(fitted, view, earlier, old);
  const ranked = await inheritRanker(validation, fitted, old, entrants);
  if (!observationOf(view).isMeasured) return ranked;
  const rows = validation.rows.filter(({ situation }) => situation === "present");
  const shares = entrants.map(({ member }) => weights[member] ?? 0);
  const guesses = rows.map((row) => (weights.means ? row.baseline : stackedGuess(view, row, entrants, shares)));
  return { scatteredGaps: scoreOf(validation, { rows, guesses }) };
}

function reported({ name, stacks = [] }: FittedView, scores: Scores): HeldOutScores[] {
  const given = Object.entries(scores).filter(([, value]) => value !== undefined);
  const situations = { scatteredGaps: "present", absentRows: "absent", newGroups: "lone", emptyRows: "empty" };
  const weights = Object.entries(situations)
    .map(([score, wanted]) => [score, stacks.find(({ situation }) => situation === wanted)?.weights])
    .filter(([score, found]) => found && given.some(([key]) => key === score));
  const found = {
    view: name,
    ...Object.fromEntries(given),
    ...(weights.length > 0 && { weights: Object.fromEntries(weights) }),
  };
  return given.length > 0 ? [found] : [];
}

/** Completes the views of `fitted`. Returns the scores of those that have any. */
export async function stackViews(
  setup: Setup,
  fitted: Fitted,
  trials: Trial[],
  whole: Gauge,
): Promise<HeldOutScores[]> {
  const heldOut: HeldOutScores[] = [];
  const before = startsOf(Int32Array.from(setup.data.dataset.views, ({ columns }) => columns.length));
  const cells = before[fitted.views.length] || 1;
  const concluded = new Map<FittedView, Conclusion[]>();
  for (const [index, view] of fitted.views.entries()) {
    const { isMeasured } = observationOf(view);
    const gauge = whole.part(before[index] / cells, before[index + 1] / cells);
    gauge.report(isMeasured ? "predictors" : "ranking", 0);
    const rows = isMeasured ? await hiddenRowsOf(fitted, trials, index, setup) : [];
    const validation = { setup, index, trials, rows, gauge };
    if (setup.earlier) heldOut.push(...reported(view, await inherit(validation, fitted, setup.earlier)));
    else if (isMeasured) {
      const { scores, conclusions } = await stackMeasured(validation, fitted);
      heldOut.push(...reported(view, scores));
      concluded.set(view, conclusions);
    } else {
      const [entrants] = await selectMembers(validation, { fitted, view, members: {}, setup });
      const train = () => trainMembers(setup, fitted, view, configsOf(entrants), lastTrial(validation, entrants));
      heldOut.push(...reported(view, await chooseRanker(validation, fitted, entrants, train)));
    }
  }
  const quantiles = calibrate([...concluded.values()].flat());
  for (const [view, conclusions] of concluded)
    for (const [n, stack] of view.stacks?.entries() ?? []) {
      const own = [conclusions[n], ...conclusions].find((each) => each?.situation === stack.situation);
      stack.quantiles = quantiles.get(own ?? conclusions[0]);
    }
  return heldOut;
}
