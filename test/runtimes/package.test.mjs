// The packed tarball, installed outside the checkout, in every runtime that it claims.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync, build as esbuild } from "esbuild";
import { load } from "pcmf";
import { build } from "vite";
import { beforeAll, describe, expect, test } from "vitest";
import { answersOf } from "../support/answers.mjs";
import { lacks, launchBrowser, requireRuntime, runtimesInstalled, serve } from "../support/browser.mjs";
import { scratchFolder } from "../support/command.mjs";
import { bundleWorker } from "../support/workerd.mjs";

const { folder, run, write } = scratchFolder();
const required = Boolean(process.env.PCMF_ALL_RUNTIMES);
const binary = (name) => resolve("test/runtimes/node_modules/.bin", name);
const nodeOf = (name) => resolve("test/runtimes/node_modules", name, "bin/node");
const fixture = readFileSync("test/fixtures/format-1/automatic.pcmf");

/** Fits a job large enough for threads, and questions a model that was saved elsewhere. */
const JOB = `
${readFileSync("test/support/answers.mjs", "utf8").replace("export ", "")}
async function job({ fit, load, table }) {
  const rows = Array.from({ length: 600 }, (_, i) => Array.from({ length: 400 }, (_, j) => ((i + j) % 9 ? ((i % 7) * (j % 5)) : null)));
  const model = await fit({ a: table(rows) }, { ranks: { shared: 24 }, lambda: 1, offsets: false, maxSweeps: 20, threads: 2 });
  const saved = Uint8Array.from(atob("${fixture.toString("base64")}"), (character) => character.charCodeAt(0));
  return JSON.stringify({ filled: Math.round(model.predict("a", 6, 3)), answers: answersOf(load(saved)) });
}`;
const IMPORT = 'import * as pcmf from "pcmf";';
const expectAnswers = (text) => expect(JSON.parse(text)).toEqual({ filled: 18, answers: answersOf(load(fixture)) });

function succeed(program, ...parameters) {
  const { status, stdout, stderr } = run(program, ...parameters);
  expect(status, `${stdout}${stderr}`).toBe(0);
  return stdout;
}

function bundled(contents, options) {
  return buildSync({
    stdin: { contents, resolveDir: folder },
    bundle: true,
    write: false,
    format: "esm",
    minify: true,
    logLevel: "error",
    ...options,
  }).outputFiles[0].text;
}

