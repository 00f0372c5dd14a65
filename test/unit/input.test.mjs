import { cells, fit, load, table } from "pcmf";
import { expect, test } from "vitest";
import { failure, plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";

const FIXED = { ranks: { shared: 1 }, lambda: 1 };
const records = (...rows) =>
  cells(
    rows.map(([user, item, rating]) => ({ user, item, rating })),
    RATING_FIELDS,
  );

test("0 is observed, while null, undefined, NaN and NA are missing", async () => {
  const model = await fit(
    {
      a: table([
        [0, null, undefined],
        [Number.NaN, "NA", 1],
        [2, 3, ""],
      ]),
    },
    FIXED,
  );
  expect(model.fill("a").observed).toEqual([
    [true, false, false],
    [false, false, true],
    [true, true, false],
  ]);
  expect(model.fill("a").values[0][0]).toBe(0);
});

test.each([Infinity, "high", "~0.01"])("%s in a cell names the view, the row and the column", async (value) => {
  const rows = [
    { id: "p", x: 1 },
    { id: "q", x: value },
    { id: "r", x: 2 },
  ];
  expect(await failure(() => fit({ labs: table(rows, { row: "id" }) }))).toMatch(
    /^bad-input: View "labs", row "q", column "x"/,
  );
  expect(await failure(() => fit({ labs: records(["p", "x", 1], ["q", "x", value]) }))).toMatch(
    /^bad-input: View "labs", row "q", column "x"/,
  );
});

test.each([{}, FIXED])("a constant column is predicted and an empty one is reported, with %j", async (options) => {
  const rows = plant().seen[0].map((row, i) => [
    ...row.map((value, j) => (i === 0 && j > 0 ? null : value)),
    i % 2 ? 7.1 : null,
    null,
  ]);
  const model = await fit({ a: table(rows) }, options);
  const { values } = model.fill("a");
  expect(values.map((row) => row[30])).toEqual(rows.map(() => 7.1));
  expect(values.every((row) => row[31] === null && row.slice(0, 31).every(Number.isFinite))).toBe(true);
  expect(model.report.remarks.join()).toMatch(/empty columns.*31/);
  expect(model.estimate("a", 0, 31)).toMatchObject({ value: expect.any(Number), unseenColumn: true });
});

test("levels that differ only in letter case are reported", async () => {
  const { report } = await fit({ a: table([["red"], ["red"], ["Red"], ["red"]]) });
  expect(report.remarks).toEqual([/look alike.*"Red", "red"/, /no factors/].map((text) => expect.stringMatching(text)));
});

test("a repeated cell is an error, unless told how to merge it", async () => {
  const repeated = (duplicates) => ({
    a: cells({ rows: ["u", "v", "u"], columns: [1, 1, "1"], values: [1, 9, 4] }, { duplicates }),
  });
  expect(await failure(() => fit(repeated()))).toMatch(/^duplicate-cell: View "a", row "u", column 1/);
  for (const [how, value] of [
    ["sum", 5],
    ["mean", 2.5],
    ["last", 4],
  ])
    expect((await fit(repeated(how), FIXED)).fill("a").values).toEqual([[value], [9]]);
});

test("awkward ids are ordinary, and come back as given", async () => {
  const ids = ["__proto__", "constructor", "007", 7, "Zoë", -1.5, ""];
  const model = await fit(
    {
      ["__proto__"]: records(
        ...ids.flatMap((id, n) => [
          [id, "a", n],
          [id, "b", 2 * n],
        ]),
      ),
    },
    { ranks: { private: 1 }, lambda: 0.1 },
  );
  expect(new Set(model.ids("user"))).toEqual(new Set(ids));
  expect(model.predict("__proto__", "7", "a")).toBe(model.predict("__proto__", 7, "a"));
  expect(model.predict("__proto__", "007", "b")).not.toBe(model.predict("__proto__", 7, "b"));
});

test("views are joined by id, and no row is dropped", async () => {
  const views = {
    a: table(
      [
        { id: "p", x: 1 },
        { id: "q", x: 2 },
        { id: "s", x: null },
      ],
      { row: "id" },
    ),
    b: table(
      [
        { id: "r", y: 5.5 },
        { id: "p", y: 3 },
      ],
      { row: "id" },
    ),
  };
  const { rows, values, observed } = (await fit(views, FIXED)).fill("b");
  expect([rows, observed.flat(), values[0], values[2]]).toEqual([
    ["p", "q", "r", "s"],
    [true, false, true, false],
    [3],
    [5.5],
  ]);
});

test("a transposed matrix without ids names both shapes", async () => {
  const views = {
    a: table([
      [1, 2],
      [3, 4],
      [5, 6],
    ]),
    b: table([
      [1, 2, 3],
      [4, 5, 6],
    ]),
  };
  expect(await failure(() => fit(views))).toMatch(/"b" is 2 × 3 and view "a" is 3 × 2/);
});

test.each([{}, FIXED])("a dense array and shuffled triplets give the same bytes, with %j", async (options) => {
  const [seen] = plant().seen;
  const list = randomSource(1).shuffle(
    seen.flatMap((row, i) => row.flatMap((value, j) => (value === null ? [] : [[i, j, value]]))),
  );
  const [rows, columns, values] = [Int32Array, Uint16Array, Float64Array].map((type, n) =>
    type.from(list, (cell) => cell[n]),
  );
  const copies = [rows.slice(), columns.slice(), values.slice()];
  const flat = { values: Float64Array.from(seen.flat(), (value) => value ?? Number.NaN), shape: [120, 30] };
  const [first, ...others] = await Promise.all(
    [table(seen), table(flat), cells({ rows, columns, values }, { kind: "table" })].map(async (a) =>
      (await fit({ a }, options)).save(),
    ),
  );
  for (const other of others) expect(Buffer.compare(other, first)).toBe(0);
  expect([rows, columns, values]).toEqual(copies);
});

test("memory follows the cells, not rows × columns", async () => {
  const ids = Int32Array.from({ length: 100_000 }, (_, n) => n);
  const model = await fit(
    { a: cells({ rows: ids, columns: ids, values: ids.map((n) => n % 5) }) },
    { ...FIXED, maxSweeps: 3, memoryLimit: 2 ** 25 },
  );
  expect(model.views[0]).toMatchObject({ rows: 100_000, columns: 100_000 });
  expect(await failure(() => model.fill("a"))).toMatch(/^limit/);
});

const ratings = { ratings: cells(plantRatings(), RATING_FIELDS) };

test.each([
  [() => fit({}), /^bad-input/],
  [() => fit({ a: [[1]] }), /cells\(\) or table\(\)/],
  [() => fit({ a: table([[null]]) }), /nothing to fit/],
  [() => fit({ a: table([[1, 2], [3]]) }), /row 1 has 1 cells/],
  [() => fit({ a: cells({ rows: [1], columns: [1, 2] }) }), /columns has 2 entries/],
  [() => fit({ a: cells([{ user: 1, item: 2 }], RATING_FIELDS) }), /no field "rating"/],
  [() => fit({ a: records([null, 1, 1]) }), /an id must be/],
  [() => fit({ a: cells({ rows: [1], columns: [1], values: [1], weights: [-1] }) }), /its weight must be/],
  [() => fit({ a: cells({ rows: [1], columns: [1], values: [-1] }, { kind: "implicit" }) }), /cannot be -1/],
  [() => fit(ratings, { rank: 3 }), /^bad-option: .*no option "rank"/],
  [() => fit(ratings, { lambda: 1 }), /Give ranks/],
  [() => fit(ratings, { ranks: { shared: 1.5 } }), /whole number/],
  [() => fit(ratings, { ranks: { private: { other: 1 } } }), /^unknown-view/],
  [() => fit(ratings, { ranks: { shared: 1 }, lambda: -1 }), /lambda must be/],
  [() => fit(ratings, { ranks: { shared: 1000, private: 1000 } }), /^limit/],
  [() => fit(ratings, { memoryLimit: 2 ** 16 }), /^limit: This fit needs about \d+ MiB.*Lower the rank/],
  [
    () => fit(Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [n, ratings.ratings]))),
    /^limit: Too many views/,
  ],
  [
    () => fit({ a: cells({ rows: new Uint8Array(250_000_001), columns: new Uint8Array(250_000_001) }) }),
    /^limit: .*too many cells/,
  ],
  [() => fit({ a: table({ values: new Uint8Array(16_000_001), shape: [16_000_001, 1] }) }), /^limit: .*too many ids/],
])("bad input %# is refused with its cause", async (work, message) => {
  expect(await failure(work)).toMatch(message);
});

