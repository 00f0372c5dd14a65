// Event logs, and the commands that serve a shop.
import { readFiles } from "pcmf/files";
import { expect, test } from "vitest";
import { ratingsCsv, scratchFolder } from "../support/command.mjs";
import { failure, plantRatings } from "../support/planted.mjs";

const { pcmf, read, write } = scratchFolder();

const LOG = [
  ["ann", "tea", "view", "2024-01-01T00:00:00Z"],
  ["ann", "tea", "buy", "2024-01-11T00:00:00Z"],
  ["ann", "cup", "view", "2024-01-21T00:00:00Z"],
  ["bob", "tea", "cart", "2024-01-21T00:00:00Z"],
  ["bob", "pot", "view", "2024-01-21T00:00:00Z"],
];
const logOf = (header, order = [0, 1, 2, 3]) =>
  [header, ...LOG].map((fields) => `${order.map((column) => fields[column]).join(",")}\n`).join("");
const PLAIN = logOf(["user", "item", "event", "time"]);
const WEIGHTS = { view: 1, cart: 3, buy: 10 };

async function countsOf(content, options) {
  const { views } = await readFiles([{ path: "log.csv", content, options }]);
  const { kind, rowIds, columnIds, starts, columns, values } = views.log.read("log");
  const rowOf = (cell) => rowIds[starts.findLastIndex((start) => start <= cell)];
  return {
    kind,
    ...Object.fromEntries(Array.from(values, (value, cell) => [`${rowOf(cell)} ${columnIds[columns[cell]]}`, value])),
  };
}

test.each([
  [PLAIN, {}],
  [logOf(["visitorid", "itemid", "event", "timestamp"], [3, 2, 1, 0]), {}],
  [logOf(["who", "what", "action", "date"], [2, 0, 3, 1]), {}],
  [logOf(["a", "b", "c", "d"], [1, 0, 2, 3]), { row: "a", column: "b", event: "c", time: "d" }],
])("log %# is read as summed counts", async (content, options) => {
  const alike = { kind: "implicit", "ann tea": 2, "ann cup": 1, "bob tea": 1, "bob pot": 1 };
  expect(await countsOf(content, options)).toEqual(alike);
  expect(await countsOf(content, { ...options, eventWeights: WEIGHTS })).toEqual({
    ...alike,
    "ann tea": 11,
    "bob tea": 3,
  });
});

test("a half-life fades events by their age, and a weight of 0 leaves a kind out", async () => {
  expect((await countsOf(PLAIN, { eventWeights: WEIGHTS, halfLife: "10d" }))["ann tea"]).toBe(1 / 4 + 10 / 2);
  const inSeconds = PLAIN.replace(/2024[^\n]*/g, (date) => Date.parse(date) / 1000);
  for (const halfLife of ["240h", 864_000]) expect((await countsOf(inSeconds, { halfLife }))["ann tea"]).toBe(0.75);
  expect(await countsOf(PLAIN, { eventWeights: { ...WEIGHTS, view: 0 } })).toEqual({
    kind: "implicit",
    "ann tea": 10,
    "bob tea": 3,
  });
});

test("times may be local dates", async () => {
  const local = PLAIN.replace(/2024-01-(..)[^\n]*/g, "$1/01/2024 9:30");
  expect((await countsOf(local, { halfLife: "10d" }))["ann tea"]).toBe(0.75);
  expect(await failure(() => countsOf(local.replaceAll("21/", "12/")))).toMatch(/line 3: .*"dates":"dmy"/);
});

test.each([
  [`${PLAIN}end\n`, {}, /line 7: expected 4 fields/],
  [PLAIN.replace("2024-01-11T00:00:00Z", "later"), {}, /line 3: column "time": "later" is not a date/],
  [PLAIN.replace("2024-01-11T00:00:00Z", ""), { halfLife: "3d" }, /row "ann", column "tea": its time must be/],
  [PLAIN, { eventWeights: { view: 1, buy: 5 } }, /line 5: column "event": "cart" has no weight/],
  [PLAIN, { halfLife: "soon" }, /The half-life must be/],
  [PLAIN.replace(/2024-01-(..)[^\n]*/g, "$1"), { halfLife: "3d" }, /the times are no dates/],
  [logOf(["user", "item", "event"], [0, 1, 2]), { halfLife: 3 }, /needs times/],
  [logOf(["user", "item"], [0, 1]), { eventWeights: WEIGHTS }, /Name it with `event`/],
  [PLAIN, { kind: "matrix" }, /Leave out `kind`/],
])("bad log %# names the cause", async (content, options, message) => {
  expect(await failure(() => countsOf(content, options))).toMatch(message);
});

