// Files as shops, labs and surveys export them, and `pcmf inspect`.
import { fit, load } from "pcmf";
import { inspectFiles, readFiles, readFilesFor } from "pcmf/files";
import { describe, expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { filledTexts } from "../support/filled.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();
const OFFSETS = { ranks: {}, lambda: 1 };
const random = randomSource("exports");
const csv = (header, count, line) => toCsv([header.split(","), ...range(count).map(line)]);
const readOne = (content, options) => readFiles([{ path: "t.csv", content, options }]);
const day = (n) => `2024-01-${10 + (n % 20)}`;

async function filled(content, options) {
  const files = await readOne(content, options);
  return (await filledTexts(files, await fit(files.views, OFFSETS)))[0];
}

describe("a log with many columns", () => {
  /** Ann buys 3 teas and returns 1, and returns her cup. Nobody is known to have bought the pot. */
  const LINES = [
    ["ann", "tea", 3],
    ["ann", "cup", 1],
    ["bob", "tea", 2],
    ["ann", "tea", -1],
    ["", "pot", 5],
    ["ann", "cup", -1],
    ["bob", "cup", 1],
    ["NA", "tea", 1],
  ];
  const logOf = (header, line) => csv(header, LINES.length, (n) => line(...LINES[n], n));
  const invoices = logOf(
    "InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,CustomerID,Country",
    (who, what, quantity, n) => [500 + n, what, `A ${what}`, quantity, day(n), 2.5, who, "Peru"],
  );
  const cellsOf = (model) => ["ann", "bob"].map((id) => model.cellsOf(model.views[0].rowSet, id).t);
  const NETTED = [
    [["tea", 2]],
    [
      ["cup", 1],
      ["tea", 2],
    ],
  ];

  test.each([
    [invoices, {}],
    [
      logOf(
        "Name,Email,Subtotal,Paid at,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Id",
        (who, what, quantity, n) => [
          `#${n >> 1}`,
          who,
          n % 2 ? "" : 9.5,
          n ? "" : day(0),
          `${day(n)} 09:00:00 -0500`,
          quantity,
          `A ${what}`,
          what,
          n % 2 ? "" : n,
        ],
      ),
      {},
    ],
    [
      logOf("Beleg,Ware,Preis,Kunde,qty,Land,date", (who, what, quantity, n) => [
        500 + n,
        what,
        2.5,
        who,
        quantity,
        "Peru",
        day(n),
      ]),
      { row: "Kunde", column: "Ware" },
    ],
  ])("%# gives purchases, with returns netted and lines without a customer left out", async (content, options) => {
    const { views, files } = await readOne(content, options);
    expect(cellsOf(await fit(views, OFFSETS))).toEqual(NETTED);
    expect(files[0].notes.join()).toMatch(
      /times in "(InvoiceDate|Created at|date)",2 without an id .*,2 returns netted/,
    );
  });

  test("gives the same in blocks", () => {
    const [header, ...lines] = invoices.trim().split("\n");
    const copies = range(700).flatMap((copy) => lines.map((line) => line.replace(/ann|bob/, `$&${copy}`)));
    write("many.csv", [header, ...copies].join("\n"));
    const said = ["", " --memory-limit 0.08"].map((flags) => pcmf(`fit many.csv --private 1 -o m${flags}`).stderr);
    expect(said[1]).toContain("in blocks");
    for (const text of said) expect(text).toMatch(/1,400 returns netted.* 2,100 cells/);
  });

  test("of an analytics tool takes the ids that most lines have, and no number for a value", async () => {
    const content = csv("event_date,event_name,user_id,user_pseudo_id,session_id,item_id,item_name,value", 40, (n) => [
      20240110 + (n % 9),
      n % 4 ? "view_item" : "purchase",
      n % 8 ? "" : 7,
      `p${n % 5}`,
      n >> 1,
      n % 10 ? `i${n % 3}` : "(not set)",
      "x",
      n % 4 ? "" : 9.5,
    ]);
    expect((await readOne(content)).files[0]).toMatchObject({
      kind: "implicit",
      rowSet: "user_pseudo_id",
      columnSet: "item_id",
      value: undefined,
      cells: 15,
    });
  });

  test("is read for a model as its first one was", async () => {
    const model = await fit((await readOne(invoices)).views, OFFSETS);
    const content = "Quantity,UnitPrice,CustomerID,StockCode\n4,1.5,bob,tea\n-1,1.5,bob,tea\n2,9.5,,cup\n";
    const [{ name, view }] = await readFilesFor(model, [{ path: "today.csv", content }]);
    expect(cellsOf(model.update({ [name]: view }))[1]).toEqual([
      ["cup", 1],
      ["tea", 5],
    ]);
    expect(
      await failure(() => readFilesFor(model, [{ path: "today.csv", content, options: { kind: "matrix" } }])),
    ).toMatch(/settles `kind`/);
  });
});

test.each([
  [
    "a name between the ids",
    "customer_id,customer_name,product_id,rating",
    (n) => [n % 5, `P${n % 5}`, n % 7, 1 + (n % 3)],
    { rowSet: "customer_id", columnSet: "product_id", value: "rating", cells: 35 },
  ],
  ["an item's price", "user,item,price", (n) => [n % 5, n % 7, 1.5 + (n % 7)], { kind: "implicit", unused: ["price"] }],
  ["a duration", "user,item,watch_time", (n) => [n % 5, n % 7, 30 + n], { kind: "matrix", value: "watch_time" }],
  ["its items first", "item,user,rating", (n) => [n % 5, n % 7, 3], { rowSet: "item" }],
  [
    "pandas' index after a filter",
    ",user,item,rating",
    (n) => [2 * n + 3, n % 5, n % 7, 3],
    { rowSet: "user", cells: 35 },
  ],
  [
    "names that repeat before its ids",
    "name,product_id,price",
    (n) => [`Tea ${n % 9}`, n, n / 2],
    { layout: "wide", rowSet: "product_id" },
  ],
  ["an id among its variables", "title,x,id", (n) => [`Tea ${n}`, n / 2, 100 + n], { layout: "wide", rowSet: "id" }],
  [
    "a client and a product among its variables",
    "case,client,product,x",
    (n) => [`c${n}`, `k${n % 3}`, `p${n % 2}`, n / 2],
    { layout: "wide", rowSet: "case" },
  ],
])("a file with %s", async (_, header, line, expected) => {
  expect((await readOne(csv(header, 35, line))).files[0]).toMatchObject(expected);
});

test("a column that names the view makes several, in later files too", () => {
  const lineOf = (sample, n) => [`f${n % 3}`, "all", sample, n === 7 ? "RNA" : n % 6 < 3 ? "rna" : "protein", n + 0.5];
  write(
    "assays.csv",
    csv("feature,group,sample,view,value", 60, (n) => lineOf(`s${Math.floor(n / 6)}`, n)),
  );
  write(
    "new.csv",
    csv("feature,group,sample,view,value", 3, (n) => lineOf("late", n)),
  );
  pcmf("fit assays.csv --shared 1 -o m");
  pcmf("update m new.csv -o m");
  const model = load(read("m", null));
  expect(model.views).toMatchObject(
    ["protein", "rna"].map((name) => ({
      name,
      kind: "table",
      rowSet: "sample",
      columnSet: `${name} columns`,
      columns: 3,
    })),
  );
  expect(model.cellsOf("sample", "s1").protein[0]).toEqual(["f0", 9.5]);
  expect(model.cellsOf("sample", "late")).toMatchObject({ protein: [], rna: { length: 3 } });
});

test.each([
  ["as wide as the table", "#Id\tAge\tSex\n#STRING\tNUMBER\tSTRING\n#1\t1\t1\n", ""],
  [
    "of many lines, and a footer",
    `${range(80)
      .map((n) => `!Note_${n}\t"a, b"\n`)
      .join("")}!begin\n`,
    "!end\n",
  ],
  ["below a title", "Export of Monday\n#Id\tAge\tSex\n#STRING\tNUMBER\tSTRING\n", ""],
  ["of prose", "# Made by hand, on a Monday; see the notes, too\n", "# That is all, folks\n"],
])("comments %s are skipped, and written back as they were", async (_, above, below) => {
  const table = "ID\tAGE\tSEX\nP0\tNA\tf\nP1\t44\tm\nP2\t44\tf\nP3\t44\tm\n";
  expect(await filled(above + table + below)).toBe(above + table.replace("NA", "44") + below);
});

test("files with many ids in common are linked, however many more they have", async () => {
  const files = [0, 950].map((first, n) => ({
    path: `${n}.csv`,
    content: csv(`user,x${n}`, 1000, (row) => [`u${first + row}`, row / 2]),
  }));
  expect((await readFiles(files)).links).toMatchObject([{ common: 50 }]);
});

describe("a value that is frequent and far from the rest", () => {
  const tableOf = (value) => csv("id,x", 300, (n) => [`r${n}`, value(n)]);
  const ratingsOf = (value) => csv("user,book,rating", 300, (n) => [n % 20, n >> 2, value(n)]);

  test.each([
    [["-200"], tableOf((n) => (n % 9 ? 2 + random.normal() / 2 : -200))],
    [["999"], tableOf((n) => (n % 50 ? 60 + 10 * random.normal() : 999))],
    [["-1"], tableOf((n) => (n % 9 ? 20 + random.below(5000) : -1))],
    [["7", "9"], tableOf((n) => (n % 20 ? 1 + (n % 2) : n % 40 ? 7 : 9))],
    [["9"], tableOf((n) => (n % 23 ? 1 + (n % 5) : 9))],
    [["0"], ratingsOf((n) => (n % 2 ? 5 + random.below(6) : 0))],
  ])("%j is asked about, and either answer is honoured", async (codes, content) => {
    const { remedies } = await readOne(content).catch((error) => error);
    expect(
      remedies.map(({ changes, isSuggested }) => [Object.values(Object.values(changes[0].added)[0]), isSuggested]),
    ).toEqual([
      [[codes], false],
      [[codes], false],
    ]);
    const [without, withCodes] = await Promise.all(remedies.map(({ changes }) => readOne(content, changes[0].options)));
    const coded = content.split("\n").filter((line) => codes.includes(line.split(",").at(-1))).length;
    expect([without, withCodes].map(({ files }) => files[0].cells)).toEqual([300 - coded, 300]);
  });

  test.each([
    ["no cigarettes", tableOf((n) => (n % 3 ? 0 : Math.round(20 + 3 * random.normal())))],
    ["the tail of some counts", tableOf((n) => [5, 7, 7, 7][n] ?? [0, 0, 1, 1, 1, 2, 2, 3][n % 8])],
    ["a scale without a middle", tableOf((n) => [-2, -1, 1, 2][n % 4])],
    ["doses", tableOf((n) => [1, 2, 5, 100][n % 4])],
    ["a floor of logarithms", tableOf((n) => (n % 4 ? 5 + random.normal() : -9.966))],
    ["stars from 0 on", ratingsOf((n) => n % 6)],
  ])("is not, for %s", async (_, content) => {
    expect((await readOne(content)).files[0].cells).toBe(300);
  });
});

test("a tick box keeps its blanks", async () => {
  const content = csv("id,oven,age", 12, (n) => [`r${n}`, n % 3 ? "Oven" : "", n === 4 ? "" : 30]);
  expect(await filled(content)).toBe(content.replace("r4,Oven,", "r4,Oven,30"));
});

test.each([(n) => day(n), (n) => `${13 + (n % 15)}/01/2024`])(
  "partial dates are named among those such as %#",
  async (dateOf) => {
    const content = csv("id,seen", 40, (n) => [`r${n}`, { 0: "2020-04", 9: "2021", 30: "March" }[n] ?? dateOf(n)]);
    expect(await failure(() => readOne(content))).toMatch(
      /"r0", .*"2020-04" is not a date.* "r9" \("2021"\), "r30" \("March"\)/,
    );
  },
);

describe("inspect", () => {
  const files = {
    "orders.csv": csv("order_id,sku,customer_id,qty,note,date", 40, (n) => [
      n,
      `k${n % 7}`,
      n % 8 ? `c${n % 5}` : "",
      1 + (n % 2),
      "",
      day(n),
    ]),
    "stock.csv": csv("sku,price,shelf", 9, (n) => [`k${n}`, n ? n / 2 : "", "ab"[n % 2]]),
    "odd.csv": csv("subject,hours", 9, (n) => [n >> 1, n / 4]),
  };
  for (const [path, content] of Object.entries(files)) write(path, content);

  test("shows each column and link, and flags that give the same model", () => {
    const { files: inspected, links } = JSON.parse(pcmf("inspect orders.csv stock.csv --json").stdout);
    expect(inspected.map(({ columns }) => columns.map(({ role, type, gaps }) => `${role} ${type} ${gaps}`))).toEqual([
      ["unused number 0", "column text 0", "row text 5", "value number 0", "unused number 40", "time date 0"],
      ["row text 0", "variable number 1", "variable binary 0"],
    ]);
    expect(links).toMatchObject([{ set: "sku", common: 7 }]);
    pcmf("fit orders.csv stock.csv --shared 1 -o guessed");
    pcmf(`fit orders.csv stock.csv --shared 1 -o stated ${inspected.map(({ flags }) => flags).join(" ")}`);
    for (const id of ["c1", "c4"])
      expect(load(read("stated", null)).recommend("orders", id)).toEqual(
        load(read("guessed", null)).recommend("orders", id),
      );
  });

  test("describes a file that fit refuses, whose error points to it", async () => {
    expect(pcmf("fit stock.csv odd.csv -o m").stderr).toContain("pcmf inspect stock.csv odd.csv");
    expect(pcmf("inspect stock.csv odd.csv")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /shelf +variable +binary.*hours +- +number +0 +"0", "0.25".*cannot be fitted as it is: odd.csv, line 3/s,
      ),
    });
    const {
      files: [file],
    } = await inspectFiles([{ path: "x.parquet", content: Uint8Array.of(1, 2, 3) }]);
    expect([file.columns, file.error.code]).toEqual([[], "bad-input"]);
  });
});
