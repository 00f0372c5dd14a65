// The Python process that drives Spark, and what to tell the user when it cannot.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { connect } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { fileURLToPath } from "node:url";
import { onExit } from "signal-exit";
import { badOption } from "../../checks.js";
import type { Id } from "../../data/ids.js";
import { type ErrorCode, PcmfError, show } from "../../errors.js";
import { messagesOf, send } from "./messages.js";
import { environmentFor, settingsFor } from "./settings.js";

const LEAST = { spark: 4, java: 17, node: 20 };
const SECONDS = { toConnect: 5, forLocalExecutors: 300, forQueuedExecutors: 3600 };
const INSTALL = "Install them with: conda install -c conda-forge pyspark openjdk=17";

/** Importing them to ask would take a second. */
const VERSION_OF_SPARK = `import importlib.util as u, runpy
u.find_spec('pyarrow').origin
print(runpy.run_path(u.find_spec('pyspark').submodule_search_locations[0] + '/version.py')['__version__'])`;

/** How much of Spark's log is kept, to explain a failure. */
const LOG_LENGTH = 2000;

interface Fault {
  code?: ErrorCode;
  message: string;
  cell?: [Id, Id];
}

interface Probe {
  host: string;
  node?: string;
  hasArrow: boolean;
}

const lacking = (problem: string) => new PcmfError("unsupported-runtime", problem);

function checkedPython(): string {
  const python = process.env.PYSPARK_DRIVER_PYTHON ?? process.env.PYSPARK_PYTHON ?? "python3";
  const { stdout } = spawnSync(python, ["-c", VERSION_OF_SPARK], {
    encoding: "utf8",
  });
  if (Number.parseInt(stdout, 10) >= LEAST.spark) return python;
  const found = stdout?.trim() ? `has Spark ${stdout.trim()}` : "lacks them";
  throw lacking(
    `--spark needs Python with pyspark ${LEAST.spark} or later and pyarrow, and ${show(python)} ${found}. ${INSTALL}, or set PYSPARK_PYTHON to a Python that has them.`,
  );
}

function checkJava(): void {
  const java = process.env.JAVA_HOME ? join(process.env.JAVA_HOME, "bin", "java") : "java";
  const version = /version "([\d.]+)/.exec(spawnSync(java, ["-version"], { encoding: "utf8" }).stderr ?? "")?.[1];
  if (Number.parseInt(version ?? "", 10) >= LEAST.java) return;
  throw lacking(
    `Spark needs Java ${LEAST.java} or later, and ${show(java)} ${version ? `is Java ${version}` : "does not run"}. Install it with: conda install -c conda-forge openjdk=17, or set JAVA_HOME.`,
  );
}

function answers(address: string): Promise<boolean> {
  const { hostname, port } = new URL(`spark://${address}`);
  return new Promise((resolve) => {
    const socket = connect({
      host: hostname.replace(/^\[|\]$/g, ""),
      port: Number(port),
      timeout: 1000 * SECONDS.toConnect,
    });
    for (const event of ["connect", "error", "timeout"])
      socket.on(event, () => {
        socket.destroy();
        resolve(event === "connect");
      });
  });
}

/** Left to itself, Spark tries an unreachable master for a minute. */
async function checkMaster(master: string): Promise<void> {
  const addresses = /^spark:\/\/(.+)$/.exec(master)?.[1].split(",");
  const isKnown =
    addresses?.every((own) => /:\d+$/.test(own) && URL.canParse(`spark://${own}`)) ??
    /^(local(-cluster)?(\[.+\])?|yarn|k8s:\/\/.+)$/.test(master);
  if (!isKnown) throw badOption("--spark", "a master's URL, such as local[*] or spark://HOST:7077", master);
  if (addresses && !(await Promise.all(addresses.map(answers))).includes(true))
    throw lacking(`No Spark master answers at ${master}. Check that it is running, and its host and port.`);
}

