import { instantiate, runChunk } from "./instantiate.js";
import type { Request } from "./platform/types.js";

/** A worker's side of the conversation: first it is given the memory, then tasks. */
export function createTaskHandler(): (request: Request) => void {
  let run: (request: Request) => void;
  return (request) => {
    if ("memory" in request) {
      const kernels = instantiate(request.modules, request.memory);
      run = (task) => {
        // A thread learns late that another has grown the memory, unless it asks.
        request.memory.grow(0);
        while ("kernel" in task && runChunk(kernels, request.memory, task));
      };
    }
    run(request);
  };
}
