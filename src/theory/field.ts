import { badOption, wholeNumber } from "../checks.js";

function leastFactor(number: number): number {
  if (number % 2 === 0) return 2;
  for (let factor = 3; factor * factor <= number; factor += 2) if (number % factor === 0) return factor;
  return number;
}

export function checkField(size: unknown): number {
  const field = wholeNumber("field", size, 2, 2 ** 40);
  const prime = leastFactor(field);
  let rest = field;
  while (rest % prime === 0) rest /= prime;
  if (rest !== 1) throw badOption("field", "a prime power, such as 2, 3, 4 or 5", size);
  return field;
}

/** Up to 2²⁶, so that a product of two elements is exact in a double. */
export function checkPrime(size: unknown): number {
  const prime = wholeNumber("field", size, 2, 2 ** 26);
  if (leastFactor(prime) !== prime) throw badOption("field", "a prime", size);
  return prime;
}