function checkExecutor({ host, node, hasArrow }: Probe): void {
  if (!(Number.parseInt(node?.slice(1) ?? "", 10) >= LEAST.node))
    throw lacking(
      `Spark's executor on ${host} has ${node ? `Node ${node}` : "no Node"}. Install Node ${LEAST.node} or later on every executor, or give its path in spark.executorEnv.PCMF_NODE.`,
    );
  if (!hasArrow)
    throw lacking(`The Python of Spark's executor on ${host} lacks pyarrow. Install it on every executor.`);
}

export class Driver {
  /** Those of all the executors. */
  cores = 1;
  readonly #process: ChildProcess;
  readonly #channel: Duplex;
  readonly #answers: AsyncGenerator<[{ error?: Fault }, Buffer[]]>;
  readonly #stopWatching: () => void;
  #log = "";

  private constructor(python: string, master: string) {
    const folder = fileURLToPath(new URL("spark", import.meta.url));
    const start = "import sys; sys.path.insert(0, sys.argv[1]); import pcmf_spark; pcmf_spark.main()";
    const env = { ...environmentFor(master), ...process.env };
    this.#process = spawn(python, ["-B", "-c", start, folder], { stdio: ["ignore", "ignore", "pipe", "pipe"], env });
    this.#process.stderr?.on("data", (text) => {
      this.#log = (this.#log + text).slice(-LOG_LENGTH);
    });
    this.#channel = (this.#process.stdio[3] as Duplex).on("error", () => undefined);
    this.#answers = messagesOf(this.#channel);
    this.#stopWatching = onExit(() => void this.#process.kill());
  }

  static async start(master: string): Promise<Driver> {
    await checkMaster(master);
    const python = checkedPython();
    checkJava();
    const driver = new Driver(python, master);
    const patience = /^(local|spark:)/.test(master) ? SECONDS.forLocalExecutors : SECONDS.forQueuedExecutors;
    try {
      const asked = { master, settings: settingsFor(master), patience };
      const [{ executors, cores }] = await driver.ask<{ executors: Probe[]; cores: number }>("start", asked);
      executors.forEach(checkExecutor);
      driver.cores = cores;
      return driver;
    } catch (error) {
      driver.close();
      if (!/cancel/.test((error as Error).message)) throw error;
      throw lacking(
        `Spark started no executor in time. Check that ${master} has workers with free cores and memory, and that they can reach this machine. To wait longer than ${patience} seconds, set spark.pcmf.executorWait, such as to 30min.`,
      );
    }
  }

  #errorOf({ code, message, cell }: Fault): PcmfError {
    if (cell) {
      const problem = `Row ${show(cell[0])}, column ${show(cell[1])} is given more than once.`;
      return new PcmfError(
        "duplicate-cell",
        `${problem} Pass --duplicates sum if the repeats add up, or --duplicates mean.`,
      );
    }
    // A trace's frames say nothing to a user.
    const lines = message.split("\n").filter((line) => line.trim() && !/^\s/.test(line));
    return code
      ? new PcmfError(code, message)
      : new PcmfError(
          "worker-failed",
          `Spark failed: ${[...new Set(lines)].slice(0, 5).join("\n").slice(0, LOG_LENGTH)}`,
        );
  }

  /** One command at a time. */
  async ask<Answer>(command: string, parameters: object, parts?: Uint8Array[][]): Promise<[Answer, Buffer[]]> {
    send(this.#channel, { command, ...parameters }, parts);
    const { value } = await this.#answers.next().catch(() => ({ value: undefined }));
    if (!value) throw new PcmfError("worker-failed", `Spark's driver stopped. Its log ends:\n${this.#log}`);
    if (value[0].error) throw this.#errorOf(value[0].error);
    return value;
  }

  close(): void {
    this.#stopWatching();
    this.#channel.destroy();
    this.#process.stderr?.destroy();
    this.#process.kill();
  }
}
