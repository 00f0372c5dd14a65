export function T(name: string, value: number): number {
  const given = (globalThis as any).TUNE?.[name];
  return given ?? value;
}
