import { padded } from "../arrays.js";
import { wholeNumber } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import { type Filter, mark } from "./filter.js";
import type { Fitted } from "./fitted.js";
import { type Resident, residentOf } from "./resident.js";
import { dot } from "./score.js";
import { type Entity, type Subject, subjectOf } from "./subject.js";

export interface RankingOptions<Ids = Iterable<GivenId>> {
  /** How many to return. Fewer come back only when fewer remain. Default 10. */
  count?: number;
  /** Rank only these. A folded-in entity is ranked too, and comes back as its own `id`. */
  allow?: Ids;
  /** Never return these. */
  deny?: Ids;
}

export interface Scored<Member = Id> {
  id: Member;
  score: number;
}

/** score = (vector · query) · scale + shift */
export interface Scoring {
  query: Float32Array;
  /** The addresses of the whole set's scales and shifts. What it allocates lasts for the ranking. */
  put(resident: Resident): [scales: number, shifts: number];
  /** The score of a folded-in entity, from its product with the query. */
  scoreNew(subject: Subject, product: number): number;
  /** Lists of the places to leave out. */
  leftOut: ArrayLike<number>[];
}

/** The best entities of a set, best first. Equal scores keep the order of the ids. */
export function topScores(
  fitted: Fitted,
  set: number,
  { query, put, scoreNew, leftOut }: Scoring,
  options: RankingOptions<Filter<GivenId | Entity>>,
): Scored<Id | Entity>[] {
  const { ids, means, size } = fitted.sets[set];
  const wanted = wholeNumber("count", options.count ?? 10, 1);
  const count = Math.min(wanted, ids.length);
  // A filter may be a function that queries other models, so it runs before this one's memory is claimed.
  const [allowed, denied] = (["allow", "deny"] as const).map((name) =>
    options[name] === undefined ? undefined : mark(name, options[name], ids),
  );
  const folded = [...new Set(allowed?.entities)]
    .filter((entity) => !denied?.entities.includes(entity))
    .map((id) => {
      const subject = subjectOf(fitted, set, id);
      return { id, score: scoreNew(subject, dot(query, subject.mean)) };
    });
  const resident = residentOf(fitted);
  const { workspace } = resident;
  const best = workspace.scoped(() => {
    const [matrix, [scales, shifts], vector] = [resident.floats(means), put(resident), workspace.putFloats(query)];
    const [marks, heap, scratch] = [ids.length, 8 * count, 256].map((bytes) => workspace.allocate(bytes));
    const bytes = workspace.bytes(marks, ids.length).fill(1);
    bytes.set(allowed?.marks ?? []);
    for (let place = 0; denied && place < ids.length; place++) bytes[place] &= ~denied.marks[place];
    for (const places of leftOut) for (let n = 0; n < places.length; n++) bytes[places[n]] = 0;
    workspace.kernels.selectTop(
      matrix,
      4 * padded(size),
      ids.length,
      vector,
      scales,
      shifts,
      marks,
      heap,
      count,
      scratch,
    );
    const [scores, places] = [workspace.floats(heap, 2 * count), workspace.integers(heap, 2 * count)];
    return Array.from({ length: count }, (_, n) => ({ place: places[2 * n + 1], score: scores[2 * n] }))
      .filter(({ place }) => place >= 0)
      .sort((a, b) => a.place - b.place)
      .map(({ place, score }) => ({ id: ids[place], score }));
  });
  return [...best, ...folded].sort((a, b) => b.score - a.score).slice(0, wanted);
}
