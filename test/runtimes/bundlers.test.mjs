// The package inside other people's builds, where its files are moved, merged or left behind.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { build as esbuild } from "esbuild";
import { build as vite } from "vite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks, launchBrowser, requireRuntime, serve } from "../support/browser.mjs";

/** Fits for long enough that a thread comes up or fails, and gives the answer with any warnings. */
const JOB = `
async function job({ fit, table }) {
  const warnings = [];
  console.warn = (text) => warnings.push(text);
  const rows = Array.from({ length: 600 }, (_, i) => Array.from({ length: 400 }, (_, j) => ((i + j) % 9 ? ((i % 7) * (j % 5)) : null)));
  const model = await fit({ a: table(rows) }, { ranks: { shared: 24 }, lambda: 1, offsets: false, maxSweeps: 150, tolerance: 0, threads: 2 });
  return { filled: Math.round(model.predict("a", 6, 3)), warnings };
}`;
const APP = `import * as pcmf from "pcmf";${JOB}`;
const COUNTING = `const online = []; process.on("worker", (worker) => worker.on("message", () => online.push(1)));`;
const IN_NODE = `${APP}\n${COUNTING}\njob(pcmf).then((result) => console.log(JSON.stringify({ ...result, helped: online.length > 1 })));`;
const IN_PAGE = `${APP}\nwindow.result = job(pcmf);`;
const OWN_WORKER = 'throw new Error("the app\'s own worker ran");';
const [HELPED, ALONE] = [
  { filled: 18, warnings: [], helped: true },
  { filled: 18, warnings: [expect.stringMatching(/one thread/)], helped: false },
];

