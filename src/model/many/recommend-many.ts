// The lists of many ids, to the bit those of `recommend`. Bounds rule out whole stretches of candidates, a rounded product most
// of the rest, and only what remains is scored exactly.
import { mean, padded } from "../../arrays.js";
import type { Id } from "../../data/ids.js";
import { type Screen, screenIn } from "../../engine/screen.js";
import { type Filter, mark } from "../filter.js";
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
  readonly #screen: Screen;
  readonly typical: Recommending;
  readonly #catalogue: Catalogue;
  readonly #offset: number;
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
    const { side, set, by, choice } = typical;
    this.typical = typical;
    const { ids, means, size } = fitted.sets[set];
    this.#resident = residentOf(fitted);
    const { workspace } = this.#resident;
    const [scales, shifts] = workspace.scoped(() =>
      typical.put(this.#resident, true).map((address) => workspace.floats(address, ids.length).slice()),
    );
    this.#offset = view.placements[1 - side].offset;
    const candidates = { means, size, scales, shifts, offset: this.#offset, marks: marksOf(options, ids) };
    const usual = mean(sample.map((own) => this.#lengthOf(own)));
    const counts = countsOf(view, fitted)[1 - side];
    const promise = ({ length, base }: Reach, place: number) =>
      usual * length + base + (choice ? choice.weight * Math.log1p(counts[place]) : 0);
    // A mix has shifts of its own for each id, which come in the order of the set.
    this.#catalogue = layOut(workspace, candidates, by === "mix" ? undefined : promise);
    this.#chances = choice && chancesOf(fitted, view, choice, this.#catalogue);
    this.#screen = screenIn(workspace.memory);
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
    const [scales, shifts] = own.put(this.#resident, true);
    return {
      scales,
      shifts,
      vector: workspace.putFloats(own.query),
      rounded: putRounded(workspace, own.query),
      length: this.#lengthOf(own),
      chances: this.#chances?.(own.line?.neighbours ?? []),
      best: new BestList(this.options.count ?? 10),
    };
  }

  #search(batch: Recommending[]): BestList[] {
    const [{ workspace }, screen, leftOut] = [this.#resident, this.#screen, this.#leftOut];
    const [{ means, size }, { order, panels, lengths, stretches }] = [
      this.fitted.sets[this.typical.set],
      this.#catalogue,
    ];
    const [stride, pairs, isMix] = [4 * padded(size), Math.ceil(size / 2), this.typical.by === "mix"];
    const [matrix, searches] = [this.#resident.floats(means), batch.map((own) => this.#start(own))];
    const longestStretch = stretches.reduce((most, { from, to }) => Math.max(most, to - from), 0);
    const [passed, product] = [workspace.allocate(4 * longestStretch), workspace.allocate(16)];
    const [floats, places] = [new Float32Array(workspace.memory.buffer), workspace.integers(passed, longestStretch)];
    const { dotRows } = workspace.kernels;
    for (const [index, stretch] of stretches.entries())
      for (let bit = 0; bit < searches.length; bit++) {
        const { scales, shifts, vector, rounded, length, chances, best } = searches[bit];
        const chance = chances?.mostIn(index) ?? 0;
        const least = best.threshold - chance - MARGIN * (1 + Math.abs(best.threshold) + Math.abs(chance));
        if (!isMix && mostIn(stretch, (1 + MARGIN) * length) < least) continue;
        const [{ address, slack, unit }, laidOut] = [rounded, isMix ? shifts : this.#catalogue.shifts];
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

/** One list for each id. No other model may be queried meanwhile, since that could take this one's memory. */
export function* recommendMany(
  fitted: Fitted,
  view: FittedView,
  ids: readonly Id[],
  options: Options,
): Generator<Scored[]> {
  const alone = (id: Id) => recommend(fitted, view, id, options) as Scored[];
  let ranker: BatchRanker | undefined;
  for (let first = 0; first < ids.length; first += BATCH) {
    const batch = ids.slice(first, first + BATCH);
    // The first ids are asked singly, which checks the options, and spares a few ids the layout.
    if (first === 0 || (options.count ?? 10) > LONGEST_LIST) {
      yield* batch.map(alone);
      continue;
    }
    const all = batch.map((id) => recommending(fitted, view, id, options));
    const plain = all.filter(
      ({ isStacked, by, line }) => (by === "mix" || !isStacked) && by !== "own unit" && line?.values.length,
    );
    ranker ??= plain[0] && new BatchRanker(fitted, view, plain, options);
    const alike = plain.filter(({ by }) => by === ranker?.typical.by);
    const lists = ranker?.rank(alike) ?? [];
    yield* batch.map((id, n) => lists[alike.indexOf(all[n])] ?? alone(id));
  }
}
