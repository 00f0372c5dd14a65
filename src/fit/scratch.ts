import { fitModules } from "#platform";
import { createScratch } from "../engine/scratch.js";
import { Workspace } from "../engine/workspace.js";

/** For the regressions beside the factors. It lies outside the fit's memory, whose limit they know nothing of. */
export const withRegressionScratch = createScratch(() => new Workspace(undefined, fitModules(false)));
