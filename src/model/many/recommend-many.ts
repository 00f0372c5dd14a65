// The lists of many ids, to the bit those of `recommend`. Bounds rule out whole stretches of candidates, a rounded product most
// of the rest, and only what remains is scored exactly.
import { mean, padded } from "../../arrays.js";
import type { Id } from "../../data/ids.js";
import { observationOf } from "../../observe/kinds.js";
import { CHOICE } from "../../scorers/choice/score.js";
import { CURATION_OPTIONS } from "../curation.js";
import { type Filter, mark, reusable } from "../filter.js";
import type { Fitted, FittedView } from "../fitted.js";
import { countsOf } from "../lines.js";
import type { Scored } from "../ranking.js";
import { type Recommending, type RecommendOptions, recommend, recommending } from "../recommend.js";
import { type Resident, residentOf } from "../resident.js";
import { BestList } from "./best-list.js";
import { type Catalogue, layOut, lengthOf, mostIn, putRounded, type Reach } from "./catalogue.js";
import { chancesOf } from "./chances.js";

/** One bit each in a word. */
const BATCH = 32;
/** Longer lists are kept faster by the heap of a single query. */
const LONGEST_LIST = 100;
/** Far more than the rounding of a score, as a share of its terms. */
const MARGIN = 1e-4;

type Options = RecommendOptions<Filter>;

/** 1 for each place that the filters let through. */
function marksOf({ allow, deny }: Options, ids: readonly Id[]): Uint8Array {
  const [allowed, denied] = [allow && mark("allow", allow, ids).marks, deny && mark("deny", deny, ids).marks];
  return Uint8Array.from(ids, (_, place) => (allowed?.[place] ?? 1) & ~(denied?.[place] ?? 0));
}

/** Ranks for the ids that are scored as the first of the `sample` is. */
class BatchRanker {
  readonly #resident: Resident;
  readonly typical: Recommending;
  readonly #catalogue: Catalogue;
  readonly #offset: number;
  readonly #ownShifts: string[];
  readonly #chances?: ReturnType<typeof chancesOf>;
  /** By place: the bits of the batch's ids that leave it out. */
  readonly #leftOut: Int32Array;

