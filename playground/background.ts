import type { Jobs, Update } from "./worker.js";

export type Result<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

/** One worker, started on demand. Stopping it rejects whatever it was asked. */
export class Background {
  #worker?: Worker;
  #asked = 0;
  readonly #waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  onUpdate?: (update: Update) => void;

  run<Name extends keyof Jobs>(name: Name, input: Parameters<Jobs[Name]>[0]): Promise<Result<Name>> {
    this.#worker ??= this.#start();
    this.#worker.postMessage({ name, input, id: ++this.#asked });
    return new Promise((resolve, reject) => this.#waiting.set(this.#asked, { resolve, reject }));
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onerror = () => this.stop("The work stopped unexpectedly. The files may be too large for this browser.");
    worker.onmessage = ({ data: { id, update, result, error } }) => {
      if (update) return this.onUpdate?.(update);
      if (error === undefined) this.#waiting.get(id)?.resolve(result as never);
      else this.#waiting.get(id)?.reject(new Error(error));
      this.#waiting.delete(id);
    };
    return worker;
  }

  stop(reason = "Cancelled."): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const { reject } of this.#waiting.values()) reject(new Error(reason));
    this.#waiting.clear();
  }
}
