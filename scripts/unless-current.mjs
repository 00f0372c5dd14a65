import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

function filesIn(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}

function digestOf(paths) {
  const hash = createHash("sha256");
  for (const file of paths.flatMap(filesIn)) hash.update(`${file}\0`).update(readFileSync(file));
  return hash.digest("hex");
}

/** Does the `work`, unless the `stamp` shows that these files and folders are as it left them when it last ended. */
export async function unlessCurrent(stamp, paths, work) {
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digestOf(paths)) return;
  rmSync(stamp, { force: true });
  mkdirSync(dirname(stamp), { recursive: true });
  await work();
  writeFileSync(stamp, digestOf(paths));
}
