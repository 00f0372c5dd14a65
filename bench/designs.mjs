// Studies with batches, groups and times.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { cohort, fit } from "pcmf";
import { byId, plantBatches, plantVisits, withGaps } from "../test/support/designs.mjs";
import { interleave, seconds } from "./measure.mjs";

/** How many of the stem cells get the right label when each study is left out in turn. */
export async function leaveStudiesOut(data, adjusts) {
  const [design, genes] = ["design", "gene"].map((name) => {
    const text = readFileSync(join(data, `cohorts/stemcells/${name}.csv`), "utf8");
    return Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
  });
  const labels = new Map(design.map(({ id, celltype }) => [id, celltype]));
  let right = 0;
  for (const study of new Set(design.map((row) => row.study))) {
    const viewsOf = (isNew, options) => {
      const part = (records) => records.filter((_, n) => (design[n].study === study) === isNew);
      const columnIds = [...(adjusts ? ["study"] : []), ...(isNew ? [] : ["celltype"])];
      return { design: byId(part(design), { columnIds, ...options }), gene: byId(part(genes)) };
    };
    const model = await fit(viewsOf(false, adjusts && { adjust: ["study"] }));
    const { rows, values } = cohort(model, viewsOf(true)).fill("design");
    right += rows.filter((id, n) => values[n][0] === labels.get(id)).length;
  }
  return right;
}

export async function* designs({ data }) {
  const measure = "Stem cells labelled rightly, of 125, with each study left out";
  if (!data) yield { measure, skipped: "needs --data FOLDER" };
  else
    yield {
      measure,
      value: await leaveStudiesOut(data, true),
      least: 70,
      detail: `unadjusted ${await leaveStudiesOut(data, false)}`,
    };
  const studies = {
    "Ten times the groups": (scale) => ({
      t: byId(withGaps(plantVisits(0, { patients: 500 * scale, columns: 10 }), 0.1), { group: "patient", time: "day" }),
    }),
    "Ten times the rows of one series": (scale) => ({
      t: byId(withGaps(plantVisits(0, { patients: 1, visits: 3000 * scale, columns: 10 }), 0.1), {
        group: "patient",
        time: "day",
      }),
    }),
    "Ten times the adjusted rows": (scale) => {
      const { a, design } = plantBatches(0, { rows: 1000 * scale, batches: 10 * scale });
      return { t: byId(withGaps(a, 0.1)), design: byId(design, { adjust: ["batch", "age"] }) };
    },
  };
  for (const [name, viewsOf] of Object.entries(studies)) {
    const [large, small] = [10, 1]
      .map(viewsOf)
      .map((views) => () => seconds(async () => (await fit(views, { threads: 1 })).fill("t")));
    yield { measure: `${name}: time to fit and fill`, most: 12, ...(await interleave(large, small)) };
  }
}
