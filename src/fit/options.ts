import { sum } from "../arrays.js";
import { badOption, flag, isRecord, knownOptions, listOf, nonNegative, oneOf, wholeNumber } from "../checks.js";
import { PcmfError, show, showAll } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import type { Blank, Settings } from "../model/fitted.js";
import { PREDICTORS } from "../predictors/predictors.js";
import { TRAINERS } from "../predictors/trainers.js";
import type { Seed } from "../random.js";
import type { Stage } from "./gauge.js";
import type { Progress } from "./progress.js";
import { checkedBlanks } from "./rules/statements.js";

/** The options of `fit` that need no model. */
export interface CommonOptions {
  /** Fixes the ranks, which are otherwise learned. A rank left out is 0. `private` is one for all views, or one by view. */
  ranks?: { shared?: number; private?: number | Readonly<Record<string, number>> };
  /** The ridge of a fixed-rank fit. Default: a level at which noise alone would barely be fitted. */
  lambda?: number;
  /** The most factors that an automatic fit may use. Default 96, or as many as the memory has room for. */
  maxFactors?: number;
  /** The kinds of member that an automatic fit may stack. `["factors"]` is the paper's model. Default: all. */
  members?: readonly string[];
  /** Gaps that are answers, beside those that an automatic fit finds. A column is `"name"`, or `"view.name"` if several tables have it. */
  blanks?: readonly Blank[];
  /** Columns for which an automatic fit is to find no rule, or `["*"]` for all. */
  ignoreRules?: readonly string[];
  /** With fixed ranks, `false` fits the values as they are, without means, offsets or column scales. Default true. */
  offsets?: boolean;
  /** How much more a typical present cell of an implicit view weighs than an absent one. Default 8. */
  confidence?: number;
  /** Default 0. The same views, options and seed give the same bytes. */
  seed?: Seed;
  /** Default 200. */
  maxSweeps?: number;
  /** Stop when a sweep improves the objective by less than this: a share of it with fixed ranks, nats per cell otherwise. */
  tolerance?: number;
  /** How a fixed-rank fit solves its half-steps. Default: whichever suits the size. */
  solver?: "cholesky" | "gradient";
  /** The most threads to use. Default: one per core, up to 8. The result does not depend on it. */
  threads?: number;
  /** Refuse a fit that needs more working memory than this many bytes. Default and most: 4 GiB. */
  memoryLimit?: number;
  onProgress?: (progress: Progress) => void;
  /** Called often, with what the fit is doing and about how far it has come. */
  onStage?: (stage: Stage) => void;
  signal?: AbortSignal;
}

export const FIT_OPTIONS = [
  "ranks",
  "lambda",
  "maxFactors",
  "members",
  "blanks",
  "ignoreRules",
  "offsets",
  "confidence",
  "seed",
  "maxSweeps",
  "tolerance",
  "solver",
  "threads",
  "memoryLimit",
  "onProgress",
  "onStage",
  "signal",
  "start",
];

const USUAL_MAX_FACTORS = 96;

/** In the order of the registry. */
function checkedMembers(given: readonly string[]): string[] {
  const kinds = Object.keys(PREDICTORS);
  const members = listOf("members", given).map((member) => oneOf("A member", member, kinds));
  if (members.length === 0) throw badOption("members", `a list of one or more of ${showAll(kinds)}`, given);
  for (const member of members) {
    const needed = TRAINERS[member]?.buildsOn;
    if (needed && !members.includes(needed))
      throw new PcmfError("bad-option", `The member ${show(member)} builds on ${show(needed)}. Give that too.`);
  }
  return kinds.filter((member) => members.includes(member));
}

function privateRanks(given: NonNullable<CommonOptions["ranks"]>["private"], names: string[]): Record<string, number> {
  const byView = new Map(Object.entries(isRecord(given) ? given : {}));
  const stray = [...byView.keys()].find((name) => !names.includes(name));
  if (stray !== undefined)
    throw new PcmfError(
      "unknown-view",
      `A private rank is given for ${show(stray)}, but the views are ${showAll(names)}.`,
    );
  return Object.fromEntries(
    names.map((name) => [
      name,
      wholeNumber("The private rank", (isRecord(given) ? byView.get(name) : given) ?? 0, 0, LIMITS.rank),
    ]),
  );
}

function refuse(options: CommonOptions, names: (keyof CommonOptions)[], reason: string): void {
  const given = names.find((name) => options[name] !== undefined);
  if (given) throw new PcmfError("bad-option", `${given} ${reason}`);
}

