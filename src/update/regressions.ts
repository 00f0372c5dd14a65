import { show } from "../errors.js";
import type { Fitted } from "../model/fitted.js";
import { countsOf } from "../model/lines.js";

/**
 * A regression for absent tables has a coefficient for each landmark, which holds only while that row has the same sources. Where
 * one has gone or has gained a table, `changed` loses the regression and says so.
 */
export function withSoundRegressions(earlier: Fitted, changed: Fitted): Fitted {
  changed.views.forEach((view, index) => {
    const sourcesOf = (fitted: Fitted) =>
      earlier.views[index].absentRegression?.sources.map((source) => {
        const [counts] = countsOf(fitted.views[source], fitted);
        return fitted.sets[view.placements[0].set].landmarks?.map((row) => (row < 0 ? row : Math.sign(counts[row])));
      });
    if (String(sourcesOf(earlier)) !== String(sourcesOf(changed)))
      changed.report.remarks.push(
        `Until the next fit, rows that lack view ${show(view.name)} are predicted by the factors alone, which may be less accurate.`,
      );
    else if (earlier.views[index].absentRegression) return;
    view.absentRegression = undefined;
  });
  return changed;
}
