import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { parquetWriteBuffer } from "hyparquet-writer";
import { load } from "pcmf";
import { beforeAll, describe, expect, test } from "vitest";
import { addedUp, summaryOf, tallyOf } from "../../src/blocks/tally.ts";
import { summarise } from "../../src/data/summary.ts";
import { purchases, SOLD, titleOf } from "../support/catalogue.mjs";
import { CLI, scratchFolder, toCsv, until } from "../support/command.mjs";
import { randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";
import { EVENT_FLAGS, largestGap, shopRatings, writeShop } from "../support/shop.mjs";

const { folder, pcmf, shell, read, write } = scratchFolder();
const ratings = shopRatings();
const bytesOf = (name) => read(name, null);

function succeed(line) {
  const { status, stdout, stderr } = pcmf(line);
  expect(status, stderr).toBe(0);
  return { stdout, stderr };
}

/** Fits in memory and in blocks. */
function fitBoth(line, limit = 1) {
  succeed(`fit ${line} -o memory`);
  succeed(`fit ${line} -o blocks --memory-limit ${limit}`);
  const models = ["memory", "blocks"].map((name) => load(bytesOf(name)));
  expect(models.map(({ report }) => report.plan.backend)).toEqual(["memory", "blocks"]);
  expect(models[1].views).toEqual(models[0].views);
  expect(largestGap(bytesOf("memory"), bytesOf("blocks"))).toBeLessThan(1e-4);
  return models;
}

beforeAll(() => {
  writeShop(write, ratings);
  write("weighted.csv", toCsv([["user", "item", "rating", "trust"], ...ratings.map((own, n) => [...own, n % 4])]));
  write("repeats.csv", toCsv([["user", "item", "rating"], ...ratings, [...ratings[7].slice(0, 2), 1.25], ["?", 3, 2]]));
});

test.each([
  "ratings.csv --private 5",
  "ratings.csv --private 6 --solver gradient --no-offsets",
  "ratings.csv items.csv --shared 3 --private 2",
  `events.csv items.csv --shared 4 ${EVENT_FLAGS}`,
  "ratings.csv events.csv --shared 3 --private 1",
  "weighted.csv --cell-weight trust --private 4",
  "repeats.csv --duplicates last --private 4",
])("blocks predict what memory does: %s", (line) => void fitBoth(line));

describe("an automatic fit in blocks", () => {
  beforeAll(() => {
    mkdirSync(join(folder, "large"));
    // So many that neighbours are learned from every second row, and the blocks' sample lacks some.
    writeShop((name, text) => write(`large/${name}`, text), shopRatings({ users: 13_000, each: 200 }));
  });

  test("hides the same ratings as one in memory, and ends with the same model", () => {
    const [memory, blocks] = fitBoth("large/ratings.csv items.csv --max-factors 16", 16);
    expect(blocks.report.heldOut[0].scatteredGaps).toBeCloseTo(memory.report.heldOut[0].scatteredGaps, 3);
    expect(blocks.structure.factors.length).toBe(memory.structure.factors.length);
  });

  test("ranks clicks as well", () => {
    const [memory, blocks] = fitBoth("large/events.csv --ignore time --max-factors 16", 16);
    expect(blocks.report.heldOut).toEqual(memory.report.heldOut);
    const seen = memory.cellsOf("user", "u5").events;
    expect(blocks.recommend("events", "u5", { seen }).map(({ id }) => id)).toEqual(
      memory.recommend("events", "u5").map(({ id }) => id),
    );
  });

  test("learns the order of events, repeats, dislikes and titles as a fit in memory does", () => {
    const lines = purchases(16_000).map(({ user, item, at }, n) => [user, item, n % 9 ? "like" : "dislike", at]);
    write("ordered.csv", toCsv([["user", "item", "event", "time"], ...lines]));
    write(
      "titles.csv",
      toCsv([["item", "title", "price"], ...range(SOLD).map((item) => [item, `"${titleOf(item)}"`, item % 11])]),
    );
    const [memory, blocks] = fitBoth("ordered.csv titles.csv --max-factors 4", 6);
    expect(blocks.report.heldOut).toEqual(memory.report.heldOut);
    expect(Object.keys(blocks.report.heldOut[0])).toEqual(expect.arrayContaining(["withRepeats", "newColumns"]));
    expect(blocks.recommend("ordered", "nobody")).toEqual(memory.recommend("ordered", "nobody"));
    expect(pcmf("recommend blocks u5 --seen ordered.csv").stdout).toBe(pcmf("recommend memory u5").stdout);
  });
});

test("a folder of Parquet parts is one view, on any number of threads", () => {
  for (const part of range(3)) {
    const own = ratings.filter((_, n) => n % 3 === part);
    const columnData = ["user", "item", "rating"].map((name, at) => ({ name, data: own.map((line) => line[at]) }));
    write(
      `parts/ratings.parquet/${part ? `day=${part}/` : ""}part.parquet`,
      new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 9000 })),
    );
  }
  write("parts/ratings.parquet/_SUCCESS", "");
  write("parts/ratings.parquet/_temporary/part.parquet", "half written");
  succeed("fit ratings.csv --private 64 --max-sweeps 2 --memory-limit 2 --threads 1 -o one");
  succeed("fit parts/ratings.parquet --private 64 --max-sweeps 2 --memory-limit 2 --threads 2 -o two");
  expect(largestGap(bytesOf("one"), bytesOf("two"))).toBe(0);
  expect(load(bytesOf("two")).report.plan.backend).toBe("blocks");
});

