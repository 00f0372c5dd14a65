import type { Background } from "./background.js";
import { byId, setText } from "./dom.js";

/** Runs `work` with its start button off and its cancel button on, and shows how it ended. */
export async function runTask(
  background: Background,
  start: HTMLButtonElement,
  ids: { cancel: string; status: string },
  work: () => Promise<string>,
): Promise<void> {
  const cancel = byId(ids.cancel);
  cancel.onclick = () => background.stop();
  background.onUpdate ??= (update) =>
    "done" in update && setText(ids.status, `${update.done} of ${update.total} done…`);
  [start.disabled, cancel.disabled] = [true, false];
  cancel.focus();
  setText(ids.status, "Starting…");
  setText(ids.status, await work().catch((error: Error) => error.message));
  const hadFocus = document.activeElement === cancel;
  [start.disabled, cancel.disabled] = [false, true];
  if (hadFocus) start.focus({ preventScroll: true });
}
