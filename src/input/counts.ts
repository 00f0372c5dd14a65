/** Whether a column's name says that it counts purchases or clicks, and so holds no ratings. */
export function isCountName(name: string): boolean {
  return /^(quantity|qty|units|count|plays|clicks|views|purchases|orders|listens)$/i.test(name);
}
