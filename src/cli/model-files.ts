// Files that are read against a saved model: cells to predict, test data and new entities.
import type { Id } from "../data/ids.js";
import { unusedOf, type Variable } from "../data/schema.js";
import type { CellValue } from "../data/values.js";
import { badInput, PcmfError, show, showAll } from "../errors.js";
import { advised } from "../files/advice/advise.js";
import { typedColumns } from "../files/cells.js";
import { columnName, optionName, sameName } from "../files/columns.js";
import { FILE_OPTIONS } from "../files/flags.js";
import { idsAsKept, rolesAsKept } from "../files/kept-reading.js";
import { type InputFile, viewName } from "../files/options.js";
import { openFile, readOpened, reportOf, viewFiles } from "../files/read.js";
import type { Context, Reading } from "../files/reading.js";
import { withoutFloatMarks } from "../files/row-ids.js";
import type { Sheet } from "../files/sheet.js";
import { typedVariables } from "../model/columns.js";
import { findView } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel, type ViewInfo } from "../model/model.js";
import type { Entity } from "../model/subject.js";
import { observationOf } from "../observe/kinds.js";
import { count } from "../words.js";
import { describeFile } from "./describe-files.js";
import { checkTableIds, idColumns } from "./id-columns.js";
import { remark } from "./output.js";

export function namedView(model: ReadOnlyModel, name: string): ViewInfo {
  const view = model.views.find((own) => own.name === name);
  if (view) return view;
  throw new PcmfError(
    "unknown-view",
    `The model has no view ${show(name)}. It has ${showAll(model.views.map((own) => own.name))}.`,
  );
}

/** A set as the model spells it. */
export function namedSet(model: ReadOnlyModel, name: string): string {
  return model.views.flatMap(({ rowSet, columnSet }) => [rowSet, columnSet]).find((set) => sameName(set, name)) ?? name;
}

/** The set of this name, or else the only one that has any of these ids. */
export function setWith(model: ReadOnlyModel, ids: readonly string[], name?: string): string {
  if (name !== undefined) return namedSet(model, name);
  const all = [...new Set(model.views.flatMap(({ rowSet, columnSet }) => [rowSet, columnSet]))];
  const sets = all.filter((set) => ids.length === 0 || ids.some((id) => model.has(set, id)));
  if (sets.length === 1) return sets[0];
  if (sets.length === 0)
    throw new PcmfError("unknown-id", `None of the model's sets has id ${showAll(ids)}. They are ${showAll(all)}.`);
  const problem = ids.length === 1 ? `Id ${show(ids[0])} is in several sets.` : "The model has several sets.";
  throw new PcmfError("bad-option", `${problem} Pass --set with one of ${showAll(sets)}.`);
}

/** The view that a file is about: the one named, else the one its header or its file name points to. */
export function viewFor(
  model: ReadOnlyModel,
  sheet: Pick<Sheet, "names" | "file" | "sample">,
  name?: string,
): ViewInfo {
  if (name !== undefined) return namedView(model, name);
  const { views } = model;
  const has = (set: string) => sheet.names.some((own) => sameName(own, set));
  const knowsColumns = ({ columnSet, categories }: ViewInfo) =>
    [...sheet.names, sheet.sample.records[0]?.[1] ?? ""].some(
      (id) => model.has(columnSet, id) || categories.some(({ column }) => column === id),
    );
  const tables = views.filter((view) => has(view.rowSet) && observationOf(view).hasVariables);
  const both = views.filter(({ rowSet, columnSet }) => has(rowSet) && has(columnSet));
  const sameFile = views.filter((view) => view.name === viewName(sheet.file));
  const found = [both, sameFile, views, tables.filter(knowsColumns)].find((candidates) => candidates.length === 1);
  if (found) return found[0];
  const choices = views.map((view) => `${view.name} (${view.rowSet} × ${view.columnSet})`).join(", ");
  throw new PcmfError(
    "ambiguous-file",
    `${sheet.file.path}: its header does not single out a view. Pass --view with one of: ${choices}.`,
  );
}

