// What a release promises: saved models keep opening, and the interface keeps working.
import { readFileSync } from "node:fs";
import crc32 from "crc-32";
import { load } from "pcmf";
import ts from "typescript";
import { expect, test } from "vitest";
import { answersOf } from "../support/answers.mjs";
import { scratchFolder } from "../support/command.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { SAVED_MODELS } from "../support/saved-models.mjs";

const saved = readFileSync("test/fixtures/format-1/automatic.pcmf");

test.each(SAVED_MODELS)("%s opens and answers as it always has", (path) => {
  expect(answersOf(load(readFileSync(path)))).toEqual(JSON.parse(readFileSync(path.replace(".pcmf", ".json"))));
});

test("a model opens from any alignment, and owns its bytes unless it borrows them", () => {
  const expected = answersOf(load(saved));
  const shifted = Buffer.concat([Buffer.alloc(3), saved]).subarray(3);
  const own = Buffer.from(saved);
  const models = [load(shifted, { borrow: true }), load(own), load(Uint8Array.from(saved).buffer, { borrow: true })];
  own.fill(0);
  for (const model of models) expect(answersOf(model)).toEqual(expected);
});

test("a truncated, altered or newer model gets a clear error", async () => {
  const random = randomSource("damage");
  for (let trial = 0; trial < 300; trial++) {
    const altered = Buffer.from(saved);
    altered[trial < 24 ? trial : random.below(saved.length)] ^= 1 << random.below(8);
    expect(await failure(() => load(altered))).toMatch(/^(bad|newer)-model/);
    expect(await failure(() => load(saved.subarray(0, trial < 30 ? trial : random.below(saved.length))))).toMatch(
      /^bad-model/,
    );
  }
  expect(await failure(() => load(Buffer.from(saved).fill(4, 4, 5)))).toMatch(/^newer-model: .*Upgrade/);
});

test("a mangled model with a valid checksum is refused or usable, and never traps", async () => {
  const random = randomSource("mangle");
  const outcomes = new Set();
  for (let trial = 0; trial < 1500; trial++) {
    const bytes = Buffer.from(readFileSync(random.pick(SAVED_MODELS)));
    const at = 24 + random.below(trial % 3 ? bytes.readUint32LE(20) : bytes.length - 24);
    bytes[at] = trial % 3 ? random.pick([..."0123456789-e"]).charCodeAt(0) : random.below(256);
    bytes.writeInt32LE(crc32.buf(bytes.subarray(12)), 8);
    const outcome = await failure(() => answersOf(load(bytes)));
    expect([trial, outcome]).toEqual([trial, expect.stringMatching(/^(no error|bad-|unknown-)/)]);
    outcomes.add(outcome.split(":")[0]);
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(["no error", "bad-model"]));
});

test("the exported declarations are the pinned ones", async () => {
  const entries = Object.entries(JSON.parse(readFileSync("package.json")).exports).filter(([, entry]) => entry.types);
  const program = ts.createProgram(
    entries.map(([, { types }]) => types),
    { module: ts.ModuleKind.NodeNext, types: [] },
  );
  const [checker, printer, pinned] = [program.getTypeChecker(), ts.createPrinter({ removeComments: true }), new Map()];
  const resolve = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  // Types that an export refers to are part of the promise too.
  const pin = (symbol) => {
    const own = (symbol.declarations ?? []).filter(
      (node) =>
        node.getSourceFile().fileName.includes("dist/types") &&
        (ts.isStatement(node) || ts.isVariableDeclaration(node)),
    );
    if (pinned.has(symbol) || own.length === 0) return;
    pinned.set(
      symbol,
      own.map((node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())).join("\n"),
    );
    const visit = (node) => {
      const found = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
      if (found) pin(resolve(found));
      ts.forEachChild(node, visit);
    };
    own.forEach(visit);
  };
  const lists = entries.map(([name, { types }]) => {
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(types)));
    exported.map(resolve).forEach(pin);
    return `// ${name.replace(".", "pcmf")}: ${exported
      .map((symbol) => symbol.name)
      .sort()
      .join(", ")}`;
  });
  await expect(`${[...lists, ...[...pinned.values()].sort()].join("\n")}\n`).toMatchFileSnapshot(
    "../fixtures/declarations.txt",
  );
});

const { pcmf } = scratchFolder();

test("the commands and their flags are the pinned ones", async () => {
  const commands = [...pcmf("--help").stdout.matchAll(/^ {2}([a-z-]+) \[options\]/gm)].map(([, name]) => name);
  const lines = commands.map(
    (name) =>
      `${name}: ${pcmf(`${name} --help`)
        .stdout.match(/(?<=^ {2}(-\w, )?)--[a-z-]+/gm)
        .join(" ")}\n`,
  );
  await expect(lines.join("")).toMatchFileSnapshot("../fixtures/flags.txt");
});
