// Each line of a log counts by its kind of event.
import { badOption, isRecord } from "../checks.js";
import { show, showAll } from "../errors.js";

const DISLIKE = /^(dislik(e|ed|es)|thumbs?[ _-]?down|down[ _-]?vot(e|ed)|not[ _-]?interested|hat(e|ed))$/i;
const REFUND = /^(refund|return|cancel(l|lation)?)(ed|s)?$/i;

/** Returns the function that weighs a kind of event. Where it cannot, that throws what `refuse` makes of the problem. */
export function eventWeigher(eventWeights: unknown): (kind: string, refuse: (problem: string) => Error) => number {
  if (eventWeights === undefined) return defaultWeigher();
  if (!isRecord(eventWeights)) throw badOption("eventWeights", "an object with a weight for each kind", eventWeights);
  const weights = new Map(Object.entries(eventWeights));
  for (const [kind, weight] of weights)
    if (!Number.isFinite(weight)) throw badOption(`The weight of ${show(kind)}`, "a finite number", weight);
  return (kind, refuse) => {
    const weight = weights.get(kind) ?? weights.get(kind.toLowerCase());
    if (weight !== undefined) return weight as number;
    const wayOut = `Add it to \`eventWeights\` beside ${showAll([...weights.keys()])}. A weight of 0 leaves it out.`;
    throw refuse(`${show(kind)} has no weight. ${wayOut}`);
  };
}

/** A refund takes back one event, and a dislike outweighs one. Among several other kinds, nothing says how many it should. */
function defaultWeigher(): ReturnType<typeof eventWeigher> {
  const weights = new Map<string, number>();
  return (kind, refuse) => {
    const known = weights.get(kind);
    if (known !== undefined) return known;
    weights.set(kind, DISLIKE.test(kind) ? -2 : REFUND.test(kind) ? -1 : 1);
    const kinds = [...weights.keys()];
    const dislike = kinds.find((each) => DISLIKE.test(each));
    const likes = new Set(kinds.filter((each) => weights.get(each) === 1).map((each) => each.toLowerCase()));
    if (dislike && likes.size > 1)
      throw refuse(
        `${show(dislike)} counts against an item, but by how much beside ${showAll([...likes])}? Give each kind a weight with \`eventWeights\`, and a negative one to ${show(dislike)}.`,
      );
    return weights.get(kind) as number;
  };
}