export function modelVariables(model: ReadOnlyModel, view: string): Variable[] {
  const fitted = fittedOf(model);
  return typedVariables(fitted, findView(fitted, view));
}

/** The model settles these. */
const SETTLED = ["kind", "types", "categories", "numbers", "rowSet", "columnSet", "weight", "byPosition", "zeros"];

/** A sheet with the options that its view calls for. */
function asInModel(model: ReadOnlyModel, view: ViewInfo, given: Sheet, isUpdate?: boolean): Sheet {
  const kept = findView(fittedOf(model), view.name).reading;
  const sheetWith = (own: InputFile["options"]) => ({ ...given, file: { ...given.file, options: own } });
  const options = idsAsKept(given, kept);
  if (options.transpose) return sheetWith(options);
  const isVariable = (id: string) =>
    model.has(view.columnSet, id) || view.categories.some(({ column }) => column === id);
  options.layout ??= given.names.slice(options.noId && given.names.length < 2 ? 0 : 1).some(isVariable)
    ? "wide"
    : "long";
  if (options.layout === "wide") {
    const row = given.names.findIndex((name) => sameName(name, view.rowSet));
    return sheetWith(row < 0 || options.noId ? options : { ...options, row: options.row ?? optionName(given, row) });
  }
  options.noId = given.file.options?.noId;
  const [row, column] = idColumns(sheetWith(options), model, view, isUpdate).map((place) => columnName(given, place));
  return sheetWith(rolesAsKept(sheetWith({ ...options, row: options.row ?? row, column }), kept));
}

interface Purpose extends Pick<Context, "storeLines"> {
  /** The view that all the files belong to. */
  view?: string;
  /** Lines without ids are numbered after the model's. */
  areNew?: boolean;
  /** New ids will be saved in the model, so they must be beyond doubt. */
  isUpdate?: boolean;
}

async function readOne(
  model: ReadOnlyModel,
  given: InputFile,
  name: string | undefined,
  firstRows: Map<string, number> | undefined,
  { isUpdate, storeLines }: Purpose,
): Promise<[ViewInfo, Reading]> {
  const opened = await openFile(given);
  const view = viewFor(model, opened ?? { file: given, names: [], sample: { records: [], lines: [] } }, name);
  const sheet = opened && asInModel(model, view, opened, isUpdate);
  const options = { ...(sheet?.file ?? given).options, kind: view.kind };
  if (observationOf(view).absentIsZero) options.duplicates ??= "sum";
  const { sets } = fittedOf(model);
  const ends = sets
    .filter(({ name: set }) => set === view.rowSet || set === view.columnSet)
    .map(({ ids }) => String(ids.at(-1)));
  const firstRow =
    firstRows && (firstRows.get(view.name) ?? Number(sets.find((set) => set.name === view.rowSet)?.ids.at(-1)) + 1);
  const reading = await readOpened({ ...given, options }, sheet, {
    known: modelVariables(model, view.name),
    keepsFloatIds: ends.some((id) => withoutFloatMarks([id])[0] !== id),
    firstRow,
    storeLines,
  });
  if (firstRow !== undefined && reading.table?.layout.key.length === 0) {
    if (Number.isNaN(firstRow))
      throw badInput(
        `${given.path}: view ${show(view.name)} has ids, but this file has none. Add a column ${show(view.rowSet)}.`,
      );
    firstRows?.set(view.name, firstRow + reading.table.ids.length);
  }
  if (isUpdate && reading.table) checkTableIds(reading, model, view);
  const columnSet = reading.layout === "wide" ? undefined : view.columnSet;
  reading.data = { ...reading.data, name: view.name, rowSet: view.rowSet, columnSet, mayBeCodes: false };
  return [view, reading];
}

