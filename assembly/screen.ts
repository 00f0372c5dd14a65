// Rules out most of a set for one query, from products of 16-bit vectors, which take a quarter of the steps.
// A panel holds 32 vectors: for each pair of coordinates, the 32 pairs side by side.
import { at, multiplyAdd } from "./simd";

/** Appends the places among four whose bound reaches the threshold. Returns the end of the list. */
function passing(
  products: v128,
  place: i32,
  lengths: usize,
  shifts: usize,
  unit: v128,
  threshold: v128,
  end: usize,
): usize {
  const scaled = f32x4.mul(f32x4.convert_i32x4_s(products), unit);
  const bounds = multiplyAdd(scaled, v128.load(at(lengths, place)), v128.load(at(shifts, place)));
  for (let lanes = i32x4.bitmask(f32x4.ge(bounds, threshold)); lanes != 0; lanes &= lanes - 1, end += 4)
    store<i32>(end, place + ctz(lanes));
  return end;
}

/**
 * Writes the places in whole panels `from` … `to` − 1 at which (vector · query + slack) · unit · length + shift ≥ threshold.
 * Returns how many.
 */
export function screen(
  panels: usize,
  pairs: i32,
  lengths: usize,
  from: i32,
  to: i32,
  query: usize,
  slack: i32,
  unit: f32,
  shifts: usize,
  threshold: f32,
  out: usize,
): i32 {
  let end = out;
  for (let place = from; place < to; place += 32) {
    let s0 = i32x4.splat(slack),
      s1 = s0,
      s2 = s0,
      s3 = s0;
    let s4 = s0,
      s5 = s0,
      s6 = s0,
      s7 = s0;
    for (let pair = 0, row = panels + ((place as usize) << 2) * pairs; pair < pairs; pair++, row += 128) {
      const own = v128.load32_splat(at(query, pair));
      s0 = i32x4.add(s0, i32x4.dot_i16x8_s(v128.load(row), own));
      s1 = i32x4.add(s1, i32x4.dot_i16x8_s(v128.load(row, 16), own));
      s2 = i32x4.add(s2, i32x4.dot_i16x8_s(v128.load(row, 32), own));
      s3 = i32x4.add(s3, i32x4.dot_i16x8_s(v128.load(row, 48), own));
      // Never true. It ends the block, so that the next four loads do not join these and spill.
      if (row == 0) break;
      s4 = i32x4.add(s4, i32x4.dot_i16x8_s(v128.load(row, 64), own));
      s5 = i32x4.add(s5, i32x4.dot_i16x8_s(v128.load(row, 80), own));
      s6 = i32x4.add(s6, i32x4.dot_i16x8_s(v128.load(row, 96), own));
      s7 = i32x4.add(s7, i32x4.dot_i16x8_s(v128.load(row, 112), own));
    }
    const units = f32x4.splat(unit),
      least = f32x4.splat(threshold);
    end = inline.always(passing(s0, place, lengths, shifts, units, least, end));
    end = inline.always(passing(s1, place + 4, lengths, shifts, units, least, end));
    end = inline.always(passing(s2, place + 8, lengths, shifts, units, least, end));
    end = inline.always(passing(s3, place + 12, lengths, shifts, units, least, end));
    end = inline.always(passing(s4, place + 16, lengths, shifts, units, least, end));
    end = inline.always(passing(s5, place + 20, lengths, shifts, units, least, end));
    end = inline.always(passing(s6, place + 24, lengths, shifts, units, least, end));
    end = inline.always(passing(s7, place + 28, lengths, shifts, units, least, end));
  }
  return ((end - out) >> 2) as i32;
}