test("cells that fit in memory alone, but not beside the factors, are read again into blocks", () => {
  const limit = (16 * ratings.length + 20_000) / 2 ** 20;
  const { stderr } = succeed(`fit ratings.csv --private 5 --memory-limit ${limit} -o again`);
  expect([stderr, load(bytesOf("again")).report.plan.backend]).toEqual([expect.stringMatching("read again"), "blocks"]);
});

test("a long file of kind table stays in memory, or is refused", () => {
  const { stderr } = pcmf("fit ratings.csv --kind table --private 2 --memory-limit 1 -o refused");
  expect(stderr).toMatch(/This fit needs about \d+ MiB/);
});

test("a repeated cell is named by its lines, with advice that works", () => {
  const { status, stderr } = pcmf("fit repeats.csv --private 2 --memory-limit 1 -o refused");
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/line \d+: row "u\d+", .* also on line 9\..*pass --duplicates repeats=mean/s),
  ]);
});

test("tallies of parts add up to the summary of the whole", () => {
  const random = randomSource("tallies");
  const laws = [
    random.normal,
    () => Math.round(3 * random.normal()),
    () => Math.min(1, random.normal()),
    () => random.below(10) / 2,
    () => 7,
  ];
  for (const trial of range(200)) {
    const values = Float64Array.from(range(1 + random.below(300)), laws[trial % laws.length]);
    const weights = trial % 2 ? values.map(() => 0.1 + random.uniform()) : undefined;
    const cuts = [
      0,
      ...range(3)
        .map(() => random.below(values.length))
        .sort((a, b) => a - b),
      values.length,
    ];
    const parts = range(4).map((n) => ({
      values: values.subarray(cuts[n], cuts[n + 1]),
      weights: weights?.subarray(cuts[n], cuts[n + 1]),
    }));
    const { mean, deviation, ...rest } = summarise({ values, weights });
    expect(summaryOf(addedUp(parts.map(tallyOf)))).toEqual({
      ...rest,
      mean: expect.closeTo(mean, 9),
      deviation: expect.closeTo(deviation, 9),
    });
  }
});