test("a table with a column of events stays a table", async () => {
  const content = "customer,product,event\na,x,left\nb,x,stayed\nc,y,left\nd,y,stayed\n";
  expect((await readFiles([{ path: "t.csv", content }])).files[0].layout).toBe("wide");
});

test("ratings with a later column of events stay ratings", async () => {
  const content = "user,item,rating,action\na,x,4,rate\na,y,2,edit\nb,x,5,rate\nb,y,1,rate\n";
  expect((await readFiles([{ path: "t.csv", content }])).files[0]).toMatchObject({
    kind: "matrix",
    unused: ["action"],
  });
});

test("a log fits beside a side table from one command", () => {
  write("log.csv", PLAIN);
  write("items.csv", "item,price\ntea,3\ncup,8\npot,20\n");
  for (const weights of ["view=1,cart=3,buy=10", "log=view=1,cart=3,buy=10"]) {
    const { status, stderr } = pcmf(`fit log.csv items.csv --events ${weights} --half-life 30d -o log.pcmf`);
    expect([status, stderr]).toEqual([
      0,
      expect.stringContaining('long, events in "event", times in "time". View "log" (implicit)'),
    ]);
  }
});

test("quantities, and ratings that are all alike, are pointed to --implicit", () => {
  write("orders.csv", "customer,product,quantity\na,x,1\na,y,2\nb,x,4\nb,z,1\n");
  write("likes.csv", "user,item,rating\na,x,1\na,y,1\nb,x,1\nb,z,1\n");
  for (const name of ["orders", "likes"]) {
    expect(pcmf(`fit ${name}.csv -o m.pcmf`).stderr).toContain(`pass --implicit ${name}.`);
    expect(pcmf(`fit ${name}.csv -o m.pcmf --implicit ${name}`).stderr).not.toContain("--implicit");
  }
});

test("a shop's model is served from files, and is not lost to a few new cells", () => {
  const ratings = plantRatings();
  write("ratings.csv", ratingsCsv(ratings));
  write("names.csv", `movieId,title\n${[...new Set(ratings.map(({ item }) => `${item},Film ${item}\n`))].join("")}`);
  write("stock.csv", "\uFEFFmovieId\r\n3\r\n4\r\n5\r\n");
  write("gone.txt", "4\n");
  pcmf("fit ratings.csv -o shop.pcmf");
  const flags = "--include-seen --allow-file stock.csv --deny-file gone.txt --names names.csv --explain";
  const { stdout, stderr } = pcmf(`recommend shop.pcmf u1 u2 ${flags} --json`);
  const lists = JSON.parse(stdout);
  expect([stderr, lists.map(({ id, list }) => [id, list.map((own) => own.name).sort()])]).toEqual([
    "",
    ["u1", "u2"].map((id) => [id, ["Film 3", "Film 5"]]),
  ]);
  const [{ id, because }] = lists[0].list;
  expect(pcmf(`recommend shop.pcmf u1 ${flags}`).stdout).toMatch(
    new RegExp(`title,because\nu1,${id},[^,]+,Film ${id},Film ${because}\n`),
  );
  const similar = pcmf("similar shop.pcmf --all --set movieId --count 1").stdout;
  expect(similar.split("\n").length - 2).toBe(new Set(ratings.map(({ item }) => item)).size);
  expect(similar).toContain(pcmf("similar shop.pcmf 3 --count 1").stdout.split("\n")[1]);

  write("new/ratings.csv", "userId,movieId,rating\nu1,1,5\nu1,2,4\nu2,1,3\nu2,3,3\n");
  expect(pcmf("recommend shop.pcmf --new new/ratings.csv").stderr).toMatch(/already has "u1", "u2"/);
  const saved = read("shop.pcmf", "hex");
  expect(pcmf("fit new/ratings.csv --start shop.pcmf -o ./shop.pcmf").stderr).toMatch(/would keep only 2 of its/);
  write("today.csv", read("new/ratings.csv"));
  expect(pcmf("fit today.csv --start shop.pcmf -o shop.pcmf").stderr).toMatch(/give "today".*use pcmf update/);
  expect(read("shop.pcmf", "hex") === saved).toBe(true);
  for (const line of ["new/ratings.csv -o other.pcmf", "ratings.csv -o shop.pcmf"])
    expect(pcmf(`fit ${line} --start shop.pcmf`).status).toBe(0);
});
