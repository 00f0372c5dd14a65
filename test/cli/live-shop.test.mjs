// A model kept live from the command line, and by the example server.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { cells, fit, load } from "pcmf";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { shop } from "../../examples/shop-data.mjs";
import { ratingsCsv, scratchFolder, toCsv } from "../support/command.mjs";
import { plantRatings } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { folder, pcmf, read, write } = scratchFolder();
const ratings = plantRatings();

function output(line) {
  const { status, stdout, stderr } = pcmf(line);
  expect(status, stderr).toBe(0);
  return stdout;
}

const cellsOf = (model, id, flags = "") => JSON.parse(output(`cells ${model} ${id} --json${flags}`));

describe("a model of an event log and a table", () => {
  beforeAll(() => {
    const log = ratings.map(({ user, item }, n) => [n, user, `p${item}`, n % 5 ? "view" : "buy"]);
    write("log.csv", toCsv([["when", "user", "item", "what"], ...log]));
    write("items.csv", toCsv([["item", "aisle"], ...range(90).map((item) => [`p${item}`, `a${item % 3}`])]));
    output("fit log.csv items.csv --event log=what --time log=when --events view=1,buy=10 -o shop.pcmf");
  });

  test("reads later files as it read the first, and serves their users and items", () => {
    write("monday.csv", "item,what,user,when\np0,buy,ann,9000\np0,view,ann,9001\np3,view,ann,9002\n");
    write("tuesday.csv", "when,user,item,what\n9003,ann,p0,view\n9004,ann,fresh,buy\n");
    write("arrivals.csv", "item,aisle\nfresh,a0\n");
    expect(output("update shop.pcmf monday.csv arrivals.csv tuesday.csv -o next.pcmf")).toMatch(
      /^log: 151 user \(\+1\) × 91 item \(\+1\), [\d,]+ cells \(\+3\)\.\nitems: 91 item \(\+1\) × 1 column, 91 cells \(\+1\)/,
    );
    expect(cellsOf("next.pcmf", "ann")).toEqual({
      log: [
        ["p0", 12],
        ["p3", 1],
        ["fresh", 10],
      ],
    });
    expect(output("cells next.pcmf fresh")).toBe("view,id,value\nlog,ann,10\nitems,aisle,a0\n");
    const [{ list }] = JSON.parse(output("recommend next.pcmf ann --json --view log --count 5"));
    expect(list.map(({ id }) => id.slice(1) % 3)).toEqual([0, 0, 0, 0, 0]);
    expect(output("recommend next.pcmf u0 --view log --count 100")).toContain(",fresh,");
  });

  test("names what a later file lacks, and the way out leads to the right counts", () => {
    write("bare.csv", "user,item\nann,p0\nann,p0\n");
    expect(pcmf("update shop.pcmf bare.csv -o next.pcmf").stderr).toContain("so each line counts 1");
    expect(cellsOf("next.pcmf", "ann")).toEqual({ log: [["p0", 2]] });
    write("carts.csv", "user,item,what\nann,p0,cart\nann,p0,buy\n");
    const saved = read("next.pcmf", "hex");
    expect(pcmf("update shop.pcmf carts.csv -o next.pcmf").stderr).toMatch(/"cart" has no weight. Add it to --events/);
    expect(read("next.pcmf", "hex") === saved).toBe(true);
    output("update shop.pcmf carts.csv --events cart=3 -o next.pcmf");
    expect(cellsOf("next.pcmf", "ann")).toEqual({ log: [["p0", 13]] });
    write("odd.csv", "item,aisle\np1,a7\n");
    expect(pcmf("update shop.pcmf odd.csv -o next.pcmf").stderr).toMatch(/left out "aisle=a7"/);
    expect(pcmf("remove next.pcmf u1 -o next.pcmf").stderr).toBe("");
  });

  test("serves new visitors as before once all its users are removed", () => {
    write("visitors.csv", "user,item\nann,p0\nann,p3\n");
    output("remove shop.pcmf --all --set user -o public.pcmf");
    expect(load(read("public.pcmf", null)).ids("user")).toEqual([]);
    expect(output("recommend public.pcmf --new visitors.csv")).toBe(output("recommend shop.pcmf --new visitors.csv"));
  });

  test("loses the users that are removed, and nothing if one is unknown", () => {
    write("gone.csv", "user\nu2\nu3\n");
    expect(output("remove shop.pcmf u1 --file gone.csv -o less.pcmf")).toMatch(/^log: 147 user \(-3\)/);
    expect(pcmf("cells less.pcmf u2").stderr).toContain('has id "u2"');
    expect(pcmf("remove less.pcmf u4 u1 -o less.pcmf").stderr).toContain('no id "u1" to remove');
    expect(cellsOf("less.pcmf", "u4")).toEqual(cellsOf("shop.pcmf", "u4"));
  });
});

