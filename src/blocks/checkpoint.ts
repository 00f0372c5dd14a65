// A fit repeats to the bit, and nearly all its time goes to passes over the cells. So its checkpoint is a journal of what each
// pass wrote. Started again, the fit takes those results for as long as it asks for the same passes, and then goes on.
//
//   record: | bytes of the packet (8) | checksum of the pass (4) | checksum of the packet (4) | packet: the arrays written |
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  ftruncateSync,
  openSync,
  rmSync,
  type Stats,
  statfsSync,
  statSync,
} from "node:fs";
import { dirname } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { sum } from "../arrays.js";
import type { Backend } from "../fit/job.js";
import type { Executor } from "../solve/executor.js";
import { pack, unpack } from "./packet.js";
import { readInto, writePacket } from "./packet-file.js";
import { bytesOf, fieldsOf, moved } from "./pass.js";
import { checksumOf } from "./tasks.js";

const MAGIC = Buffer.from("pcmf checkpoint\n");
const HEAD_BYTES = 16;

/** The journal stops growing where it would leave the disk less room than this many of its records. */
const SPARE_RECORDS = 8;

const OWNER_ONLY = 0o600;

/** If a file cannot join the model's group, it stays its owner's alone. */
function restrictLike(file: number, model: Stats): void {
  fchmodSync(file, OWNER_ONLY);
  try {
    fchownSync(file, -1, model.gid);
  } catch {
    return;
  }
  fchmodSync(file, (model.mode & 0o666) | OWNER_ONLY);
}

export class Checkpoint {
  #file?: number;
  #end = MAGIC.length;
  #mode: "replaying" | "recording" | "off" = "replaying";
  #replayed = 0;

  readonly path: string;

  /** `tell` is given what the user should know. */
  constructor(
    readonly modelPath: string,
    readonly tell: (text: string) => void,
  ) {
    this.path = `${modelPath}.checkpoint`;
  }

  /** A fit can do without its checkpoint. */
  #attempt(work: (file: number) => void): void {
    if (this.#mode === "off") return;
    try {
      this.#file ??= this.#open();
      work(this.#file);
    } catch (error) {
      this.#mode = "off";
      this.tell(`The fit goes on without adding to ${this.path}: ${(error as Error).message}.`);
    }
  }

  /** It holds the model's vectors, so whoever may not read the model may not read it. Its owner must be able to write it. */
  #open(): number {
    const model = statSync(this.modelPath, { throwIfNoEntry: false });
    const file = openSync(this.path, constants.O_RDWR | constants.O_CREAT, model && OWNER_ONLY);
    try {
      const start = Buffer.alloc(MAGIC.length);
      if (fstatSync(file).size === 0) writePacket(file, 0, [MAGIC]);
      else if (!readInto(file, 0, start) || !start.equals(MAGIC)) throw new Error("it is no checkpoint");
      if (model) restrictLike(file, model);
      return file;
    } catch (error) {
      closeSync(file);
      throw error;
    }
  }

  /** Undefined at the end, at a record that was cut off, and at one of another pass. */
  #next(file: number, checksum: number): Uint8Array[] | undefined {
    const head = Buffer.alloc(HEAD_BYTES);
    if (!readInto(file, this.#end, head) || head.readUInt32LE(8) !== checksum) return undefined;
    const length = head.readDoubleLE();
    if (!(length > 0 && this.#end + HEAD_BYTES + length <= fstatSync(file).size)) return undefined;
    const bytes = Buffer.allocUnsafeSlow(length);
    readInto(file, this.#end + HEAD_BYTES, bytes);
    try {
      const arrays = unpack<Uint8Array[]>(bytes);
      if (checksumOf(arrays) !== head.readUInt32LE(12)) return undefined;
      this.#end += HEAD_BYTES + length;
      return arrays;
    } catch {
      return undefined;
    }
  }

  #replay(checksum: number, written: Uint8Array[]): boolean {
    if (this.#mode !== "replaying") return false;
    this.#attempt((file) => {
      const saved = this.#next(file, checksum);
      if (!saved) {
        if (this.#replayed === 0 && fstatSync(file).size > this.#end)
          this.tell(`Starting afresh, since ${this.path} is of other data or options.`);
        ftruncateSync(file, this.#end);
        this.#mode = "recording";
        return;
      }
      if (this.#replayed++ === 0) this.tell(`Resuming from ${this.path}.`);
      for (const [n, bytes] of written.entries()) bytes.set(saved[n]);
    });
    return this.#mode === "replaying";
  }

  #record(checksum: number, written: Uint8Array[]): void {
    this.#attempt((file) => {
      const [pieces, head] = [pack(written), Buffer.alloc(HEAD_BYTES)];
      const [length, { bavail, bsize }] = [sum(pieces.map((piece) => piece.length)), statfsSync(dirname(this.path))];
      if (bavail * bsize < SPARE_RECORDS * length) throw new Error("its disk is nearly full");
      head.writeDoubleLE(length);
      head.writeUInt32LE(checksum, 8);
      head.writeUInt32LE(checksumOf(written), 12);
      this.#end += writePacket(file, this.#end, [head, ...pieces]);
    });
  }

  /** `cells` is a checksum of those that the executor has. */
  #around(inner: Executor, cells: number): Executor {
    return {
      ...inner,
      run: async (pass) => {
        const fields = fieldsOf(pass);
        const arraysWhere = (key: "isRead" | "isWritten") =>
          fields.filter((field) => field[key]).map((field) => bytesOf(inner, pass, field));
        const settings = Buffer.from(JSON.stringify([manifest.version, cells, moved(pass, () => 1)]));
        const checksum = checksumOf([settings, ...arraysWhere("isRead")]);
        if (this.#replay(checksum, arraysWhere("isWritten"))) return;
        await inner.run(pass);
        this.#record(checksum, arraysWhere("isWritten"));
      },
      without: (hidden, work) =>
        inner.without(hidden, (shown) => work(this.#around(shown, checksumOf([Uint32Array.of(cells), ...hidden])))),
    };
  }

  /** The `large` views have checksums of the cells that they do not hold. */
  keeping(backend: Backend, large: { checksum: number }[]): Backend {
    const executor: Backend["executor"] = async (runner, dataset, units) => {
      const held = dataset.views.flatMap(({ starts, columns, values, weights }) => [starts, columns, values, weights]);
      const cells = checksumOf([
        Uint32Array.from(large, ({ checksum }) => checksum),
        Buffer.from(JSON.stringify(units)),
        ...held,
      ]);
      return this.#around(await backend.executor(runner, dataset, units), cells);
    };
    return { ...backend, executor };
  }

  /** Once the model is saved. */
  remove(): void {
    if (this.#file === undefined) return;
    closeSync(this.#file);
    rmSync(this.path, { force: true });
  }
}
