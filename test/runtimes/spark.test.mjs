import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { parquetReadObjects } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { load } from "pcmf";
import { beforeAll, describe, expect, test } from "vitest";
import { CLI, scratchFolder, toCsv, until } from "../support/command.mjs";
import { largestGap, shopRatings, writeShop } from "../support/shop.mjs";

const { folder, read, write } = scratchFolder();
const hasSpark = spawnSync(process.env.PYSPARK_PYTHON ?? "python3", ["-c", "import pyspark"]).status === 0;
const ratings = shopRatings();
const bytesOf = (name) => read(name, null);
const optionsWith = (env) => ({ cwd: folder, encoding: "utf8", env: { ...process.env, ...env } });
const pcmf = (line, env) => spawnSync(process.execPath, [CLI, ...line.split(" ")], optionsWith(env));

function succeed(line) {
  const { status, stderr } = pcmf(line);
  expect(status, stderr).toBe(0);
  return stderr;
}

function writeParquet(file, lines, types) {
  const columnData = ["user", "item", "rating"].map((name, at) => ({
    name,
    type: types?.[at],
    data: lines.map((line) => line[at]),
  }));
  write(file, new Uint8Array(parquetWriteBuffer({ columnData })));
}

beforeAll(() => {
  writeShop(write, ratings);
  writeParquet("ratings.parquet", ratings);
});

test("a master that does not answer, or is none, and a missing Spark are named at once", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const master = `spark://127.0.0.1:${server.address().port}`;
  await once(server.close(), "close");
  expect(pcmf(`fit ratings.csv -o m --spark ${master}`).stderr).toMatch(`No Spark master answers at ${master}`);
  expect(pcmf("fit ratings.csv -o m --spark cluster").stderr).toMatch("--spark must be a master's URL");
  const { stderr } = pcmf("fit ratings.csv -o m --spark local", { PYSPARK_PYTHON: join(folder, "no-python") });
  expect(stderr).toMatch(/needs Python with pyspark.*conda install/);
});

