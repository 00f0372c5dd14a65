import { fit, table } from "pcmf";
import { expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();
const CODES = ["004004", "120300", "000710"];
const rows = range(60).map((id) => ({
  id,
  x: (id % 3) + (id % 7) / 50,
  y: Number(id % 3 === 1),
  code: id < 3 ? null : CODES[id % 3],
}));

test("a column of zero-padded codes is a category, and is written as it was", () => {
  write("t.csv", toCsv([Object.keys(rows[0]), ...rows.map(Object.values)]));
  const firstFills = (flags) => {
    pcmf(`fill t.csv -o out${flags}`);
    return read("out/t.csv")
      .split("\n")
      .slice(1, 4)
      .map((line) => line.split(",")[3]);
  };
  expect(firstFills("")).toEqual(CODES);
  expect(firstFills(" --number code").filter((text) => text.startsWith("00"))).toEqual([]);
  pcmf("fit t.csv -o m.pcmf");
  write("new/t.csv", "id,code\nnew,120300\n");
  write("wanted.csv", "id,column\nnew,y\n");
  expect(Number(pcmf("predict m.pcmf wanted.csv --new new/t.csv").stdout.split(",").at(-1))).toBeGreaterThan(0.9);
});

test.each([
  [["004", "120", null], "binary"],
  [["04", "12", null], "number"],
  [["004", "1200", null], "number"],
  [["0.50", "0.25", null], "number"],
])("the texts %j have the type %s", async (texts, type) => {
  const model = await fit({
    t: table(
      range(12).map((id) => ({ id, x: id, z: texts[id % 3] })),
      { row: "id" },
    ),
  });
  expect(model.types("t").find(({ column }) => column === "z").type).toBe(type);
});
