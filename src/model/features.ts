// An entity's features are what other views say of it: its levels, numbers, words, tags, embeddings and pairs. They are
// weighed by TF-IDF, and each entity's have unit length.
import { range, sum } from "../arrays.js";
import type { Id } from "../data/ids.js";
import { toFitted, unitAt } from "../data/units.js";
import type { Content } from "../data/view.js";
import { type Sparse, stacked } from "../linalg/sparse.js";
import { termsOfRow } from "../observe/content.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted, FittedView } from "./fitted.js";
import { findLine, lineOf } from "./lines.js";
import { remembered, setOn, variablesOf } from "./lookup.js";
import { areFloats } from "./soundness.js";
import type { Subject } from "./subject.js";
import { lacksCells } from "./without-cells.js";

/** The commonest are kept. */
const MOST_FEATURES = 30_000;

/** A number, in standard deviations, counts as much as a level that a third of the entities have. */
const NUMBER_SCALE = 2;

/** A view's cells, or one of its `contents`. */
export interface FeatureSource {
  view: string;
  variable?: Id;
  /** By column or term of the fit: its feature, or −1. */
  features: Int32Array;
}

/** A feature's value is (amount − centre) · scale. */
export interface FeatureSpace {
  sources: FeatureSource[];
  centres: Float32Array;
  scales: Float32Array;
}

/** One entity's. */
export interface Features {
  columns: number[];
  values: number[];
}

/** An entity of the model, or a folded-in one. */
type Described = Pick<Subject, "place"> & Partial<Pick<Subject, "lines">>;

/** A source as it is in some model. */
interface Reader {
  view: FittedView;
  content?: Content;
  /** Its columns or terms. */
  names: readonly Id[];
  origins?: Int32Array;
  isContinuous(place: number): boolean;
  read(entity: Described, visit: (place: number, amount: number) => void): void;
}

function contentReader(fitted: Fitted, view: FittedView, content: Content): Reader {
  const isContinuous = content.form === "embedding";
  const { ids } = setOn(fitted, view, 0);
  return {
    view,
    content,
    names: content.terms,
    origins: content.origins,
    isContinuous: () => isContinuous,
    read({ place, lines }, visit) {
      const terms =
        place >= 0 ? termsOfRow(content, ids[place]) : findLine(lines?.() ?? [], view, 0)?.terms?.get(content);
      for (let n = 0; terms && n < terms.columns.length; n++)
        visit(terms.columns[n], isContinuous ? terms.values[n] : 1 + Math.log(terms.values[n]));
    },
  };
}

function cellReader(fitted: Fitted, view: FittedView): Reader {
  const { ids, origins } = setOn(fitted, view, 1);
  const { hasVariables, absentIsZero } = observationOf(view);
  const isNumber = new Uint8Array(hasVariables ? ids.length : 0);
  for (const { type, places } of variablesOf(view, fitted).values())
    for (const place of type === "category" || type === "list" ? [] : places) isNumber[place] = 1;
  const units = Array.from(isNumber, (_, place) => unitAt(view.schema.units, place));
  return {
    view,
    names: ids,
    origins,
    isContinuous: (place) => isNumber[place] === 1,
    read({ place, lines }, visit) {
      const line =
        place < 0 ? findLine(lines?.() ?? [], view, 0) : lacksCells(view) ? undefined : lineOf(fitted, view, 0, place);
      for (let cell = 0; line && cell < line.values.length; cell++) {
        const column = line.neighbours[cell];
        const value = line.values[cell];
        if (isNumber[column]) visit(column, toFitted(units[column], value));
        else if (value !== 0 || !hasVariables) visit(column, absentIsZero ? Math.sign(value) : 1);
      }
    },
  };
}

const readersIn = remembered((view: FittedView, fitted) => [
  cellReader(fitted, view),
  ...(view.contents ?? []).map((content) => contentReader(fitted, view, content)),
]);

function readerOf(fitted: Fitted, { view: name, variable }: FeatureSource): Reader | undefined {
  const view = fitted.views.find((each) => each.name === name);
  return view && readersIn(view, fitted).find(({ content }) => content?.variable === variable);
}

/** Where a feature's value came from. */
export interface FeatureOrigin {
  view: string;
  /** A column, or `VARIABLE=TERM`. */
  id: Id;
  amount: number;
}

