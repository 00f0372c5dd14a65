import { findId, type Id } from "../data/ids.js";
import type { Variable, VariableType } from "../data/schema.js";
import { toNumber } from "../data/values.js";
import type { ViewData } from "../data/view.js";
import { categoryCodec } from "./category.js";
import { censoredIn, standIn } from "./censored.js";
import type { Codec } from "./codec.js";
import { dateCodec } from "./date.js";
import { orderedCodec } from "./ordered.js";

function numberCodec(variable: Variable): Codec {
  const { id, law } = variable;
  const encode = (value: unknown) => {
    const censored = law && censoredIn(variable, value);
    return censored ? standIn(law, censored) : toNumber(value);
  };
  return {
    columns: [id],
    isNumber: true,
    encode: (values) => [values.map(law ? encode : toNumber)],
    unknown: () => [],
    decode: ([prediction]) => prediction,
  };
}

/** Free text and a design's columns are not fitted. */
function textCodec({ id }: Variable): Codec {
  return { columns: [], isNumber: false, encode: () => [], unknown: () => [id], decode: () => "" };
}

const CODECS: Record<VariableType, (variable: Variable) => Codec> = {
  number: numberCodec,
  category: categoryCodec,
  list: categoryCodec,
  ordered: orderedCodec,
  date: dateCodec,
  text: textCodec,
  design: textCodec,
};

export const VARIABLE_TYPES = Object.keys(CODECS) as VariableType[];

export function codecOf(variable: Variable): Codec {
  return CODECS[variable.type](variable);
}

/** A variable with its codec, and where its columns lie among the sorted ids of a view's columns. */
export interface PlacedVariable extends Variable {
  codec: Codec;
  places: number[];
}

export function placeVariables(variables: readonly Variable[], columnIds: readonly Id[]): PlacedVariable[] {
  return variables.map((variable) => {
    const codec = codecOf(variable);
    // V8 adds to a spread copy ten times as slowly.
    return Object.assign({}, variable, { codec, places: codec.columns.map((column) => findId(columnIds, column)) });
  });
}

/** By column: the number of the variable that it is a part of, or −1 for a column that is a value by itself. */
export function columnGroups({ variables, columnIds }: Pick<ViewData, "variables" | "columnIds">): Int32Array {
  const groups = new Int32Array(columnIds.length).fill(-1);
  placeVariables(variables, columnIds).forEach(({ codec, places }, index) => {
    for (const place of codec.isNumber ? [] : places) groups[place] = index;
  });
  return groups;
}
