// A file of new cells is read as the fit's file was. Otherwise a purchase that counted 10 would count 1, or −999 be taken for a value.
import type { Clock } from "../data/clock.js";
import type { KeptReading } from "../data/view.js";
import { columnName, findColumn, findColumns, findKey, matchColumns, sameName } from "./columns.js";
import { rolesByName } from "./events.js";
import { joinList } from "./flags.js";
import type { Layout } from "./layout.js";
import { markersByColumn } from "./missing.js";
import type { FileOptions } from "./options.js";
import type { Sheet } from "./sheet.js";

const ROLES = ["value", "cellWeight", "time", "event"] as const;

/** Undefined if there is nothing to keep. */
export function readingToKeep(sheet: Sheet, layout: Layout, clock?: Clock): KeptReading | undefined {
  const options = sheet.file.options ?? {};
  const { eventWeights, halfLife, ignore, keep, missing, byPosition } = options;
  const named = (columns: number[]) => columns.map((column) => columnName(sheet, column));
  const kept: KeptReading = { missing, key: layout.key.length === 1 || byPosition ? undefined : named(layout.key) };
  if (
    layout.layout === "long" &&
    [...ROLES.map((role) => options[role]), eventWeights, halfLife, ignore, keep].some((own) => own !== undefined)
  ) {
    for (const role of ROLES) kept[role] = layout[role] === undefined ? undefined : columnName(sheet, layout[role]);
    Object.assign(kept, {
      ignore: named(keep ? layout.unused : findColumns(sheet, ignore)),
      eventWeights,
      halfLife,
      clock,
    });
  }
  // A later file may have its values in another place.
  if (layout.layout === "long" && layout.value !== undefined) kept.value ??= sheet.names[layout.value] || undefined;
  return Object.values(kept).some((own) => own !== undefined) ? kept : undefined;
}

/** How a later file names its rows and marks its gaps, unless its own options say. */
export function idsAsKept(sheet: Sheet, { key, missing }: KeptReading = {}): FileOptions {
  const given = sheet.file.options ?? {};
  const has = (columns: string) => columns === "*" || matchColumns(sheet, columns).length > 0;
  const markers = new Map(markersByColumn({ missing }).filter(([columns]) => has(columns)));
  for (const [columns, own] of markersByColumn(given)) markers.set(columns, [...(markers.get(columns) ?? []), ...own]);
  const hasKey = key?.every(has) && given.row === undefined && !given.noId && !given.transpose;
  return {
    ...given,
    ...(markers.size > 0 && { missing: Object.fromEntries(markers) }),
    ...(hasKey && key && (key.length > 0 ? { row: joinList(key) } : { noId: true })),
  };
}

/** A long file's own options, and those of the `kept` ones that it has the columns for. */
export function rolesAsKept(sheet: Sheet, kept: KeptReading = {}): FileOptions {
  const given = sheet.file.options ?? {};
  const taken = [
    ...(findKey(sheet) ?? []),
    ...findColumns(sheet, given.ignore),
    ...[given.column, ...ROLES.map((role) => given[role])].flatMap((name) =>
      name === undefined ? [] : findColumn(sheet, name),
    ),
  ];
  const free = [...sheet.names.keys()].filter((column) => !taken.includes(column));
  const isFree = (name?: string) => name !== undefined && free.some((own) => sameName(columnName(sheet, own), name));
  const options = { ...given, ignore: [...(given.ignore ?? []), ...(kept.ignore?.filter(isFree) ?? [])] };
  for (const role of ROLES) if (isFree(kept[role])) options[role] ??= kept[role];
  const named = rolesByName(sheet, free, kept.event !== undefined);
  if (kept.eventWeights && (options.event ?? named.event) !== undefined)
    options.eventWeights = { ...kept.eventWeights, ...given.eventWeights };
  if ((options.time ?? named.time) !== undefined) options.halfLife ??= kept.halfLife;
  return options;
}
