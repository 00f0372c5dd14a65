import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { graphOf } from "../../src/data/graph.ts";
import { Workspace } from "../../src/engine/workspace.ts";
import { randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const sources = readdirSync("src", { recursive: true })
  .filter((path) => /\.tsx?$/.test(path) && path.includes("/"))
  .map((path) => ({ path, text: readFileSync(join("src", path), "utf8") }));

test("imports run one way, down the table of docs/architecture.md", () => {
  const layers = readFileSync("docs/architecture.md", "utf8").match(/^\| `src\/[^|]*/gm);
  // A predictor's or a scorer's files belong to the model, or if they train it, to the fit.
  const folderOf = (path) =>
    !/^(predictors|scorers)\//.test(path) ? path.split("/")[0] : /train/.test(path) ? "fit" : "model";
  const layerOf = (path) => layers.findIndex((row) => row.includes(`\`src/${folderOf(path)}\``));
  expect(sources.filter(({ path }) => layerOf(path) < 0)).toEqual([]);
  const upward = sources.flatMap(({ path, text }) =>
    [...text.matchAll(/from "(\.\.?\/[^"]+)"/g)]
      .map(([, target]) => join(dirname(path), target))
      .filter((target) => layerOf(target) >= 0 && layerOf(target) < layerOf(path))
      .map((target) => `${path} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("the folders of src/files run one way too, and no file is in a circle", () => {
  const order = [...readFileSync("docs/architecture.md", "utf8").matchAll(/^\| `(\w+)\/` /gm)].map(([, name]) => name);
  const files = sources.filter(({ path }) => /^files\/.*\//.test(path));
  const rankOf = (path) => order.indexOf(path.split("/")[1]);
  const importsOf = ({ path, text }) =>
    [...text.matchAll(/from "(\.\.?\/[^"]+)\.js"/g)]
      .map(([, target]) => `${join(dirname(path), target)}.ts`)
      .filter((target) => target.startsWith("files/"));
  expect(
    files
      .filter((file) => rankOf(file.path) < 0 || importsOf(file).some((target) => rankOf(target) < rankOf(file.path)))
      .map(({ path }) => path),
  ).toEqual([]);
  const left = new Map(files.map((file) => [file.path, importsOf(file)]));
  for (const _ of files)
    for (const [path, targets] of left) if (!targets.some((target) => left.has(target))) left.delete(path);
  expect([...left.keys()]).toEqual([]);
});

test("the library's messages name no flags", () => {
  const library = sources.filter(({ path }) => !/^(cli|blocks)\//.test(path));
  expect(library.filter(({ text }) => /[ "`]--[a-z]{3}/.test(text)).map(({ path }) => path)).toEqual([]);
});

test("what a kind of view does is asked of its observation, never of its name", () => {
  expect(sources.filter(({ text }) => /kind [!=]== "/.test(text)).map(({ path }) => path)).toEqual([]);
});

test("a workspace gives zeroed blocks that never overlap, in whatever order they are freed", () => {
  const [workspace, random] = [new Workspace(), randomSource("blocks")];
  const held = new Map();
  const take = (how) => {
    const length = 1 + random.below(500);
    const address = workspace[how](length);
    expect(workspace.bytes(address, length).every((byte) => byte === 0)).toBe(true);
    workspace.bytes(address, length).fill(1 + (address % 251));
    return [address, length];
  };
  const free = (address) => {
    expect(workspace.bytes(address, held.get(address)).every((byte) => byte === 1 + (address % 251))).toBe(true);
    workspace.free(address);
    held.delete(address);
  };
  const start = workspace.scoped(() => workspace.allocate(1));
  for (const _ of range(2000)) {
    workspace.scoped(() => {
      take("allocate");
      if (held.size > random.below(40)) free(random.pick([...held.keys()]));
      else held.set(...take("hold"));
      take("allocate");
    });
  }
  for (const address of [...held.keys()]) free(address);
  expect(workspace.allocate(100_000)).toBe(start);
});

test("a view is on a cycle exactly when its sets stay joined without it", () => {
  const random = randomSource("graphs");
  for (const _ of range(300)) {
    const drawn = range(1 + random.below(7)).map(() => random.shuffle(range(6)).slice(0, 2));
    const used = [...new Set(drawn.flat())];
    const pairs = drawn.map((pair) => pair.map((set) => used.indexOf(set)));
    const joinedWithout = (view) => {
      const reached = new Set([pairs[view][0]]);
      for (const set of reached)
        for (const [other, pair] of pairs.entries())
          if (other !== view && pair.includes(set)) reached.add(pair[0]).add(pair[1]);
      return reached.has(pairs[view][1]);
    };
    expect(graphOf(pairs).onCycle).toEqual(pairs.map((_, view) => joinedWithout(view)));
  }
});
