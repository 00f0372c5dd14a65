import alea from "seedrandom/lib/alea.js";
import { badOption } from "./checks.js";

export type Seed = number | string;

export interface Random {
  /** Uniform on [0, 1). */
  uniform(): number;
  normal(): number;
}

/** A stream of its own for each `purpose`, so that one use of randomness never shifts another. */
export function createRandom(seed: Seed, purpose: string): Random {
  if (typeof seed !== "string" && !Number.isFinite(seed)) throw badOption("seed", "a number or a string", seed);
  const uniform = alea(`${seed}/${purpose}`);
  return {
    uniform,
    normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()),
  };
}

/** 0 … count − 1 in random order. */
export function shuffled(count: number, random: Random): Int32Array {
  const order = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    const j = Math.floor(random.uniform() * (i + 1));
    order[i] = order[j];
    order[j] = i;
  }
  return order;
}
