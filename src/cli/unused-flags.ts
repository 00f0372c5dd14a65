import { PcmfError } from "../errors.js";

/** A flag's value, by its name on the command line. */
export function flagValue(flags: object, name: string): unknown {
  return (flags as Record<string, unknown>)[name.replace(/-(.)/g, (_, letter) => letter.toUpperCase())];
}

/** Refuses the first of these flags that was given, where it would do nothing. `reason` follows its name. */
export function refuseFlags(flags: object, names: readonly string[], reason: string): void {
  const given = names.find((name) => flagValue(flags, name) !== undefined);
  if (given) throw new PcmfError("bad-option", `--${given} ${reason}. Leave it out.`);
}