function withDefaults(options: CommonOptions, names: string[], earlier?: Settings): Settings {
  knownOptions("fit()", options, FIT_OPTIONS);
  const { onProgress, onStage, signal, solver, threads, memoryLimit } = options;
  for (const [name, listener] of Object.entries({ onProgress, onStage }))
    if (listener !== undefined && typeof listener !== "function") throw badOption(name, "a function", listener);
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function")
    throw badOption("signal", "an AbortSignal", signal);
  if (solver !== undefined) oneOf("solver", solver, ["cholesky", "gradient"]);
  if (threads !== undefined) wholeNumber("threads", threads, 1, 256);
  if (memoryLimit !== undefined) wholeNumber("memoryLimit", memoryLimit, 2 ** 16);
  const ranks =
    options.ranks ?? (earlier?.mode === "fixed" ? { shared: earlier.shared, private: earlier.private } : undefined);
  const common = {
    seed: options.seed ?? earlier?.seed ?? 0,
    offsets: flag("offsets", options.offsets, earlier?.offsets ?? true),
    confidence: nonNegative("confidence", options.confidence ?? earlier?.confidence ?? 8),
    maxSweeps: wholeNumber("maxSweeps", options.maxSweeps ?? 200, 1),
    tolerance: nonNegative("tolerance", options.tolerance ?? (ranks ? 1e-4 : 2e-3)),
  };
  if (common.confidence > 1e6) throw badOption("confidence", "at most 1,000,000", common.confidence);
  if (ranks === undefined) {
    refuse(
      options,
      ["lambda", "solver"],
      "belongs to a fit with fixed ranks. Give ranks too, or leave it out to have everything learned.",
    );
    if (!common.offsets)
      throw new PcmfError("bad-option", "An automatic fit always has offsets. Give ranks to fit without them.");
    const before = earlier?.mode === "automatic" ? earlier : undefined;
    const maxFactors = wholeNumber(
      "maxFactors",
      options.maxFactors ?? before?.maxFactors ?? USUAL_MAX_FACTORS,
      0,
      LIMITS.rank,
    );
    const members = options.members === undefined ? before?.members : checkedMembers(options.members);
    const blanks = options.blanks === undefined ? before?.blanks : checkedBlanks(options.blanks);
    const ignoreRules =
      options.ignoreRules === undefined ? before?.ignoreRules : listOf("ignoreRules", options.ignoreRules).map(String);
    const optional = { ...(members && { members }), ...(blanks && { blanks }), ...(ignoreRules && { ignoreRules }) };
    return { mode: "automatic", maxFactors, ...optional, ...common };
  }
  knownOptions("ranks", ranks, ["shared", "private"]);
  refuse(options, ["maxFactors"], "caps an automatic fit. Leave it out, or leave out the ranks.");
  refuse(options, ["members"], "are stacked only by an automatic fit. Leave them out, or leave out the ranks.");
  if (options.blanks ?? options.ignoreRules)
    throw new PcmfError(
      "bad-option",
      "Only an automatic fit has rules. Leave out `blanks` and `ignoreRules`, or the ranks.",
    );
  const [shared, own] = [
    wholeNumber("The shared rank", ranks.shared ?? 0, 0, LIMITS.rank),
    privateRanks(ranks.private, names),
  ];
  withinLimit("Too many factors in all", shared + sum(Object.values(own)), LIMITS.rank, "Lower the ranks.");
  const lambda = options.lambda ?? (earlier?.mode === "fixed" ? earlier.lambda : undefined);
  return {
    mode: "fixed",
    shared,
    private: own,
    lambda: lambda === undefined ? Number.NaN : nonNegative("lambda", lambda),
    ...common,
  };
}

/** Checks the options and fills in defaults, from `earlier` where a warm start gives it. A default λ is NaN until the data are seen. */
export function resolveSettings(options: CommonOptions, names: string[], earlier?: Settings): Settings {
  const settings = withDefaults(options, names, earlier);
  const shape = (each: Settings) =>
    JSON.stringify([each.offsets, each.mode === "fixed" ? [each.shared, each.private] : each.members]);
  if (!earlier || shape(settings) === shape(earlier)) return settings;
  throw new PcmfError(
    "bad-option",
    "A warm start keeps the earlier model's ranks, offsets and members. Leave those options out, or fit without a start.",
  );
}
