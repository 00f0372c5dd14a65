import { parentPort } from "node:worker_threads";
import { createTaskHandler } from "../serve-tasks.js";

const handle = createTaskHandler();

parentPort?.on("message", (request) => {
  handle(request);
  parentPort?.postMessage(null);
});
