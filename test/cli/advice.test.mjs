// Every flag that an error names is followed, with the files in both orders.
import { FileError, readFiles } from "pcmf/files";
import { split } from "shlex";
import { describe, expect, test } from "vitest";
import { CLI, scratchFolder, toCsv } from "../support/command.mjs";
import { randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { run, write, shell } = scratchFolder();
const random = randomSource("advice");
const noise = () => random.below(1000) / 100 + 0.005;
const csv = (header, count, line) => toCsv([header.split(","), ...range(count).map(line)]);
const measured = (header, count, id) => csv(header, count, (i) => [id(i), ...header.split(",").slice(1).map(noise)]);
const pick = (levels, i) => levels.split(" ")[i % levels.split(" ").length];

const pairs = range(20).flatMap((user) =>
  range(30).flatMap((movie) => ((user + movie) % 3 ? [] : [[user + 1, movie + 1]])),
);
const ratings = (header = "userId,movieId,rating") => csv(header, pairs.length, (n) => [...pairs[n], 1 + (n % 5)]);
const mouse = (i) => `mouse${i + 1}`;
const mice = measured("mouse,fat,sugar", 12, mouse);
const miceInColumns = (corner, stem) => measured([corner, ...range(12).map(mouse)].join(), 8, (i) => `${stem}${i}`);
const penguins = csv("species,island,bill,mass", 30, (i) => [
  pick("Adelie Gentoo", i),
  pick("Dream Biscoe Torgersen", i),
  noise(),
  3000 + 7 * i,
]);

function fitted(paths, flags = "") {
  const { status, stdout, stderr } = run(
    process.execPath,
    CLI,
    "fit",
    ...paths,
    ...split(`-o m.pcmf --lambda 1 --json ${flags}`),
  );
  if (status !== 0) return { stderr };
  const { files, links } = JSON.parse(stdout);
  return {
    stderr,
    common: links.map(({ common }) => common),
    ...Object.fromEntries(files.map((file) => [file.view, file])),
  };
}

/** Files, flags that the user gives, and what the suggested flags must lead to. */
const CASES = {
  "a side table whose whole numbers fit both sides": [
    { "items.csv": csv("id,genre", 30, (i) => [i + 1, pick("drama comedy", i)]), "ratings.csv": ratings() },
    { items: { rowSet: "movieId" }, ratings: { rowSet: "userId", columnSet: "movieId" }, common: [30] },
  ],
  "the same, with names that say nothing": [
    { "side.csv": measured("id,x", 30, (i) => i + 1), "ratings.csv": ratings("a,b,rating") },
    { side: { rowSet: "b" }, ratings: { rowSet: "a" } },
  ],
  "two side tables that both have an id": [
    {
      "users.csv": measured("id,x", 20, (i) => i + 1),
      "movies.csv": measured("id,y", 30, (i) => i + 1),
      "ratings.csv": ratings(),
    },
    { users: { rowSet: "userId" }, movies: { rowSet: "movieId" } },
  ],
  "unnamed numbers beside named ones": [
    { "movies.csv": measured(",x", 35, (i) => i + 1), "ratings.csv": ratings() },
    { movies: { rowSet: "movieId" }, common: [30] },
  ],
  "no headers, and ids that all count from 1": [
    {
      "people.dat": range(20)
        .map((i) => `${i + 1}::${pick("F M", i)}::${20 + i}\n`)
        .join(""),
      "films.dat": range(30)
        .map((i) => `${i + 1}::Film ${i}::${pick("Drama Comedy", i)}\n`)
        .join(""),
      "stars.dat": pairs.map((pair, n) => `${pair.join("::")}::${1 + (n % 5)}::${9e8 + n}\n`).join(""),
    },
    { stars: { rowSet: "people", columnSet: "films" }, people: { rowSet: "people" }, films: { rowSet: "films" } },
  ],
  "a spreadsheet's errors": [
    { "t.csv": csv("id,x", 12, (i) => [`r${i}`, i % 4 ? pick("#REF! #DIV/0!", i) : noise()]) },
    { t: { cells: 3, categories: [] } },
  ],
  "genes in rows, and mice in rows": [
    { "genes.csv": miceInColumns("gene", "g"), "lipids.csv": mice },
    { genes: { rows: 12, columns: 8, rowSet: "mouse" }, lipids: { rows: 12 }, common: [12] },
  ],
  "the same, after a link that shares nothing": [
    { "genes.csv": miceInColumns("gene", "g"), "lipids.csv": mice },
    { genes: { rows: 12, rowSet: "mouse" }, common: [12] },
    "--row-set genes=mouse",
  ],
  "two tables with the samples in their columns": [
    { "genes.csv": miceInColumns("", "g"), "proteins.csv": miceInColumns("", "P0") },
    { genes: { rows: 12 }, proteins: { rows: 12 }, common: [12] },
  ],
  "id columns of different names": [
    { "a.csv": mice, "b.csv": measured("id,z", 10, mouse) },
    { a: { rowSet: "mouse" }, b: { rowSet: "mouse" }, common: [10] },
  ],
  "ids in a later column": [
    { "a.csv": mice, "b.csv": csv("tube,z,animal", 10, (i) => [`t${i}`, noise(), mouse(i)]) },
    { b: { rowSet: "mouse", columns: 1 }, common: [10] },
  ],
  "R's vector of labels": [
    { "a.csv": mice, "diet.csv": csv('"","x"', 12, (i) => [`"${i + 1}"`, pick("fish lin sun", i)]) },
    { diet: { rowSet: "mouse", rows: 12 }, common: [12] },
  ],
  "a bare column of labels": [
    { "a.csv": mice, "diet.csv": csv("diet", 12, (i) => [pick("fish lin sun", i)]) },
    { diet: { rowSet: "mouse", rows: 12 }, common: [12] },
  ],
  "two tables without ids": [
    { "a.csv": measured("height,weight", 12, noise), "b.csv": measured("waist,hip", 12, noise) },
    { a: { columns: 2 }, b: { columns: 2 }, common: [12] },
  ],
  "cohorts of one name": [
    { "train/mrna.csv": mice, "test/mrna.csv": measured("mouse,sugar,fat", 5, (i) => mouse(i + 12)) },
    { mrna: { rows: 17, columns: 2, cells: 34 } },
  ],
  "cohorts of different names": [
    { "early.csv": mice, "late.csv": measured("mouse,fat,sugar", 5, (i) => mouse(i + 12)) },
    { common: [] },
  ],
  "cohorts whose ids have different forms": [
    {
      "site.csv": measured(",gene1,gene2,gene3", 12, mouse),
      "other.csv": measured(",gene1,gene2,gene3", 5, (i) => `B-${i}`),
    },
    { common: [] },
  ],
  "cohorts of two tables each": [
    Object.fromEntries(
      ["train", "test"].flatMap((folder, n) =>
        ["mrna", "mirna"].map((name) => [
          `${folder}/${name}.csv`,
          measured(`,${name}1,${name}2`, 6, (i) => mouse(6 * n + i)),
        ]),
      ),
    ),
    { mrna: { rows: 12 }, mirna: { rows: 12 }, common: [12] },
  ],
  "different tables of one name": [
    { "blood/data.csv": mice, "liver/data.csv": measured("mouse,iron,zinc", 12, mouse) },
    { "blood-data": { rows: 12 }, "liver-data": { rows: 12 }, common: [12] },
  ],
  "no id column": [{ "p.csv": penguins }, { p: { rows: 30, columns: 4 } }],
  "no id column, and many columns": [
    { "p.csv": csv("sex,a,b,c,d,e,f,g", 20, (i) => [pick("f m", i), ...range(7).map(noise)]) },
    { p: { rows: 20, columns: 8 } },
  ],
  "whole measurements under an unknown name": [
    { "p.csv": csv("groesse,gewicht", 30, (i) => [140 + 2 * i, 50 + i + noise()]) },
    { p: { rows: 30, columns: 2 } },
  ],
  "repeated visits": [
    { "v.csv": csv("patient,visit,arm,score", 24, (i) => [`p${i >> 2}`, i % 4, pick("drug sham", i >> 2), noise()]) },
    { v: { rowSet: "patient/visit", rows: 24, columns: 2 } },
  ],
  "repeated weeks, with words in the third column": [
    { "v.csv": csv("patient,week,arm,score", 24, (i) => [`p${i >> 2}`, i % 4, pick("drug sham", i >> 2), noise()]) },
    { v: { rowSet: "patient/week", rows: 24, columns: 2 } },
  ],
  "an export with many columns in the way": [
    {
      "my export.csv": csv(`id,${range(7).map((n) => `ref${n}_id`)},x,y,"code, old",x`, 30, (i) => [
        `r${i}`,
        ...range(7).map((n) => n + i),
        i === 3 ? "n.d." : noise(),
        i === 4 ? "." : noise(),
        i % 4 ? i : `k${i}`,
        noise(),
      ]),
    },
    { "my export": { rows: 30, columns: 2, cells: 58 } },
  ],
  "a marker among ratings": [{ "o.csv": `${ratings()}1,2,-\n` }, { o: { cells: pairs.length } }],
  "an empty id among ratings": [{ "o.csv": `${ratings()},1,4\n` }, { o: { rows: 20, cells: pairs.length } }],
  "whole measurements that repeat": [
    { "t.csv": csv("ozone,sun,wind,heat,day", 40, (i) => [i % 13, i % 3, noise(), noise(), i]) },
    { t: { rows: 40, columns: 5 } },
  ],
  "dates first, and the ids last": [
    { "t.csv": csv("joined,x,person", 20, (i) => [i === 4 ? "" : `2024-01-${10 + (i % 18)}`, noise(), 100 + i]) },
    { t: { rowSet: "person", rows: 20, columns: 2 } },
  ],
  "a row of units that could be a row": [
    { "t.csv": "name,height,span\nin,cm,cm\nann,1.5,2\nbob,2,3\ncy,3,4\ndee,4,4\n" },
    { t: { rows: 4 } },
  ],
  "no header": [{ "t.csv": "anna,1.5,2.5,0.5\nbert,2,3,4\ncleo,3,4,5\n" }, { t: { rows: 3 } }],
  "a thousands separator": [{ "t.csv": 'id,x\na,"1,234"\nb,7\n' }, { t: { notes: [] } }],
  "a wrong type": [{ "t.csv": mice.replace("mouse1,", "mouse1,-") }, { t: { rows: 12 } }, "--type fat=count"],
  "a rare separator": [{ "t.csv": mice.replaceAll(",", "^") }, { t: { columns: 2 } }],
  "windows-1252": [{ "t.csv": Buffer.from(mice.replace("mouse1", "Zoë"), "latin1") }, { t: { rows: 12 } }],
  "UTF-16": [{ "t.csv": Buffer.from(`\uFEFF${mice}`, "utf16le") }, { t: { rows: 12 } }],
};

describe.each(Object.entries(CASES))("%s", (name, [files, expected, given = ""]) => {
  const paths = Object.keys(files).map((path) => `${name.replace(/\W+/g, "-")}/${path}`);
  test.each(paths.length > 1 ? [[paths], [paths.toReversed()]] : [[paths]])("%j", (order) => {
    for (const [n, content] of Object.values(files).entries()) write(paths[n], content);
    const { stderr } = fitted(order, given);
    const [, flags] = /\nTry: (.*)\n$/.exec(stderr) ?? [];
    expect(flags, stderr).toBeDefined();
    expect(fitted(order, `${given} ${flags}`), stderr).toMatchObject(expected);
    for (const [, other] of stderr.matchAll(/, pass (--.*?)(?: \(.*?\))?\.(?= If |\n)/g))
      if (other !== flags) expect(fitted(order, `${given} ${other}`).common, other).toBeDefined();
  });
});

const PLAIN_CASES = {
  "no id column, and one that is named like one": [
    { "p.csv": csv("sex,x,patient_id", 20, (i) => [pick("f m", i), noise(), 100 + i]) },
    { p: { rowSet: "patient_id", columns: 2 } },
  ],
  "order lines": [
    { "o.csv": csv("orderId,customerId,productId,qty", 40, (i) => [i, i % 5, i % 4, 2]) },
    { o: { rowSet: "customerId", columnSet: "productId", value: "qty", cells: 20 } },
  ],
  "a time for a value": [
    { "o.csv": csv("user,item,timestamp", 40, (i) => [i % 5, i % 7, 1e9 + i]) },
    { o: { kind: "implicit", cells: 35 } },
  ],
  "words for values": [
    { "o.csv": csv("user,item,title,rating", 35, (i) => [i % 5, i % 7, `film ${i % 7}`, 1 + (i % 3)]) },
    { o: { value: "rating", cells: 35 } },
  ],
  "ids after R's line numbers": [
    { "o.csv": csv(",user,item,rating", 35, (i) => [i + 1, i % 5, i % 7, 3]) },
    { o: { rowSet: "user", cells: 35 } },
  ],
};

test.each(Object.entries(PLAIN_CASES))("%s needs no flags", (_, [files, expected]) => {
  for (const [path, content] of Object.entries(files)) write(path, content);
  expect(fitted(Object.keys(files))).toMatchObject(expected);
});

test.each([
  [
    "mark a reading as missing",
    csv("id,dose,drug", 12, (i) => [`r${i}`, i === 5 ? "none" : noise(), pick("none some", i)]),
    "--missing t=dose=none",
  ],
  ["merge two ratings", `${ratings()}1,1,4\n`, "--duplicates t=mean"],
  ["merge two rows", `${mice}mouse1,1,2\n`, "--duplicates"],
  [
    "drop the users of a log",
    csv("event_id,user_id,page,a,b,c,d", 40, (i) => [i, i % 5, `/p${i % 7}`, 1, 2, 3, 4]),
    "--row and --column",
  ],
  ["pick one of two items", csv("user,artist,track,plays", 40, (i) => [i % 5, i % 2, i % 8, 1]), "--column t=track"],
  ["pick one of two values", csv("a,user,item,b", 35, (i) => [noise(), i % 5, i % 7, noise()]), "--value t=b"],
])("no line is suggested that would %s", (_, content, wayOut) => {
  write("t.csv", content);
  const { stderr, common } = fitted(["t.csv"]);
  expect([common, stderr]).toEqual([undefined, expect.stringContaining(wayOut)]);
  expect(stderr).not.toContain("Try:");
});

describe.each([[false], [true]])("with the files reversed: %s", (isReversed) => {
  const refusal = (files, flags) => {
    for (const [path, content] of Object.entries(files)) write(path, content);
    const { stderr, common } = fitted(isReversed ? Object.keys(files).reverse() : Object.keys(files), flags);
    expect(common).toBeUndefined();
    return stderr;
  };

  test.each(["", "--row-set b=mouse", "--row-set s"])(
    "ids that are spelled differently are shown, and %j does not join them",
    (flags) => {
      const message = refusal({ "a.csv": mice, "b.csv": measured("id,z", 12, (i) => `m${i + 1}`) }, flags);
      expect(message).toContain('"mouse1", "mouse2", "mouse3"');
      expect(message).toContain('"m1", "m2", "m3"');
      expect(message).not.toContain("--");
    },
  );

  test("whole numbers that fit either side as well are left to the user, with both counts", () => {
    const square = csv("a,b,rating", 60, (n) => [1 + (n % 20), 1 + ((n + 7 * Math.floor(n / 20)) % 20), 3]);
    const message = refusal({ "side.csv": measured("id,x", 20, (i) => i + 1), "square.csv": square });
    for (const set of "ab") expect(message).toMatch(new RegExp(`--row-set side=${set} \\(.*? 20 ids in common`));
    expect(message).not.toContain("Try:");
  });

  test("two tables that number different counts of rows are not joined", () => {
    const message = refusal({ "a.csv": measured(",x", 12, (i) => i + 1), "b.csv": measured(",y", 9, (i) => i + 1) });
    expect(message).toContain("by chance");
    expect(message).not.toContain("Try:");
  });

  test("flags that meet another fault are not suggested, and that fault is named", () => {
    const message = refusal({ "a.csv": mice, "b.csv": 'id,z\nmouse1,"1,234"\nmouse2,7\nmouse3,12o\nmouse4,5\n' });
    expect(message).toMatch(/--decimal b=\., and then see to this: .*"12o" is not a number/);
    expect(message).not.toContain("Try:");
  });
});

test("the last line can be pasted into a shell", () => {
  write("it's $HOME.csv", penguins);
  const command = `pcmf fill "it's \\$HOME.csv" -o out`;
  const flags = /Try: (.*)/.exec(shell(command).stderr)[1];
  expect(shell(`${command} ${flags}`).status).toBe(0);
});

test("fill offers to read as a table what fit takes for a list of cells", () => {
  write(
    "panel.csv",
    csv("country,year,gdp,people", 24, (i) => [`c${i >> 2}`, 2000 + (i % 4), noise(), noise()]),
  );
  expect(shell("pcmf fill panel.csv -o out").stderr).toMatch(/\nTry: --row panel=country,year\n$/);
});

test("the library's error holds the remedies as options", async () => {
  const files = [
    { path: "genes.csv", content: miceInColumns("gene", "g"), options: { weight: 2 } },
    { path: "lipids.csv", content: mice },
  ];
  const error = await readFiles(files).catch((own) => own);
  expect(error).toBeInstanceOf(FileError);
  expect(error.message).not.toContain("--");
  expect(error.remedies).toMatchObject([
    { changes: [{ file: 0, options: { weight: 2, transpose: true } }], links: [{ common: 12 }], isSuggested: true },
  ]);
  files[0].options = error.remedies[0].changes[0].options;
  expect((await readFiles(files)).links).toEqual(error.remedies[0].links);
});

test.each(["Infinity", "12x", "１２"])(
  "%s in the only number of the first row does not make it a row of labels",
  async (slip) => {
    const content = csv("id,drug,dose", 12, (i) => [`r${i + 1}`, pick("none some", i), i ? noise() : slip]).replace(
      "r1,",
      "first,",
    );
    await expect(readFiles([{ path: "t.csv", content }])).rejects.toMatchObject({
      problem: expect.stringContaining(slip),
      remedies: [],
    });
  },
);

test.each(["implicit", "matrix"])("words in a wide file of kind %s are left out, or make it a table", (kind) => {
  write("ratings.csv", ratings());
  write(
    "movies.csv",
    csv("movieId,genre,cost", 30, (i) => [i + 1, pick("drama comedy horror western war", i), noise()]),
  );
  for (const paths of [
    ["ratings.csv", "movies.csv"],
    ["movies.csv", "ratings.csv"],
  ]) {
    const { stderr } = fitted(paths, `--kind ${kind}`);
    expect(stderr.match(/is not a number|Try:/g)).toEqual(["is not a number"]);
    const offers = [...stderr.matchAll(/pass (--\S+ \S+)/g)].map(([, flags]) =>
      fitted(paths, `--kind ${kind} ${flags}`),
    );
    expect(offers).toMatchObject([
      { ratings: { kind }, movies: { kind, unused: ["genre"] } },
      { ratings: { kind }, movies: { kind: "table", categories: ["genre"] } },
    ]);
  }
});

test("repeated subjects are advised to become groups, and not to be dropped", () => {
  write(
    "t.csv",
    csv("subject,hours,level", 24, (i) => [i >> 2, noise(), noise()]),
  );
  expect(fitted(["t.csv"]).stderr).toMatch(/^Try: --group t=subject$/m);
});