test("a new rating replaces the old one, in place, from the column that the fit took", () => {
  write(
    "ratings.csv",
    ratingsCsv(ratings)
      .replace(/,(?=[^,\n]+\n)/g, ",0,")
      .replace("0,rating", "price,rating"),
  );
  output("fit ratings.csv --value rating -o stars.pcmf");
  const [{ user, item }] = ratings;
  write("new.csv", `userId,movieId,price,rating\n${user},${item},99,1.5\n`);
  output("update stars.pcmf new.csv -o stars.pcmf");
  expect(cellsOf("stars.pcmf", user).ratings[0]).toEqual([String(item), 1.5]);
  write("pairs.csv", "userId,movieId\nann,1\n");
  expect(pcmf("update stars.pcmf pairs.csv -o stars.pcmf").stderr).toContain("there are only ids");
  write("twice.csv", "userId,movieId,rating\nann,1,2\nann,1,4\n");
  const [, advice] = /(--duplicates \S+)=last/.exec(pcmf("update stars.pcmf twice.csv -o stars.pcmf").stderr);
  output(`update stars.pcmf twice.csv -o stars.pcmf ${advice}=last`);
  expect(cellsOf("stars.pcmf", "ann")).toEqual({ ratings: [["1", 4]] });
  expect(pcmf("update stars.pcmf new.csv -o new.csv").stderr).toContain("one of the input files");
});

test("the example server recommends, takes events, forgets users and swaps models", async () => {
  const saved = (await fit(shop)).save();
  write("served.pcmf", saved);
  const server = spawn(process.execPath, ["examples/shop-server.mjs", join(folder, "served.pcmf"), "0"]);
  onTestFinished(() => server.kill());
  const [url] = /http\S+/.exec((await once(server.stdout, "data"))[0]);
  const ask = (method, path, body) => fetch(url + path, { method, body });
  const aislesFor = async (user) =>
    (await (await ask("GET", `/recommend?user=${user}&count=2`)).json()).map(({ id }) => id.split("-")[0]);
  const held = async () => load(await (await ask("GET", "/model")).arrayBuffer());

  const events = ["cocoa-1", "cocoa-4", "cocoa-4"].map((item) => ({ user: "ann", item }));
  await ask("POST", "/events", JSON.stringify(events));
  expect([await aislesFor("c0"), await aislesFor("ann")]).toEqual([
    ["tea", "tea"],
    ["cocoa", "cocoa"],
  ]);
  await ask("DELETE", "/user?user=c0");
  for (const [status, ...request] of [
    [400, "POST", "/events", "[{"],
    [400, "POST", "/events", '[{ "user": "ann", "item": "tea-1" }, { "user": "bob" }]'],
    [413, "POST", "/events", " ".repeat(2 ** 20 + 1)],
    [400, "PUT", "/model", saved.subarray(0, 100)],
    [400, "GET", "/recommend"],
    [400, "GET", "/recommend?user=ann&count=many"],
    [404, "GET", "/"],
  ])
    expect([request[1], (await ask(...request)).status]).toEqual([request[1], status]);
  const live = await held();
  expect([live.cellsOf("customer", "ann"), live.has("customer", "c0")]).toEqual([
    {
      purchases: [
        ["cocoa-1", 1],
        ["cocoa-4", 2],
      ],
    },
    false,
  ]);

  // A fit that was begun before all this lacks the events, and still has the customer.
  const expectLive = async (count) => {
    const model = await held();
    expect([model.cellsOf("customer", "ann").purchases[1], model.has("customer", "c0")]).toEqual([
      ["cocoa-4", count],
      false,
    ]);
  };
  await ask("PUT", "/model", saved);
  await expectLive(2);
  await ask("PUT", "/model", (await held()).save());
  await expectLive(2);

  // The nightly loop: the next fit has the events up to a position, and more come while it runs.
  const { position } = await (await ask("GET", "/journal")).json();
  const fields = { row: "user", column: "item", duplicates: "sum" };
  const nightly = load(saved)
    .update({ purchases: cells(events, fields) })
    .save();
  await ask("POST", "/events", JSON.stringify(events.slice(2)));
  await ask("PUT", `/model?since=${position}`, nightly);
  await expectLive(3);
  expect((await ask("PUT", "/model?since=0", saved)).status).toBe(409);
});