describe("a long fit", () => {
  const line = (name, lambda = 3) =>
    `fit ratings.csv --private 5 --lambda ${lambda} --tolerance 0 --max-sweeps 150 --memory-limit 1 -o ${name}`;
  const temporary = join(folder, "temporary");
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;

  async function stop(name, signal) {
    mkdirSync(temporary, { recursive: true });
    const child = spawn(process.execPath, [CLI, ...line(name).split(" ")], {
      cwd: folder,
      env: { ...process.env, TMPDIR: temporary },
    });
    await until(child, () => sizeOf(`${name}.checkpoint`) > 500_000);
    expect(readdirSync(temporary)).toHaveLength(1);
    child.kill(signal);
    await once(child, "exit");
  }

  test("leaves only its checkpoint after Ctrl-C, which does no harm to a fit with other options", async () => {
    await stop("stopped", "SIGINT");
    expect([readdirSync(temporary), sizeOf("stopped")]).toEqual([[], 0]);
    succeed(line("stopped", 4));
    succeed(line("whole", 4));
    expect(bytesOf("stopped").equals(bytesOf("whole"))).toBe(true);
  });

  test("resumes after it is killed in the middle of a record, to the same bytes, from a checkpoint as private as the model", async () => {
    write("killed", "an earlier model");
    chmodSync(join(folder, "killed"), 0o600);
    await stop("killed", "SIGKILL");
    expect(statSync(join(folder, "killed.checkpoint")).mode & 0o777).toBe(0o600);
    expect(readdirSync(temporary, { recursive: true })).toHaveLength(1);
    truncateSync(join(folder, "killed.checkpoint"), sizeOf("killed.checkpoint") - 100);
    expect(succeed(line("killed")).stderr).toMatch("Resuming from killed.checkpoint.");
    succeed(line("whole"));
    expect(bytesOf("killed").equals(bytesOf("whole"))).toBe(true);
    expect(existsSync(join(folder, "killed.checkpoint"))).toBe(false);
  });

  test("leaves alone a file that only has a checkpoint's name", () => {
    write("mine.checkpoint", "my own notes, of some length");
    expect(succeed("fit ratings.csv --private 2 --memory-limit 1 -o mine").stderr).toMatch("it is no checkpoint");
    expect(read("mine.checkpoint")).toBe("my own notes, of some length");
  });

  test("says where the blocks could not be kept, and leaves nothing", () => {
    mkdirSync(join(folder, "cramped"));
    const { status, stderr } = shell(
      "ulimit -f 200; TMPDIR=cramped pcmf fit ratings.csv --private 2 --memory-limit 1 -o none",
    );
    expect([status, stderr, readdirSync(join(folder, "cramped"))]).toEqual([
      1,
      expect.stringMatching(/Cannot keep blocks in cramped.*TMPDIR/),
      [],
    ]);
  });
});

describe.each(["ratings.csv", `events.csv ${EVENT_FLAGS}`])("recommend --seen: %s", (line) => {
  const [file] = line.split(" ");
  beforeAll(() => {
    const fixed = file === "events.csv" ? " --private 6" : "";
    succeed(`fit ${line}${fixed} -o full`);
    succeed(`fit ${line}${fixed} --no-cells -o bare`);
  });

  test("gives the lists of the model that has its cells", () => {
    expect(bytesOf("bare").length).toBeLessThan(bytesOf("full").length - 8 * ratings.length + 10_000);
    expect(succeed(`recommend bare --all --seen ${file}`).stdout).toBe(succeed("recommend full --all").stdout);
    expect(succeed(`recommend bare u900 u3 --seen ${file}`).stdout).toBe(succeed("recommend full u900 u3").stdout);
  });

  test("is asked for where it is needed", () => {
    expect(["bare", "full"].map((name) => /Saved without the cells/.test(succeed(`info ${name}`).stdout))).toEqual([
      true,
      false,
    ]);
    expect(pcmf("recommend bare u3").stderr).toMatch(/lacks the cells .* --seen/);
    expect(succeed("recommend bare stranger").stdout).toBe(succeed("recommend full stranger").stdout);
  });
});
