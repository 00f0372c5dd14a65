import type { Threading } from "./types.js";

export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** workerd has no workers. */
export function threading(): Threading | undefined {
  return undefined;
}
