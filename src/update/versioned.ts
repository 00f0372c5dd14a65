/**
 * A map by the text of an id, whose next version costs a copy of one array. A `Map` would hash every key again. The versions share
 * their slots, so only the newest may be set.
 */
export class Versioned<Value> {
  constructor(
    readonly pairs: [id: string, value: Value][] = [],
    private readonly slots = new Map(pairs.map(([id], slot) => [id, slot])),
  ) {}

  get(id: string): Value | undefined {
    return this.pairs[this.slots.get(id) ?? this.pairs.length]?.[1];
  }

  set(id: string, value: Value): void {
    const slot = this.slots.get(id) ?? this.pairs.length;
    this.slots.set(id, slot);
    this.pairs[slot] = [id, value];
  }

  /** Where another version has branched off and taken more slots, this one makes its own. */
  following(): Versioned<Value> {
    return new Versioned(this.pairs.slice(), this.slots.size > this.pairs.length ? undefined : this.slots);
  }
}