describe.skipIf(!runtimesInstalled && !required)("the packed package (npm ci --prefix test/runtimes)", () => {
  beforeAll(() => {
    // A copy is packed, because packing may rebuild dist/ under the other tests.
    const manifest = JSON.parse(readFileSync("package.json"));
    write("source/package.json", JSON.stringify({ ...manifest, scripts: {} }));
    succeed("cp", "-r", resolve("dist"), resolve("README.md"), resolve("LICENSE"), "source");
    succeed("npm", "pack", "./source");
    write("package.json", '{ "type": "module" }');
    succeed("npm", "install", "--prefer-offline", `./pcmf-${manifest.version}.tgz`);
    write("job.mjs", `${IMPORT}${JOB}\nconsole.log(await job(pcmf));`);
    write("job.cjs", `${JOB}\njob(require("pcmf")).then(console.log);`);
  });

  test.each([
    ["this Node, by import", process.execPath, "job.mjs"],
    ["this Node, by require", process.execPath, "job.cjs"],
    ["a current Node, by import", nodeOf("node"), "job.mjs"],
    ["a current Node, by require", nodeOf("node"), "job.cjs"],
    ["the oldest Node, by import", nodeOf("oldest-node"), "job.mjs"],
    ["the oldest Node, by require", nodeOf("oldest-node"), "job.cjs"],
    ["Deno", binary("deno"), "run", "--allow-read", "job.mjs"],
    ["Bun", binary("bun"), "job.mjs"],
  ])("runs in %s", (_, ...line) => expectAnswers(succeed(...line)));

  test("runs in workerd", async () => {
    write("edge.mjs", `${IMPORT}${JOB}\nexport default { fetch: async () => new Response(await job(pcmf)) };`);
    const worker = (await bundleWorker(join(folder, "edge.mjs"), join(folder, "edge")))();
    const text = await (await worker.dispatchFetch("http://localhost/")).text();
    await worker.dispose();
    expectAnswers(text);
  });

  test("reads and reports in the oldest Node", () => {
    write(
      "old.csv",
      Buffer.from(`id,x,café\n${"abcdefgh".replace(/./g, (id, n) => `${id},${n},${n % 3 || ""}\n`)}`, "latin1"),
    );
    const pcmf = (line) => succeed(nodeOf("oldest-node"), "node_modules/pcmf/dist/node/cli.js", ...line.split(" "));
    pcmf("fill old.csv --encoding windows-1252 --output-format parquet -o old");
    pcmf("fit old/old.parquet -o old.pcmf");
    expect(pcmf("report old.pcmf -o old.html")).toContain("2 columns for 8 rows, with no gaps");
  });

  test.each([
    ["this Node", process.execPath],
    ["the oldest Node", nodeOf("oldest-node")],
  ])("reads every format by require in %s, and reports on a model made so", (_, node) => {
    const paths = ["csv", "polars.parquet", "polars.arrow", "duckdb.json", "r.xlsx", "r.csv.gz"].map((ending) =>
      resolve(`test/fixtures/formats/people.${ending}`),
    );
    write(
      "formats.cjs",
      `const { fit, PcmfError } = require("pcmf");
      const { readFiles } = require("pcmf/files");
      import("pcmf/report").then(async ({ describeStudy }) => {
        for (const path of ${JSON.stringify(paths)}) {
          const { views } = await readFiles([{ path, content: require("node:fs").readFileSync(path) }]);
          console.log(describeStudy(await fit(views, { ranks: { shared: 1 } })).views[0].rows);
        }
        try { describeStudy({}); } catch (error) { console.log(error instanceof PcmfError); }
      });`,
    );
    expect(succeed(node, "formats.cjs")).toBe(`${"30\n".repeat(paths.length)}true\n`);
  });

  test("takes its parsers from the installed packages, in Node and through a bundler", () => {
    const inputsOf = (platform) =>
      Object.keys(
        buildSync({
          stdin: { contents: 'export * from "pcmf/files";', resolveDir: folder },
          ...{ bundle: true, write: false, metafile: true, format: "esm", platform },
        }).metafile.inputs,
      ).join();
    for (const inputs of ["node", "browser"].map(inputsOf))
      for (const parser of ["papaparse", "hyparquet", "@uwdata/flechette", "hucre"])
        expect(inputs).toContain(`node_modules/${parser}/`);
  });

  test("shows the source's names and lines in a stack trace", () => {
    write("trace.mjs", `${IMPORT}\ntry { pcmf.load(new Uint8Array(30)); } catch (error) { console.log(error.stack); }`);
    expect(succeed(process.execPath, "--enable-source-maps", "trace.mjs")).toMatch(
      /checkEnvelope .*src.model.format\.ts:\d+/,
    );
  });

  test("runs in Vercel's edge-runtime, from modules that it did not compile", async () => {
    const source = `${IMPORT}${JOB}\naddEventListener("fetch", (event) => event.respondWith(job(pcmf).then((text) => new Response(text))));`;
    const modules = [];
    const setup = ({ onResolve, onLoad }) => {
      onResolve({ filter: /\.wasm\?module$/ }, ({ path, resolveDir }) => ({
        path: join(resolveDir, path.split("?")[0]),
      }));
      onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
        contents: `export default modules[${modules.push(new WebAssembly.Module(readFileSync(path))) - 1}]`,
      }));
    };
    const { outputFiles } = await esbuild({
      stdin: { contents: source, resolveDir: folder },
      bundle: true,
      write: false,
      conditions: ["edge-light"],
      plugins: [{ name: "modules", setup }],
    });
    const runtime = new (requireRuntime("edge-runtime").EdgeRuntime)({
      extend: (context) => Object.assign(context, { modules }),
      initialCode: `WebAssembly.Module = WebAssembly.compile = undefined;\n${outputFiles[0].text}`,
    });
    expectAnswers(await (await runtime.dispatchFetch("http://localhost/")).text());
  });

  test.skipIf(lacks("Chromium")).each([
    ["a plain module script", false],
    ["a plain module script", true],
    ["a Vite build", false],
    ["a Vite build", true],
  ])("runs in Chromium from %s, on the page and in a worker (isolated: %s)", async (how, isolated) => {
    const vite = how.includes("Vite");
    const head = `${vite ? IMPORT : IMPORT.replace('"pcmf"', '"./node_modules/pcmf/dist/web/index.js"')}${JOB}`;
    write("inner.js", `${head}\njob(pcmf).then(postMessage);`);
    write(
      "page.js",
      `${head}\nwindow.results = job(pcmf).then((text) => new Promise((resolve) => { new Worker(new URL("./inner.js", import.meta.url), { type: "module" }).onmessage = ({ data }) => resolve([text, data]); }));`,
    );
    write("index.html", '<!doctype html><script type="module" src="./page.js"></script>');
    if (vite) await build({ root: folder, configFile: false, logLevel: "silent" });
    const [server, browser] = [await serve(vite ? join(folder, "dist") : folder, { isolated }), await launchBrowser()];
    const page = await browser.newPage();
    let workers = 0;
    page.on("worker", () => workers++);
    await page.goto(server.url);
    const results = await page.evaluate(() => window.results);
    await browser.close();
    server.close();
    results.forEach(expectAnswers);
    expect(workers > 1).toBe(isolated);
  });

  test("has types that resolve", () => {
    succeed(binary("publint"), "run", "--strict", "source", "--pack", "npm");
    succeed(
      binary("attw"),
      `pcmf-${JSON.parse(readFileSync("package.json")).version}.tgz`,
      "--profile",
      "node16",
      "--exclude-entrypoints",
      "plots",
      "report",
    );
    write(
      "typed.ts",
      'import { fit, table } from "pcmf";\nimport "pcmf/files";\nimport "pcmf/theory";\nimport "pcmf/experiment";\nimport "pcmf/plots";\nimport "pcmf/report";\nexport const value: number = (await fit({ a: table([[1]]) })).predict("a", 0, 0);',
    );
    succeed(
      resolve("node_modules/.bin/tsc"),
      "--noEmit",
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "typed.ts",
    );
  });

  test("a model's type knows its views, and still takes any string", () => {
    write(
      "names.ts",
      `import { cells, fit, load, type Model, remove } from "pcmf";
      const clicks = cells({ rows: [1], columns: [1] });
      let model = await fit({ clicks });
      model = remove(model.update({ clicks }), "rows", []);
      model.recommend("clicks", model.foldIn("rows", { clicks: [1] }));
      for (const { name } of model.views) model.update({ [name]: clicks }).fill(name);
      const plain: Model = model;
      model = load(plain.save());
      model = plain;
      // @ts-expect-error
      model.recommend("clikcs", 1);
      // @ts-expect-error
      model.foldIn("rows", { clikcs: [1] });
      // @ts-expect-error
      load<"clicks">(plain.save()).update({ clikcs: clicks });`,
    );
    succeed(
      resolve("node_modules/.bin/tsc"),
      ..."--noEmit --strict --module nodenext --target es2022 names.ts".split(" "),
    );
  });

  test.each(["pcmf", "pcmf/serve"])("%s bundles without Node, the command line or any dependency", (name) => {
    expect(bundled(`export * from "${name}";`)).not.toMatch(/node:|commander|Papa/);
  });

  test("says so when the runtime refuses the kernels, as one without SIMD does", () => {
    write(
      "old.mjs",
      `${IMPORT}\nWebAssembly.Module = function () { throw new WebAssembly.CompileError("invalid opcode 0xfd"); };\nawait pcmf.fit({ a: pcmf.table([[1]]) }).catch((error) => console.log(error.code, error.message));`,
    );
    expect(succeed(process.execPath, "old.mjs")).toMatch(/^unsupported-runtime pcmf needs WebAssembly with SIMD/);
  });

  test("the edge example answers users and visitors, and refuses bad requests", async () => {
    const worker = (await bundleWorker("examples/edge/worker.mjs", join(folder, "example"), fixture))();
    const ask = async (query, body) => {
      const response = await worker.dispatchFetch(
        `http://localhost/recommend${query}`,
        body && { method: "POST", body },
      );
      return [response.status, await response.json()];
    };
    const model = load(fixture);
    expect(await ask("?user=u1&count=3")).toEqual([200, { items: model.recommend("ratings", "u1", { count: 3 }) }]);
    expect(await ask("", '{"clicks":[1,4]}')).toEqual([
      200,
      { items: model.recommend("ratings", model.foldIn("user", { ratings: { 1: 5, 4: 5 } })), ignored: [] },
    ]);
    for (const [status, query, body] of [
      [404, "?user=x"],
      [400, "?user=u1&count=x"],
      [400, "", "{"],
      [400, "", "null"],
      [400, "", '{"clicks":[{}]}'],
      [400, "", '{"cells":{"1":"x"}}'],
      [413, "", " ".repeat(70_000)],
    ]) {
      expect(await ask(query, body)).toEqual([status, { error: expect.any(String) }]);
    }
    await worker.dispose();
  });

  test.skipIf(!existsSync(".git"))("installs from a git URL, with npx pcmf", () => {
    write("from-git/package.json", "{}");
    const npm = (program, ...parameters) =>
      execFileSync(program, parameters, { cwd: join(folder, "from-git"), encoding: "utf8", stdio: "pipe" });
    npm("npm", "install", "--prefer-offline", `git+file://${resolve(".")}`);
    expect(
      npm("npx", "--no", "pcmf", "bound", "--rows=4", "--columns=10000", "--observed=60", "--private=1", "--field=3"),
    ).toMatch(/published {2}0\.111/);
  });
});
