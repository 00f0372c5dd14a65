// What columns are commonly called. A name is evidence where the values leave a doubt.

import { isCountName } from "../input/counts.js";

/** `movieId` and `bill_length_mm` as "movie id" and "bill length mm". */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[^\p{L}\d]+/gu, " ")
    .trim()
    .toLowerCase();
}

const USERS = "user|customer|visitor|client|member|account|session|person|people|uid";
const ITEMS = "item|product|article|movie|film|track|song|artist|book|sku|isbn";
const SAMPLES = "sample|patient|subject|participant|respondent|student|mouse|animal|case|record|cell|barcode";

const ENTITY = new RegExp(
  `^(${USERS}|${ITEMS}|${SAMPLES}|gene|order|site|country|name|row|index|year)s?$|\\b(no|nr|number|code|key)$`,
);

const MEASUREMENT =
  /\b(age|height|weight|mass|length|width|depth|waist|size|area|volume|bmi|income|salary|price|cost|amount|score|temperature|temp|pressure|glucose|cholesterol|dose|duration|distance|speed|mpg|kg|cm|mm)\b/;

/** Such as `id`, `user_id`, `movieId`, `customerid`. */
export function isIdName(name: string): boolean {
  return (
    /(^|[_ .-])id$|(user|item|movie|product|customer|order|sample|patient)id$/i.test(name) || /[a-z]I[dD]$/.test(name)
  );
}

/** An id's name, or that of a thing that has one. */
export function isEntityName(name: string): boolean {
  return isIdName(name) || ENTITY.test(wordsOf(name));
}

/** Such as `mouse` in `mouse12`, or `S` in `S3`. */
export function isSampleName(name: string): boolean {
  return new RegExp(`^(${SAMPLES}|s|gsm|srr)$`).test(wordsOf(name));
}

export function isMeasurementName(name: string): boolean {
  return !isEntityName(name) && MEASUREMENT.test(wordsOf(name));
}

/** Of a column that tells a row's repeated measurements apart. */
export function isOccasionName(name: string): boolean {
  return /^(visit|time ?point|wave|replicate|rep|occasion)\b/.test(wordsOf(name));
}

export function isTimeName(name: string): boolean {
  return /^(time|date|timestamp|datetime)$/i.test(name);
}

/** Of a column that holds a cell's value or its time, and so no ids. */
export function isValueName(name: string): boolean {
  return /^(rating|stars?|value|year)$/i.test(name) || isCountName(name) || isTimeName(name) || isMeasurementName(name);
}

/** Whether two names differ only as `user`, `Users`, `userId` and `user_id` do. */
export function haveOneStem(first: string, second: string): boolean {
  const stemOf = (name: string) => wordsOf(name).replace(/(?<=.)( ?id|s)$/, "");
  return stemOf(first) !== "" && stemOf(first) === stemOf(second);
}

/** Whether two names speak of the same things, as the file `movies` and the column `movieId` do, or `items` and `product`. */
export function areKindred(first: string, second: string): boolean {
  const [own, other] = [first, second].map((name) =>
    wordsOf(name)
      .split(" ")
      .map((word) => word.replace(/(id|s)$/, ""))
      .filter((word) => word.length > 2)
      .map((word) => [USERS, ITEMS].find((kind) => kind.split("|").includes(word)) ?? word),
  );
  return own.some((word) => other.includes(word));
}
