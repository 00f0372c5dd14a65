// A date is fitted as milliseconds since 1970, in UTC. Only ISO 8601 is read here: files/text/dates.ts brings other formats to it.
import type { Variable } from "../data/schema.js";
import { toNumber } from "../data/values.js";
import type { Codec } from "./codec.js";

const ISO_DATE = /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?)?$/;

export const DAY = 86_400_000;

/** The last unit that a format shows, in milliseconds, by the number of its digits. */
const STEPS: Record<number, number> = { 8: DAY, 12: 60_000, 14: 1000 };

export function dateStep(dateFormat = ""): number {
  return STEPS[dateFormat.replace(/\D/g, "").length] ?? 1;
}

/** NaN if the value is missing, and undefined if it is no date. */
export function toTime(value: unknown): number | undefined {
  if (value instanceof Date) return value.getTime();
  if (Number.isNaN(toNumber(value))) return Number.NaN;
  const [, date, day, clock = "00:00", hours = "+00", minutes = "00"] = ISO_DATE.exec(String(value).trim()) ?? [];
  const time = Date.parse(`${date}T${clock}${hours}:${minutes}`);
  // Some engines take 30 February for a day in March.
  return new Date(date).getUTCDate() === Number(day) && !Number.isNaN(time) ? time : undefined;
}

export function dateCodec({ id, dateFormat = "" }: Variable): Codec {
  const halfUnit = Math.floor(dateStep(dateFormat) / 2);
  return {
    columns: [id],
    isNumber: true,
    encode: (values) => [values.map(toTime)],
    unknown: () => [],
    decode([time]) {
      const digits = [...new Date(time + halfUnit).toISOString().replace(/\D/g, "")];
      return dateFormat.replace(/0/g, () => digits.shift() ?? "0");
    },
  };
}