/** Adds each feature's origin to `origins`, if that is given. */
export function featuresOf(
  fitted: Fitted,
  { sources, centres, scales }: FeatureSpace,
  entity: Described,
  origins?: FeatureOrigin[],
): Features {
  const columns: number[] = [];
  const values: number[] = [];
  let squares = 0;
  for (const source of sources) {
    const reader = readerOf(fitted, source) as Reader;
    const { content, names } = reader;
    reader.read(entity, (place, amount) => {
      const feature = source.features[reader.origins ? reader.origins[place] : place];
      if (!(feature >= 0)) return;
      const value = (amount - centres[feature]) * scales[feature];
      columns.push(feature);
      values.push(value);
      squares += value * value;
      const term = content?.form === "embedding" ? content.variable : `${content?.variable}=${names[place]}`;
      origins?.push({ view: source.view, id: content ? term : names[place], amount });
    });
  }
  const length = Math.sqrt(squares) || 1;
  return { columns, values: values.map((value) => value / length) };
}

/** One row for each of these entities. */
export function featureMatrix(fitted: Fitted, space: FeatureSpace, places: number[]): Sparse {
  return stacked(places.map((place) => featuresOf(fitted, space, { place })));
}

/** The number of its columns or terms in the fit, as far as any are left. */
function widthOf({ names, origins }: Reader): number {
  return origins ? origins.reduce((most, origin) => Math.max(most, origin + 1), 0) : names.length;
}

/** By column or term: how many of the entities have it, and the sums of its amounts and of their squares. */
function survey(reader: Reader, places: number[]) {
  const [counts, totals, squares] = range(3).map(() => new Float64Array(reader.names.length));
  for (const place of places)
    reader.read({ place }, (at, amount) => {
      counts[at]++;
      totals[at] += amount;
      squares[at] += amount * amount;
    });
  return { reader, counts, totals, squares };
}

/** The features that some `views` give to at least two of the entities at these `places`. Undefined if there are none. */
export function featureSpace(fitted: Fitted, views: FittedView[], places: number[]): FeatureSpace | undefined {
  const surveys = views.flatMap((view) => readersIn(view, fitted)).map((reader) => survey(reader, places));
  const found = surveys.flatMap((each) =>
    range(each.counts.length).flatMap((at) =>
      each.counts[at] > 1 ? { survey: each, at, count: each.counts[at] } : [],
    ),
  );
  const kept = found.sort((a, b) => b.count - a.count).slice(0, MOST_FEATURES);
  if (kept.length === 0) return undefined;
  const isEmbedded = ({ reader }: (typeof surveys)[number]) => reader.content?.form === "embedding";
  const centres = Float32Array.from(kept, ({ survey, at, count }) =>
    isEmbedded(survey) ? survey.totals[at] / count : 0,
  );
  const scales = Float32Array.from(kept, ({ survey, at, count }) =>
    survey.reader.isContinuous(at) ? NUMBER_SCALE : 1 + Math.log((1 + places.length) / (1 + count)),
  );
  // Each embedding counts as much as all the other kinds of feature together.
  const squaresIn = (isWanted: (each: (typeof surveys)[number]) => boolean) =>
    sum(
      kept.map(({ survey, at, count }, n) =>
        isWanted(survey) ? (survey.squares[at] - count * centres[n] ** 2) * scales[n] ** 2 : 0,
      ),
    );
  const others = squaresIn((each) => !isEmbedded(each)) || places.length;
  const multiples = new Map(
    surveys.filter(isEmbedded).map((one) => [one, Math.sqrt(others / (squaresIn((each) => each === one) || 1))]),
  );
  const sources = new Map<unknown, FeatureSource>();
  for (const [feature, { survey, at }] of kept.entries()) {
    const { view, content, origins } = survey.reader;
    const source = sources.get(survey) ?? {
      view: view.name,
      variable: content?.variable,
      features: new Int32Array(widthOf(survey.reader)).fill(-1),
    };
    sources.set(survey, source);
    source.features[origins ? origins[at] : at] = feature;
    scales[feature] *= multiples.get(survey) ?? 1;
  }
  return { sources: [...sources.values()], centres, scales };
}

export function isValidSpace({ sources, centres, scales }: FeatureSpace, fitted: Fitted, set: number): boolean {
  const isValidSource = (source: FeatureSource) =>
    readerOf(fitted, source)?.view.placements[0].set === set &&
    source.features instanceof Int32Array &&
    source.features.every((feature) => feature < scales.length);
  return areFloats(scales, scales.length) && areFloats(centres, scales.length) && sources.every(isValidSource);
}
