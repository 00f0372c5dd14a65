import { writeWhole } from "./disk.js";
import type { drawSvg } from "./drawing.js";
import { remark } from "./output.js";

/** Draws what `--plot` asks for. */
export async function writePlot(path: string, plot: Parameters<typeof drawSvg>[0]): Promise<void> {
  await writeWhole(path, (await import("./drawing.js")).drawSvg(plot));
  remark(`Wrote ${path}.`);
}
