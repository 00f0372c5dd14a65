/** What went wrong. Codes are stable; the wording of messages is not. */
export type ErrorCode =
  | "bad-input"
  | "bad-option"
  | "duplicate-cell"
  | "ambiguous-file"
  | "unknown-view"
  | "unknown-set"
  | "unknown-id"
  | "limit"
  | "bad-model"
  | "newer-model"
  | "unsupported-runtime"
  | "worker-failed";

/** One program may hold several copies of pcmf. This key is the same in all. */
const IS_PCMF_ERROR = Symbol.for("pcmf.error");

/** Every error that pcmf throws on purpose. A cancelled fit rejects with its signal's reason instead. */
export class PcmfError extends Error {
  override readonly name = "PcmfError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
    Object.defineProperty(this, IS_PCMF_ERROR, { value: true });
  }

  /** @internal An error from any copy is a `PcmfError`. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    // biome-ignore lint/complexity/noThisInStatic: subclasses inherit this method, and must not match every error.
    return this === PcmfError ? IS_PCMF_ERROR in Object(value) : super[Symbol.hasInstance](value);
  }
}

export function badInput(message: string): PcmfError {
  return new PcmfError("bad-input", message);
}

/** A value as a message shows it: text in quotes, and cut short. */
export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 57)}...` : value);
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return String(value);
}

/** The first few of a list, for a message. */
export function showAll(values: readonly unknown[], most = 8): string {
  const shown = values.slice(0, most).map(show).join(", ");
  return values.length > most ? `${shown} and ${values.length - most} more` : shown;
}
