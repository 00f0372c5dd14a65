import { at } from "./simd";

/** Turns `starts`, zero on entry, into the first cell of each of `columns` columns, and the cell count. */
export function countColumns(neighbours: usize, cells: i32, columns: i32, starts: usize): void {
  for (let cell = 0; cell < cells; cell++) {
    const counter = at(starts, load<i32>(at(neighbours, cell)) + 1);
    store<i32>(counter, load<i32>(counter) + 1);
  }
  for (let j = 0; j < columns; j++)
    store<i32>(at(starts, j + 1), load<i32>(at(starts, j + 1)) + load<i32>(at(starts, j)));
}

/** Copies cells from row order to column order. `next` holds each column's first cell and is used up. */
export function transposeCells(
  starts: usize,
  rows: i32,
  neighbours: usize,
  values: usize,
  next: usize,
  outNeighbours: usize,
  outValues: usize,
): void {
  for (let i = 0; i < rows; i++) {
    for (let cell = load<i32>(at(starts, i)), end = load<i32>(at(starts, i + 1)); cell < end; cell++) {
      const cursor = at(next, load<i32>(at(neighbours, cell))),
        place = load<i32>(cursor);
      store<i32>(cursor, place + 1);
      store<i32>(at(outNeighbours, place), i);
      store<f32>(at(outValues, place), load<f32>(at(values, cell)));
    }
  }
}