/** Reads files of cells for the model's views, each as its view calls for. */
export async function readForModel(
  model: ReadOnlyModel,
  files: InputFile[],
  purpose: Purpose,
): Promise<[ViewInfo, Reading][]> {
  const { view: name, areNew } = purpose;
  const attempt = async (given: InputFile[]) => {
    const [read, firstRows] = [[] as [ViewInfo, Reading][], areNew ? new Map<string, number>() : undefined];
    // Files of one name may follow each other here without being stacked.
    const [stacked, single] = [true, false].map((wanted) =>
      given.filter(({ options }) => Boolean(options?.stack) === wanted),
    );
    for (const file of [...viewFiles(stacked), ...single]) {
      const own = model.views.some((view) => view.name === file.options?.name) || !file.options?.stack;
      read.push(await readOne(model, file, name ?? (own ? file.options?.name : undefined), firstRows, purpose));
    }
    return read;
  };
  const read = await advised(
    files,
    attempt,
    FILE_OPTIONS.filter((key) => !SETTLED.includes(key)),
  );
  for (const [view, reading] of read) {
    const { file, list } = reading;
    if (list && findView(fittedOf(model), view.name).reading?.eventWeights && !file.options?.eventWeights)
      remark(`${file.path} has no column of events, so each line counts 1. If it has one, name it with --event.`);
    remark(describeFile(reportOf(reading), reading.stored ? "line" : "cell"));
  }
  return read;
}

/** Whether a file of bare pairs was read for a view of measurements, so that each cell got a 1. */
export function lacksValues({ layout, value, data }: Reading): boolean {
  return layout === "long" && value === undefined && observationOf(data).isMeasured;
}

function* cellsOf(
  { data, table }: Reading,
  known: Variable[],
): Generator<[row: string, column: string, value: CellValue]> {
  const { rowIds, columnIds, starts, columns, values, variables } = data;
  // The model encodes levels, dates and censored readings itself, and says which levels it lacks.
  if (table && variables.some(({ type, law }) => !["number", "text"].includes(type) || law)) {
    const [ids, unused] = [table.ids, unusedOf(variables)];
    const [names, typed] = [table.variables.map((column) => columnName(table, column)), typedColumns(table, known)];
    for (const [record, id] of ids.entries())
      for (const [index, name] of names.entries()) if (!unused.includes(name)) yield [id, name, typed[index][record]];
    return;
  }
  for (const [row, id] of rowIds.entries())
    for (let cell = starts[row]; cell < starts[row + 1]; cell++)
      yield [String(id), String(columnIds[columns[cell]]), values[cell]];
}

/** Folds in every entity of one set that the files hold. The set defaults to the first file's rows. */
export async function foldInFiles(
  model: ReadOnlyModel,
  files: InputFile[],
  setName?: string,
): Promise<{ set: string; entities: Map<string, Entity> }> {
  const cells = new Map<string, Map<string, [Id, CellValue][]>>();
  let set = setName === undefined ? undefined : namedSet(model, setName);
  for (const [view, reading] of await readForModel(model, files, { areNew: true })) {
    if (lacksValues(reading)) remark(`${reading.file.path} has no column of values, so each cell is taken as 1.`);
    set ??= view.rowSet;
    for (const [row, column, value] of cellsOf(reading, modelVariables(model, view.name))) {
      const [id, across] = view.rowSet === set ? [row, column] : [column, row];
      const own = cells.get(id) ?? new Map();
      cells.set(id, own.set(view.name, own.get(view.name) ?? []));
      own.get(view.name).push([across, value]);
    }
  }
  const entities = new Map([...cells].map(([id, own]) => [id, model.foldIn(set as string, Object.fromEntries(own))]));
  const ignored = new Set([...entities.values()].flatMap((entity) => entity.ignored.map(({ id }) => id)));
  remark(
    `Folded in ${count(entities.size, `${set} value`)}.${ignored.size > 0 ? ` Left out cells with ids that the model does not know: ${showAll([...ignored])}.` : ""}`,
  );
  const known = [...entities.keys()].filter((id) => model.has(set as string, id));
  if (known.length > 0)
    remark(
      `The model already has ${showAll(known)}. Folding in goes by the new cells alone. To add them to the earlier ones, use pcmf update.`,
    );
  return { set: set as string, entities };
}