describe.skipIf(lacks("Chromium"))("a bundled app (needs Chromium and test/runtimes)", () => {
  let folder;
  const at = (path) => join(folder, path);
  const write = (path, text) => {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  };
  const node = (...line) => {
    const env = { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" };
    const { status, stdout, stderr } = spawnSync(process.execPath, line, { cwd: folder, encoding: "utf8", env });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };

  // The app lies where it finds the bundlers, as an app with its own node_modules would.
  beforeAll(() => {
    folder = mkdtempSync(resolve("test/runtimes/app-"));
    for (const name of ["dist", "package.json"]) cpSync(name, at(`node_modules/pcmf/${name}`), { recursive: true });
    write("package.json", "{}");
    write("server.mjs", IN_NODE);
    write("page.mjs", IN_PAGE);
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  async function webpack(entry, target, path) {
    const output = { path: at(path), filename: "main.js" };
    const stats = await promisify(requireRuntime("webpack"))({
      entry,
      target,
      output,
      context: folder,
      mode: "production",
      optimization: { minimize: false },
    });
    expect(stats.toJson().errors).toEqual([]);
  }

  const BUNDLERS = {
    esbuild: (entry, inNode, out) =>
      esbuild({
        entryPoints: [at(entry)],
        outfile: at(`${out}/main.js`),
        bundle: true,
        ...(inNode ? { platform: "node" } : { format: "esm" }),
      }),
    webpack: (entry, inNode, out) => webpack(at(entry), inNode ? "node" : "web", out),
    Vite: (entry, inNode, out) =>
      vite({
        root: folder,
        configFile: false,
        logLevel: "silent",
        ssr: { noExternal: true },
        build: {
          outDir: out,
          ssr: inNode,
          rollupOptions: { input: at(entry), output: { entryFileNames: "main.js", format: inNode ? "cjs" : "es" } },
        },
      }),
  };

  async function inChromium(url) {
    const browser = await launchBrowser();
    const page = await browser.newPage();
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.addInitScript(() => {
      window.answers = 0;
      window.Worker = class extends Worker {
        constructor(...given) {
          super(...given);
          this.addEventListener("message", () => window.answers++);
        }
      };
    });
    await page.goto(url);
    await page.waitForFunction(() => "result" in window);
    const result = await page.evaluate(async () => ({ ...(await window.result), helped: window.answers > 1 }));
    await browser.close();
    expect(requests.filter((own) => own.endsWith("/worker.js"))).toEqual([]);
    return result;
  }

  test.each(Object.keys(BUNDLERS))("has threads in Node after %s, beside a worker.js of its own", async (name) => {
    await BUNDLERS[name]("server.mjs", true, `${name}-node`);
    write(`${name}-node/worker.js`, OWN_WORKER);
    expect(JSON.parse(node(`${name}-node/main.js`))).toEqual(HELPED);
  });

  test.each([
    ["esbuild", ALONE],
    ["webpack", HELPED],
    ["Vite", HELPED],
  ])("has threads in a page after %s, or says that it has none", async (name, expected) => {
    await BUNDLERS[name]("page.mjs", false, `${name}-web`);
    write(`${name}-web/worker.js`, OWN_WORKER);
    write(
      `${name}-web/index.html`,
      `<!doctype html><script ${name === "webpack" ? "" : 'type="module" '}src="./main.js"></script>`,
    );
    const server = await serve(at(`${name}-web`), { isolated: true });
    expect(await inChromium(server.url).finally(server.close)).toEqual(expected);
  });

  test("has threads in a page that esbuild bundled, once the worker is copied beside it", async () => {
    cpSync(at("node_modules/pcmf/dist/web/pcmf-worker.js"), at("esbuild-web/pcmf-worker.js"));
    const server = await serve(at("esbuild-web"), { isolated: true });
    expect(await inChromium(server.url).finally(server.close)).toEqual(HELPED);
  });

  test("fits in Next.js: on threads in a route and a page, and in an edge route", async () => {
    const headers = Object.entries({ Opener: "same-origin", Embedder: "require-corp" }).map(([kind, value]) => ({
      key: `Cross-Origin-${kind}-Policy`,
      value,
    }));
    const config = `turbopack: { root: ${JSON.stringify(dirname(folder))} }, headers: () => [{ source: "/:all*", headers: ${JSON.stringify(headers)} }]`;
    write("next.config.js", `module.exports = { ${config} };`);
    write(
      "app/layout.js",
      "export default function Layout({ children }) { return <html><body>{children}</body></html>; }",
    );
    write(
      "app/page.js",
      `"use client";\n${APP}\nif (typeof window !== "undefined") window.result = job(pcmf);\nexport default function Page() { return null; }`,
    );
    write(
      "app/node/route.js",
      `${APP}\nexport async function GET() { ${COUNTING} return Response.json({ ...(await job(pcmf)), helped: online.length > 1 }); }`,
    );
    write(
      "app/edge/route.js",
      `${APP}\nexport const runtime = "edge";\nexport async function GET() { return Response.json(await job(pcmf)); }`,
    );
    const next = requireRuntime.resolve("next/dist/bin/next");
    node(next, "build");
    const env = { ...process.env, NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" };
    const server = spawn(process.execPath, [next, "start", "-H", "127.0.0.1", "-p", "0"], { cwd: folder, env });
    try {
      let printed = "";
      while (!/Ready/.test(printed)) printed += await once(server.stdout, "data");
      const [url] = /http:\/\/127\.0\.0\.1:\d+/.exec(printed);
      const answers = [
        await (await fetch(`${url}/node`)).json(),
        await (await fetch(`${url}/edge`)).json(),
        await inChromium(url),
      ];
      expect(answers).toEqual([HELPED, { filled: 18, warnings: [] }, HELPED]);
    } finally {
      server.kill();
    }
  });

  test("can be required in Jest with jsdom", () => {
    write(
      "jest/fit.test.js",
      `${JOB}\ntest("fits", async () => {
        const pcmf = require("pcmf");
        const { views } = await require("pcmf/files").readFiles([{ path: "t.csv", content: "id,x,y\\na,1,2\\nb,3,\\nc,4,1\\n" }]);
        expect(pcmf.load((await pcmf.fit(views)).save()).report.sweeps).toBeGreaterThan(0);
        expect(await job(pcmf)).toEqual({ filled: 18, warnings: [] });
      }, 100000);`,
    );
    node(requireRuntime.resolve("jest/bin/jest"), "--env=jsdom", "--roots=jest", "--transform={}");
  });

  test("has types for every subpath under --module commonjs", () => {
    const paths = Object.keys(JSON.parse(readFileSync("package.json")).exports).filter(
      (path) => !path.endsWith(".json"),
    );
    write(
      "typed.ts",
      paths.map((path, n) => `import * as own${n} from "pcmf${path.slice(1)}";\nexport { own${n} };\n`).join(""),
    );
    node(
      resolve("node_modules/typescript/bin/tsc"),
      ..."--noEmit --strict --module commonjs --target es2022 --typeRoots none typed.ts".split(" "),
    );
  });
});
