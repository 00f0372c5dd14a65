// Text, long lists and embeddings are not fitted. Each value is a bag of terms, by which rows are compared.
import type { TextForm } from "../data/schema.js";
import { toNumber } from "../data/values.js";
import { LIST_SEPARATOR, levelsOf } from "./category.js";

/** Fewer numbers are more likely coordinates or codes. */
const SHORTEST_EMBEDDING = 4;

const NUMBERS = /^[[({]?[\d\s.,;|eE+-]+[\])}]?$/;

/** Segmenting is slow, and most stretches between spaces come again. */
const MOST_REMEMBERED = 100_000;
const wordsByStretch = new Map<string, string[]>();
let segmenter: Intl.Segmenter | undefined;

function wordsInStretch(stretch: string): string[] {
  const known = wordsByStretch.get(stretch);
  if (known) return known;
  // Without a locale, a model would find other words on another machine.
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  const words = [...segmenter.segment(stretch)].flatMap(({ segment }) =>
    /[\p{L}\p{N}]/u.test(segment) ? segment : [],
  );
  if (wordsByStretch.size >= MOST_REMEMBERED) wordsByStretch.clear();
  wordsByStretch.set(stretch, words);
  return words;
}

function wordsIn(value: unknown): string[] {
  if (typeof value === "object" && !Array.isArray(value)) return [];
  const text = levelsOf(value, false).join(" ").normalize("NFKC").toLowerCase();
  return text.split(/\s+/).flatMap(wordsInStretch);
}

/** The numbers of an array, or of a text such as `[0.1, -0.3]`. Undefined for any other value. */
export function vectorIn(value: unknown): number[] | undefined {
  const isText = typeof value === "string" && NUMBERS.test(value.trim());
  const parts = isText ? value.match(/[^\s,;|[\](){}]+/g) : value;
  if (!Array.isArray(parts) && !ArrayBuffer.isView(parts)) return undefined;
  const numbers = Array.from(parts as unknown[], toNumber);
  return numbers.every(Number.isFinite) ? (numbers as number[]) : undefined;
}

export function isAbsent(value: unknown): boolean {
  return Number.isNaN(toNumber(value)) || value === LIST_SEPARATOR || (Array.isArray(value) && value.length === 0);
}

/** Judged by the first few values. Lists of whole numbers are tags. */
export function areEmbeddings(values: readonly unknown[]): boolean {
  const first = values.findIndex((value) => !isAbsent(value));
  const { length = 0 } = vectorIn(values[first]) ?? [];
  if (length < SHORTEST_EMBEDDING) return false;
  const vectors = values.slice(first, first + 20).flatMap((value) => (isAbsent(value) ? [] : [vectorIn(value) ?? []]));
  const areAlike = 2 * vectors.filter((vector) => vector.length === length).length > vectors.length;
  return areAlike && vectors.some((vector) => !vector.every(Number.isInteger));
}

/** How often a value has each word or tag. An embedding's terms are its coordinates, at unit length. */
export function termsIn(form: TextForm | undefined, value: unknown): Map<string, number> {
  const terms = new Map<string, number>();
  if (isAbsent(value)) return terms;
  if (form === "embedding") {
    const vector = vectorIn(value) ?? [];
    const length = Math.sqrt(vector.reduce((squares, entry) => squares + entry * entry, 0)) || 1;
    return new Map(vector.map((entry, coordinate) => [String(coordinate), entry / length]));
  }
  for (const term of form === "tags" ? levelsOf(value, true).map(String) : wordsIn(value))
    terms.set(term, (terms.get(term) ?? 0) + 1);
  return terms;
}
