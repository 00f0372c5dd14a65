import { createReadStream, existsSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { delimiter, extname, join, normalize } from "node:path";

export const requireRuntime = createRequire(new URL("../runtimes/", import.meta.url));
export const runtimesInstalled = existsSync(new URL("../runtimes/node_modules", import.meta.url));

export const chromium =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
    .find(existsSync);

export function launchBrowser() {
  return requireRuntime("playwright-core").chromium.launch({ executablePath: chromium });
}

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css" };

/** Serves a folder on a free local port. An isolated page may use threads. */
export async function serve(folder, { isolated = false } = {}) {
  const isolation = isolated
    ? { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" }
    : {};
  const server = createServer((request, response) => {
    const path = join(
      folder,
      normalize(new URL(request.url, "http://localhost").pathname).replace(/\/$/, "/index.html"),
    );
    if (!existsSync(path) || !statSync(path).isFile()) return response.writeHead(404).end();
    createReadStream(path).pipe(
      response.writeHead(200, { "Content-Type": TYPES[extname(path)] ?? "text/plain", ...isolation }),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() };
}
