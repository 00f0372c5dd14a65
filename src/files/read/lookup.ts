import type { InputFile } from "../base/options.js";
import { checkRowCount } from "../formats/columnar.js";
import { withoutFloatMarks } from "../layout/row-ids.js";
import { openSheet } from "../sheets/sheet.js";
import { cleanField } from "../text/csv.js";

/** The first two columns of a file that lists ids or gives them names. */
export async function readLookup(file: InputFile): Promise<{ header: string[]; ids: string[]; texts: string[] }> {
  const [sheet, ids, texts] = [await openSheet(file), [] as string[], [] as string[]];
  checkRowCount(file, sheet.columnar?.rows ?? 0);
  for await (const { records } of sheet.batches())
    for (const [id, text = ""] of records) texts[ids.push(cleanField(id)) - 1] = cleanField(text);
  return { header: sheet.names, ids: withoutFloatMarks(ids), texts };
}
