import type { View, ViewData } from "../data/view.js";

export function createView(read: View["read"], beginReading?: View["beginReading"]): View {
  return { isView: true, read, beginReading };
}

export function viewOf(data: ViewData): View {
  return createView((name) => ({ ...data, name }));
}