test("random shapes and scales give a finite answer or a clear error", async () => {
  const random = randomSource("properties");
  let fitted = 0;
  for (let trial = 0; trial < 400; trial++) {
    const rows = random.pick([1, 2, 3, 9, 40]);
    const view = () => {
      const [scale, shift, gaps] = [
        10 ** random.pick([-30, -8, 0, 0, 9, 30]),
        random.pick([0, 0, 1.7e12]),
        random.pick([0, 0.3, 0.8, 1]),
      ];
      const [width, collinear, kind] = [
        random.pick([1, 2, 5, 20]),
        random.uniform() < 0.3,
        random.pick(["table", "table", "matrix", "implicit"]),
      ];
      const row = (base) =>
        Array.from({ length: width }, (_, j) =>
          random.uniform() < gaps ? null : shift + scale * Math.abs(collinear ? base * (j + 1) : random.normal()),
        );
      return table(
        Array.from({ length: rows }, () => row(random.normal())),
        { kind, weight: random.pick([1, 1, 1e-6, 1e6]), columnSet: random.pick([undefined, `${width} columns`]) },
      );
    };
    const views = Object.fromEntries(["a", "b", "c"].slice(random.below(3)).map((name) => [name, view()]));
    const options = random.pick([
      {},
      {},
      {
        ranks: { shared: random.below(4), private: random.below(9) },
        lambda: random.pick([0, 1e-6, 1, 1e9]),
        offsets: random.uniform() < 0.7,
      },
    ]);
    const model = await fit(views, { ...options, maxSweeps: random.pick([1, 5, 60]) }).catch(
      (error) => void expect(`${trial} ${error.code}: ${error.message}`).toMatch(/nothing to fit|overflowed/),
    );
    if (!model) continue;
    fitted++;
    const again = load(model.save());
    for (const { name, kind } of again.views) {
      const { values, lower = [] } = again.fill(name, {
        interval: options.ranks || kind === "implicit" ? undefined : 0.9,
      });
      expect([
        trial,
        [...values, ...lower].flat().filter((value) => value !== null && !Number.isFinite(value)),
      ]).toEqual([trial, []]);
    }
  }
  expect(fitted).toBeGreaterThan(300);
});