describe.skipIf(!hasSpark && !process.env.PCMF_ALL_RUNTIMES)("on Spark", () => {
  test("a missing Java, and an executor without Node, are named", () => {
    expect(pcmf("fit ratings.csv -o m --spark local", { JAVA_HOME: folder }).stderr).toMatch(
      /needs Java 17.*JAVA_HOME/,
    );
    expect(pcmf("fit ratings.csv -o m --spark local", { PCMF_NODE: "no-node" }).stderr).toMatch(
      /executor on .* has no Node/,
    );
  });

  test("an event log in CSV, ratings and a table, all with gaps, give the model that memory does", () => {
    write("log.csv", `${read("events.csv").trimEnd()}\n,1,view,1.7e9\n?,\\N,view,1.7e9\nu1,?,view,1.7e9\n`);
    writeParquet(
      "gaps.parquet",
      [...ratings, ["u1", 401, -9], [null, 3, 1], ["u2", null, 1], ["u3", -1, 1]],
      ["STRING", "DOUBLE", "DOUBLE"],
    );
    const missing =
      "--missing log=user= --missing gaps=user= --missing gaps=item= --missing gaps=item=-1 --missing gaps=rating=-9";
    const flags = `--shared 4 --max-sweeps 4 --events log=view=1,cart=3,buy=8 --half-life log=20d ${missing}`;
    const said = [
      succeed(`fit log.csv gaps.parquet items.csv ${flags} -o memory`),
      // A URL is left to Spark, however short its file.
      succeed(`fit log.csv file://${folder}/gaps.parquet items.csv ${flags} -o spark --spark local[2]`),
    ];
    for (const text of said) expect(text.match(/3 without an id left out/g)).toHaveLength(2);
    expect(said[1]).toMatch('Fitting "log", "gaps" on Spark');
    expect(load(bytesOf("spark")).report.plan.backend).toBe("spark");
    expect(largestGap(bytesOf("memory"), bytesOf("spark"))).toBeLessThan(1e-4);
  });

  test("an automatic fit from a URL does too, and its lists are written as Parquet", async () => {
    succeed("fit ratings.parquet --max-sweeps 8 -o memory");
    succeed(`fit file://${folder}/ratings.parquet --max-sweeps 8 -o spark --spark local[2]`);
    expect(largestGap(bytesOf("memory"), bytesOf("spark"))).toBeLessThan(1e-4);
    succeed("recommend spark --all --seen ratings.parquet --count 3 --spark local[2] -o lists.parquet");
    const rows = [];
    for (const name of readdirSync(join(folder, "lists.parquet"))
      .filter((own) => own.startsWith("part"))
      .sort())
      rows.push(...(await parquetReadObjects({ file: new Uint8Array(bytesOf(`lists.parquet/${name}`)).buffer })));
    const [full, bare] = ["memory", "spark"].map((name) => load(bytesOf(name)));
    const listOf = (user) => bare.recommend("ratings", user, { count: 3, seen: full.cellsOf("user", user).ratings });
    expect(rows).toEqual(
      bare.ids("user").flatMap((user) => listOf(user).map(({ id, score }) => ({ user, item: id, score }))),
    );
  });

  test("decimal ids, nanoseconds, returns and a folder's own columns are read as in memory, by path and by URL", () => {
    const code = `import decimal, pyarrow as pa, pyarrow.parquet as pq
lines = range(3000)
pq.write_to_dataset(pa.table({
  "user": pa.array([decimal.Decimal(n % 101) / 2 if n % 50 else None for n in lines], pa.decimal128(10, 2)),
  "item": [f"i{n * n % 37}" for n in lines],
  "time": pa.array([17 * 10**17 + n * 10**12 for n in lines], pa.timestamp("ns")),
  "quantity": [[1, 2, 3, -1][n % 4] for n in lines],
}), "sales", partition_cols=["quantity"])`;
    execFileSync(process.env.PYSPARK_PYTHON ?? "python3", ["-c", code], { cwd: folder });
    const flags = "--half-life 20d --private 2 --max-sweeps 2";
    succeed(`fit sales ${flags} -o memory`);
    for (const path of ["sales", `file://${folder}/sales`]) {
      expect(succeed(`fit ${path} ${flags} -o spark --spark local[2]`)).toMatch(
        /60 without an id left out, 750 returns netted/,
      );
      expect(load(bytesOf("spark")).ids("user")).toEqual(load(bytesOf("memory")).ids("user"));
      expect(largestGap(bytesOf("memory"), bytesOf("spark"))).toBeLessThan(1e-4);
    }
  });

  test.each([
    [[["user", "item", "rating"], ...ratings, ["u1", "new", "1d"]], "", /"1d" is not a number/],
    [
      [["user", "item", "time"], ...ratings.map(([user, item]) => [user, item, "31/01/2024"])],
      " --half-life 9d",
      /cannot read "31\/01\/2024" as a time/,
    ],
  ])("what Spark would read otherwise is refused: %#", (lines, flags, message) => {
    write("odd.csv", toCsv(lines));
    expect(pcmf(`fit odd.csv -o m --spark local${flags}`).stderr).toMatch(message);
  });

  test("a repeated cell is named", () => {
    write("repeats.csv", toCsv([["user", "item", "rating"], ...ratings, ratings[7]]));
    expect(pcmf("fit repeats.csv -o m --spark local").stderr).toMatch(
      `Row "${ratings[7][0]}", column "${ratings[7][1]}" is given more than once`,
    );
  });

  test("a stray time is named", () => {
    write("typo.csv", `${read("events.csv").trimEnd()}\nu1,1,view,2.3e9\n`);
    expect(pcmf("fit typo.csv --half-life 20d -o m --spark local").stderr).toMatch(
      /"time": 2042-11-\S+ is \d+ half-lives after/,
    );
  });

  test("ids that are not UTF-8, far into a file, are refused", () => {
    write("latin.csv", Buffer.from(toCsv([["user", "item", "rating"], ...ratings, ["Zoë", 1, 3]]), "latin1"));
    expect(pcmf("fit latin.csv -o m --spark local").stderr).toMatch(/column "user": .* is not UTF-8/);
  });

  test("a killed executor changes nothing, and a killed driver resumes", async () => {
    const line = "fit ratings.parquet --private 5 --tolerance 0 --max-sweeps 12";
    const size = () => statSync(join(folder, "killed.checkpoint"), { throwIfNoEntry: false })?.size ?? 0;
    const parameters = `${line} -o killed --spark local-cluster[2,1,1024]`.split(" ");
    const child = spawn(process.execPath, [CLI, ...parameters], optionsWith({ PCMF_TEST_FOLDER: folder }));
    await until(child, () => size() > 100_000);
    const executors = execFileSync("pgrep", ["-f", "CoarseGrainedExecutorBackend"], { encoding: "utf8" })
      .trim()
      .split("\n")
      .filter((id) => readFileSync(`/proc/${id}/environ`, "utf8").includes(`PCMF_TEST_FOLDER=${folder}`));
    expect(executors).toHaveLength(2);
    process.kill(Number(executors[0]), "SIGKILL");
    const before = size();
    await until(child, () => size() > before + 150_000);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(succeed(`${line} -o killed --spark local[2]`)).toMatch("Resuming from killed.checkpoint.");
    succeed(`${line} -o memory`);
    expect(largestGap(bytesOf("memory"), bytesOf("killed"))).toBeLessThan(1e-4);
  });
});