  constructor(
    readonly fitted: Fitted,
    view: FittedView,
    sample: Recommending[],
    readonly options: Options,
  ) {
    const [typical] = sample;
    const { side, set } = typical;
    // The choice is dear to work out for every column, but can be bounded.
    const choice = typical.ownShifts.includes(CHOICE) ? typical.weighing : undefined;
    this.#ownShifts = typical.ownShifts.filter((name) => name !== CHOICE);
    this.typical = typical;
    const { ids, means, size } = fitted.sets[set];
    this.#resident = residentOf(fitted);
    const { workspace } = this.#resident;
    const [scales, shifts] = workspace.scoped(() =>
      typical.put(this.#resident, []).map((address) => workspace.floats(address, ids.length).slice()),
    );
    this.#offset = view.placements[1 - side].offset;
    const candidates = { means, size, scales, shifts, offset: this.#offset, marks: marksOf(options, ids) };
    const usual = mean(sample.map((own) => this.#lengthOf(own)));
    const counts = countsOf(view, fitted)[1 - side];
    const promise = ({ length, base }: Reach, place: number) =>
      usual * length + base + (choice ? choice.weightsOf(CHOICE)[0] * Math.log1p(counts[place]) : 0);
    // An id's own shifts come in the order of the set.
    this.#catalogue = layOut(workspace, candidates, this.#ownShifts.length > 0 ? undefined : promise);
    this.#chances = choice && chancesOf(choice, this.#catalogue);
    this.#leftOut = new Int32Array(ids.length);
  }

  #lengthOf({ query }: Recommending): number {
    return lengthOf(query, 0, query.length, this.#offset);
  }

  #markLeftOut(batch: Recommending[]): void {
    for (const [bit, { leftOut }] of batch.entries())
      for (const places of leftOut) for (let n = 0; n < places.length; n++) this.#leftOut[places[n]] |= 1 << bit;
  }

  #start(own: Recommending) {
    const { workspace } = this.#resident;
    const [scales, shifts] = own.put(this.#resident, this.#ownShifts);
    return {
      scales,
      shifts,
      vector: workspace.putFloats(own.query),
      rounded: putRounded(workspace, own.query),
      length: this.#lengthOf(own),
      chances: this.#chances?.(own.line.neighbours),
      best: new BestList(this.options.count ?? 10),
    };
  }

  #search(batch: Recommending[]): BestList[] {
    const { workspace } = this.#resident;
    const leftOut = this.#leftOut;
    const [{ means, size }, { order, panels, lengths, stretches }] = [
      this.fitted.sets[this.typical.set],
      this.#catalogue,
    ];
    const stride = 4 * padded(size);
    const pairs = Math.ceil(size / 2);
    const hasOwnShifts = this.#ownShifts.length > 0;
    const [matrix, searches] = [this.#resident.floats(means), batch.map((own) => this.#start(own))];
    const longestStretch = stretches.reduce((most, { from, to }) => Math.max(most, to - from), 0);
    const [passed, product] = [workspace.allocate(4 * longestStretch), workspace.allocate(16)];
    const [floats, places] = [new Float32Array(workspace.memory.buffer), workspace.integers(passed, longestStretch)];
    const { dotRows, screen } = workspace.kernels;
    for (const [index, stretch] of stretches.entries())
      for (let bit = 0; bit < searches.length; bit++) {
        const { scales, shifts, vector, rounded, length, chances, best } = searches[bit];
        const chance = chances?.mostIn(index) ?? 0;
        const least = best.threshold - chance - MARGIN * (1 + Math.abs(best.threshold) + Math.abs(chance));
        if (!hasOwnShifts && mostIn(stretch, (1 + MARGIN) * length) < least) continue;
        const [{ address, slack, unit }, laidOut] = [rounded, hasOwnShifts ? shifts : this.#catalogue.shifts];
        const count = screen(
          panels,
          pairs,
          lengths,
          stretch.from,
          stretch.to,
          address,
          slack,
          unit,
          laidOut,
          least,
          passed,
        );
        for (let n = 0; n < count; n++) {
          const place = order[places[n]];
          if (leftOut[place] & (1 << bit)) continue;
          dotRows(matrix + place * stride, stride, 1, vector, stride, product);
          const shift = Math.fround(floats[shifts / 4 + place] + (chances?.at(place) ?? 0));
          best.offer(place, Math.fround(Math.fround(floats[product / 4] * floats[scales / 4 + place]) + shift));
        }
      }
    return searches.map(({ best }) => best);
  }

  rank(batch: Recommending[]): Scored[][] {
    const { ids } = this.fitted.sets[this.typical.set];
    this.#leftOut.fill(0);
    this.#markLeftOut(batch);
    return this.#resident.workspace
      .scoped(() => this.#search(batch))
      .map(({ places, scores }, n) =>
        places.map((place, rank) => ({ id: ids[place], score: batch[n].shown(scores[rank]) })),
      );
  }
}

/** Lists of one kind can be searched together. */
function kindOf({ key, ownShifts }: Recommending): string {
  return `${key} ${ownShifts}`;
}

/** One list for each id. No other model may be queried meanwhile, since that could take this one's memory. */
export function* recommendMany(
  fitted: Fitted,
  view: FittedView,
  ids: readonly Id[],
  given: Options,
): Generator<Scored[]> {
  // An iterator would be spent on the first list.
  const boost =
    typeof given.boost === "object" && given.boost && Symbol.iterator in given.boost ? [...given.boost] : given.boost;
  const options = { ...given, boost, allow: reusable(given.allow), deny: reusable(given.deny) };
  const alone = (id: Id) => recommend(fitted, view, id, options) as Scored[];
  const isPlain =
    (options.count ?? 10) <= LONGEST_LIST &&
    !observationOf(view).hasVariables &&
    CURATION_OPTIONS.every((option) => options[option] === undefined);
  let ranker: BatchRanker | undefined;
  for (let first = 0; first < ids.length; first += BATCH) {
    const batch = ids.slice(first, first + BATCH);
    // The first ids are asked singly, which checks the options, and spares a few ids the layout.
    if (first === 0 || !isPlain) {
      yield* batch.map(alone);
      continue;
    }
    const all = batch.map((id) => recommending(fitted, view, id, options));
    const known = all.filter(({ line }) => line.values.length > 0);
    ranker ??= known[0] && new BatchRanker(fitted, view, known, options);
    const alike = known.filter((list) => ranker && kindOf(list) === kindOf(ranker.typical));
    const lists = ranker?.rank(alike) ?? [];
    yield* batch.map((id, n) => lists[alike.indexOf(all[n])] ?? alone(id));
  }
}
