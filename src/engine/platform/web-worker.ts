import { createTaskHandler } from "../serve-tasks.js";

const handle = createTaskHandler();

addEventListener("message", (event) => {
  handle(event.data);
  postMessage(null);
});
