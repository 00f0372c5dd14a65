import { showAll } from "../../src/errors.js";
import { isQuantityName } from "../../src/files/base/names.js";
import type { FileReport } from "../../src/files/read/read.js";
import { observationOf } from "../../src/observe/kinds.js";
import { Choice, type Option } from "../../src/page/controls.js";
import { count, digits } from "../../src/words.js";
import { description, findings, isOutdated, sideStates } from "../state.js";
import type { ChosenFile, Use } from "../worker/reading.js";
import { CHANGED_ON_DISK } from "./bytes.js";
import { changeFile, fittedFiles, removeFile, stale } from "./chosen.js";
import { FaultBox, WithControls } from "./fault.js";
import { PreviewTable } from "./preview.js";
import { Settings } from "./settings.js";

const USES: Option<Use>[] = [
  { value: "fit", label: "to be fitted" },
  { value: "covariates", label: "covariates, to test against" },
  { value: "names", label: "names for ids" },
];

function describe(report: FileReport, use: Use): string {
  const { view, layout, notes, rows, rowSet, columns, columnSet, cells, value, unused } = report;
  const { hasVariables, absentIsZero } = observationOf(report);
  const across = columnSet ? `${digits(columns)} ${columnSet}` : count(columns, "column");
  const kind = absentIsZero ? "Clicks or purchases" : layout === "wide" || hasVariables ? "A table" : "A list of cells";
  const isAlone = use === "fit" && fittedFiles.value.length > 1 && description.value.links.length > 0;
  return [
    `${kind}: ${digits(rows)} ${rowSet} × ${across}, with ${count(cells, "cell")}.`,
    value && `The values are those of “${value}”.`,
    value && !absentIsZero && isQuantityName(value) && "If they count purchases or clicks, say so under `kind`.",
    report.content.length > 0 && `Content: ${showAll(report.content)}.`,
    unused.length > 0 && `Unused: ${showAll(unused)}.`,
    notes.length > 0 && `Read with: ${notes.join("; ")}.`,
    isAlone && !description.value.links.some(({ views }) => views.includes(view)) && "It is linked to no other file.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function Card({ chosen }: { chosen: ChosenFile }) {
  const { key, path, use } = chosen;
  const { report, preview, fault: own } = (use === "fit" ? description.value.files : sideStates.value)[key] ?? {};
  const changed = stale.value.includes(key) ? { text: `${path}: ${CHANGED_ON_DISK}`, remedies: [] } : undefined;
  const fault = changed ?? own ?? (use === "fit" || isOutdated.value ? undefined : findings.value?.faults[key]);
  const remove = () => {
    document.querySelector<HTMLElement>(".drop button")?.focus({ preventScroll: true });
    removeFile(key);
  };
  return (
    <article class={fault ? "file faulty" : "file"} id={`file-${key}`} tabIndex={-1} aria-label={path}>
      <div class="bar">
        <h3>{path}</h3>
        <Choice isBare label="Use" options={USES} value={use} onChange={(to) => changeFile(key, { use: to })} />
        <button type="button" aria-label={`Remove ${path}`} onClick={remove}>
          Remove
        </button>
      </div>
      {report && (
        <p class="hint">
          <WithControls text={describe(report, use)} file={key} />
        </p>
      )}
      {fault && <FaultBox fault={fault} file={key} />}
      {preview && <PreviewTable chosen={chosen} preview={preview} layout={report?.layout} />}
      <Settings chosen={chosen} />
    </article>
  );
}
