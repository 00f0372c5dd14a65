// AssemblyScript: the Gram kernel on its own, and the fastest loop of multiplies and adds to compare it with.
import { accumulateGram } from "../assembly/gram";
import { multiplyAdd } from "../assembly/simd";

export function gram(times: i32, strips: i32): void {
  for (let n = 0; n < times; n++) accumulateGram(0, 64, strips, 32768, (strips as usize) << 4);
}

/** Twelve independent chains, 48 multiply-adds a turn. */
export function peak(times: i32): void {
  const scale = v128.load(0),
    shift = v128.load(16);
  let a = v128.load(32),
    b = v128.load(48),
    c = v128.load(64),
    d = v128.load(80),
    e = v128.load(96),
    f = v128.load(112);
  let g = v128.load(128),
    h = v128.load(144),
    i = v128.load(160),
    j = v128.load(176),
    k = v128.load(192),
    l = v128.load(208);
  for (let n = 0; n < times; n++) {
    a = multiplyAdd(a, scale, shift);
    b = multiplyAdd(b, scale, shift);
    c = multiplyAdd(c, scale, shift);
    d = multiplyAdd(d, scale, shift);
    e = multiplyAdd(e, scale, shift);
    f = multiplyAdd(f, scale, shift);
    g = multiplyAdd(g, scale, shift);
    h = multiplyAdd(h, scale, shift);
    i = multiplyAdd(i, scale, shift);
    j = multiplyAdd(j, scale, shift);
    k = multiplyAdd(k, scale, shift);
    l = multiplyAdd(l, scale, shift);
  }
  v128.store(
    60000,
    multiplyAdd(multiplyAdd(a, b, c), multiplyAdd(d, e, f), multiplyAdd(multiplyAdd(g, h, i), j, multiplyAdd(k, l, l))),
  );
}
