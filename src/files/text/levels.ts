// Levels that differ only by letter case, their spaces, the width of their letters or a last full stop are one level.
import { LIST_SEPARATOR } from "../../observe/category.js";

/** Such as `Aa` and `AaBb`, in which case is the whole point. */
const GENOTYPE = /^(?:(\p{L})\/?\1)+$/iu;

/** A column with more spellings than this is no category. */
const MOST_SPELLINGS = 5000;

/** How often each level is spelled each way. */
export function countSpellings(texts: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) {
    for (const part of text.split(LIST_SEPARATOR)) counts.set(part.trim(), (counts.get(part.trim()) ?? 0) + 1);
    if (counts.size > MOST_SPELLINGS) return new Map();
  }
  return counts;
}

/** By spelling: the level that it stands for, if that is another. That is the `known` one, or else the commonest. */
export function respellings(
  counts: Map<string, number>,
  known: readonly unknown[],
  keepsCase: boolean,
): Map<string, string> {
  const spaced = (text: string) => text.replace(/\s+/g, " ");
  const folded = (text: string) =>
    keepsCase || GENOTYPE.test(text)
      ? spaced(text)
      : spaced(text)
          .normalize("NFKC")
          .toLowerCase()
          .replace(/(?<=\p{L})\.$/u, "");
  const commonest = [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1)).map(([text]) => text);
  const levels = known.map(String);
  const byFold = new Map([...levels, ...commonest].reverse().map((text) => [folded(text), text]));
  const pairs = commonest
    .filter((text) => !levels.includes(text))
    .map((text) => [text, byFold.get(folded(text)) as string] as const);
  return new Map(pairs.filter(([text, level]) => text !== level));
}

export function respelled(text: string, spellings: Map<string, string>): string {
  if (spellings.size === 0) return text;
  const parts = text.split(LIST_SEPARATOR);
  return parts.map((part) => spellings.get(part.trim()) ?? part).join(LIST_SEPARATOR);
}
