import { fit } from "pcmf";
import { readFiles } from "pcmf/files";
import { describe, expect, test } from "vitest";
import { filledTexts } from "../support/filled.mjs";
import { failure, randomSource } from "../support/planted.mjs";

const OFFSETS = { ranks: {}, lambda: 1 };
const file = (content, options, path = "t.csv") => ({ path, content, options });

/** The observed cells that a file gives, as sorted text. */
async function cellsOf(content, options) {
  const { views } = await readFiles([file(content, options)]);
  const { rows, columns, values, observed } = (await fit(views, OFFSETS)).fill("t");
  return rows
    .flatMap((row, i) => columns.flatMap((column, j) => (observed[i][j] ? [`${row}/${column}=${values[i][j]}`] : [])))
    .sort();
}

const WIDE = "id,höhe,体重\n007,1.5,\nZoë,0,2500.25\ns3,,-0.07\ns4,12,3\n";
const WIDE_CELLS = ["007/höhe=1.5", "Zoë/höhe=0", "Zoë/体重=2500.25", "s3/体重=-0.07", "s4/höhe=12", "s4/体重=3"];
const LONG = "userId,movieId,rating\n1,10,4.5\n1,20,3\n2,10,1\n2,30,2\n3,20,5\n";
const LONG_CELLS = ["1/10=4.5", "1/20=3", "2/10=1", "2/30=2", "3/20=5"];
const eachLine = (text, change) => `${text.trimEnd().split("\n").map(change).join("\n")}\n`;

describe.each([
  ["wide", WIDE, WIDE_CELLS],
  ["long", LONG, LONG_CELLS],
])("a %s file gives the same cells", (_, clean, expected) => {
  test.each([
    ["clean", clean],
    ["with tabs", clean.replaceAll(",", "\t")],
    ["with semicolons and decimal commas", clean.replaceAll(",", ";").replaceAll(".", ",")],
    ["with runs of spaces", clean.replace(/,(?=,|\n)/g, ",NA").replaceAll(",", "   ")],
    ["with CRLF", clean.replaceAll("\n", "\r\n")],
    ["with CR", clean.replaceAll("\n", "\r")],
    ["with a byte-order mark", new TextEncoder().encode(`\uFEFF${clean}`)],
    ["with quoted fields", eachLine(clean, (line) => `"${line.replaceAll(",", '","')}"\r`)],
    ["with titles", `Study export\n\nMade on Monday,,\n${clean}`],
    ["with a title that holds the delimiter", `Export, final\n${clean}`],
    ["with empty rows", `\n${clean.replace("\n", "\n,,\n\n")},,\n`],
    ["with trailing separators", eachLine(clean, (line) => `${line},,`)],
    ["with accents as separate characters", clean.normalize("NFD")],
    ["with stray spaces", clean.replaceAll(",", " , ")],
    ["with pandas' line numbers", eachLine(clean, (line, n) => `${n ? n - 1 : ""},${line}`)],
    ["with R's line numbers", eachLine(clean, (line, n) => `"${n || ""}",${line}`)],
    ["without a last line break", clean.trimEnd()],
    [
      "a byte at a time",
      async function* () {
        for (const byte of new TextEncoder().encode(clean.replaceAll("\n", "\r\n"))) yield Uint8Array.of(byte);
      },
    ],
  ])("%s", async (_name, content) => {
    expect(await cellsOf(content)).toEqual(expected);
  });

  test("in another encoding, once it is named", async () => {
    const bytes = Buffer.from(`\uFEFF${clean}`, "utf16le");
    expect(await failure(() => cellsOf(bytes))).toMatch(/"encoding":"utf-16le"/);
    expect(await cellsOf(bytes, { encoding: "utf-16le" })).toEqual(expected);
  });
});

test.each([
  ...["NA", "N/A", "null", "#N/A", "NaN"].map((word) => [word, WIDE.replace(/,(?=,|\n)/g, `,${word}`)]),
  [
    "thousands, percentages and exponents",
    WIDE.replace("2500.25", '"2,500.25"').replace("-0.07", "-7%").replace("12", "1.2E+1"),
  ],
  ["points for thousands", WIDE.replaceAll(",", ";").replaceAll(".", ",").replace("2500", "2.500")],
  ["an unnamed id column", WIDE.slice(2)],
  ["no header field for the ids", WIDE.slice(3)],
  ["samples in columns", "gene,007,Zoë,s3,s4\nhöhe,1.5,0,,12\n体重,,2500.25,-0.07,3\n", { transpose: true }],
])("a table with %s", async (_, content, options) => {
  expect(await cellsOf(content, options)).toEqual(WIDE_CELLS);
});

test.each([
  ["no header", LONG.slice(LONG.indexOf("\n") + 1)],
  ["a timestamp", eachLine(LONG, (line, n) => `${line},${n ? 1260759144 + n : "timestamp"}`)],
  [
    "columns picked by name",
    eachLine(LONG, (line, n) => `${n || "orderId"},${line}`),
    { row: "USERID", column: "movieId", value: "4" },
  ],
  ["a merged repeat", `${LONG.replace("3,20,5", "3,20,2")}3,20,3\n`, { duplicates: "sum" }],
  [
    "Matrix Market",
    "%%MatrixMarket matrix coordinate real general\n%\n3 30 5\n1 10 4.5e+00\n1 20 3\n2 10 1\n2 30 2\n3 20 5\n",
  ],
])("cells with %s", async (_, content, options) => {
  expect(await cellsOf(content, options)).toEqual(LONG_CELLS);
});

test("dense, symmetric and pattern Matrix Market files, and years as column names", async () => {
  const market = (kind, body) => cellsOf(`%%MatrixMarket matrix ${kind}\n${body}`);
  expect(await market("array real general", "2 2\n1\n2\n3\n4\n")).toEqual(["1/1=1", "1/2=3", "2/1=2", "2/2=4"]);
  expect(await market("array integer symmetric", "2 2\n1\n2\n4\n")).toEqual(["1/1=1", "1/2=2", "2/1=2", "2/2=4"]);
  expect(await market("coordinate pattern symmetric", "2 2 1\n2 1\n")).toEqual(["1/2=1", "2/1=1"]);
  expect(await cellsOf("country,1990,2000,2010\nPeru,1,,\nChad,,2,\n")).toEqual(["Chad/2000=2", "Peru/1990=1"]);
});

test.each([
  [`${WIDE}s4,1,2\n`, /line 6: id "s4" is also on line 5.*`duplicates`/],
  ["orderId,customerId,productId,qty\n1,7,8,2\n2,7,9,1\n", /"productId" are named like ids.*`row` and `column`/],
  ["subject,trial,time\n1,1,5\n1,2,6\n1,3,7\n", /named like an id or a time.*"value":"time".*"ignore":\["time"\]/],
  [`${LONG}1,10,2\n`, /^duplicate-cell: t.csv, line 7: row "1", column "10" is also on line 2/],
  [LONG.replace("2,30,2", "2,30,Infinity"), /line 5: column "rating": "Infinity" is not a finite/],
  [WIDE.replace("12", "<LOD"), /line 5: row "s4", column "höhe": "<LOD" is not a number/],
  [`${WIDE.replace("Zoë", '"Zo\në"')}s5,high,1\n`, /line 7: row "s5"/],
  [`${WIDE}s5,1\n`, /line 6: expected 3 fields but found 2/],
  [`${WIDE}"s5,1,2\n`, /line 6: a quoted field/],
  [`${WIDE}Total,1,2\n`, /line 6: "Total" looks like a summary.*"layout":"wide"/],
  [`${WIDE},1,2\n`, /line 6: the id is empty/],
  ['id,x\na,"1,234"\nb,7\n', /line 2: "1,234".*"decimal":"."/],
  ["id;x;y\na;1,5;2,5\nb;1.5;3,5\nc;2;1\n", /line 3.*decimal point/],
  ["id,x,x\na,1,2\nb,3,4\n", /two columns are named "x"/],
  ["anna,1.5,2.5\nbert,2,3\ncleo,3,4\n", /"header":true.*"header":false/],
  ["", /empty/],
  ["id,x\n", /no rows/],
  [`id,x\na,${"9".repeat(100_001)}\n`, /^limit: t.csv, line 2/],
  ["%%MatrixMarket matrix coordinate real general\n2 2 3\n1 1 1\n", /expected 3 cells but found 1/],
  ["%%MatrixMarket matrix coordinate real general\n99999999999 2 1\n", /^limit/],
])("an unclear or bad file %# names the place and the way out", async (content, message) => {
  expect(await failure(() => cellsOf(content))).toMatch(message);
});

test("files link by id names in any letter case, or by their ids when those have no name", async () => {
  const linked = async (other, options) => (await readFiles([file(WIDE), file(other, options, "u.csv")])).links;
  const expected = [{ set: "id", views: ["t", "u"], counts: [4, 3], common: 2 }];
  expect(await linked("ID,z\ns3,1\ns4,2\ns9,3\n")).toEqual(expected);
  expect(await linked(",z\ns3,1\ns4,2\ns9,3\n")).toEqual(expected);
  expect(await failure(() => linked("patient,z\ns3,1\ns4,2\ns9,3\n"))).toMatch(
    /links to no other.*t.csv the options {"rowSet":"patient"}/,
  );
  expect(await linked("patient,z\ns3,1\ns4,2\ns9,3\n", { rowSet: "id" })).toEqual(expected);
  expect(await failure(() => linked("id,z\nS3,1\nS4,2\n"))).toMatch(/only 0 of its 2 "id" ids/);
  expect(await failure(() => linked("gene,s3,s4\ng1,1,2\ng2,3,4\n"))).toMatch(/u.csv the options {"transpose":true}/);
  expect(await linked("id,z\nS3,1\nS4,2\n", { rowSet: "u" })).toEqual([]);
});

async function filled(files, options) {
  const read = await readFiles(files);
  return (await filledTexts(read, await fit(read.views, OFFSETS), options))[0];
}

test("a filled table keeps its dialect and its typed cells, and gains the rows it lacked", async () => {
  const content = '\uFEFFExport\r\nid;x;share;note\r\nb;2,50;NA;"x;y"\r\na;;10%;one\r\nc;2,5e0;10%;two\r\n';
  expect(await filled([file(content), file("id,z\na,1\nb,2\nd,3\n", {}, "u.csv")])).toBe(
    '\uFEFFExport\r\nid;x;share;note\r\nb;2,50;10%;"x;y"\r\na;2,5;10%;one\r\nc;2,5e0;10%;two\r\nd;2,5;10%;\r\n',
  );
  expect(await filled([file("gene,a,b,c\ng1,4,,4\ng2,,7,7\n", { transpose: true })])).toBe(
    "gene,a,b,c\ng1,4,4,4\ng2,7,7,7\n",
  );
});

test("formulas are escaped, read back unchanged, and written verbatim on request", async () => {
  const content = "id,@x\n=1+1,-5\n-a,-5\n+44,-5\n";
  const escaped = await filled([file(content)]);
  expect(escaped).toBe(`id,"'@x"\n"'=1+1",-5\n"'-a",-5\n+44,-5\n`);
  expect(await cellsOf(escaped)).toEqual(await cellsOf(content));
  expect(await filled([file(escaped)])).toBe(escaped);
  expect(await filled([file(escaped)], { verbatim: true })).toBe(content);
});

test("mangled files are read or refused, and never crash the reader", async () => {
  const random = randomSource("files");
  const pieces = [...",;\t \"\n\r'.%-|e0", "", "NA", "1e999", "\uFEFF", "id"];
  let read = 0;
  for (let trial = 0; trial < 3000; trial++) {
    let text = random.pick([WIDE, LONG, "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n4\n"]);
    for (let edits = 1 + random.below(5); edits > 0; edits--) {
      const at = random.below(text.length);
      text = text.slice(0, at) + random.pick(pieces) + text.slice(at + random.pick([0, 1, 1, 3, 99]));
    }
    const outcome = await failure(() => readFiles([file(text, { transpose: trial % 7 === 0 })]));
    expect([text, outcome]).toEqual([
      text,
      expect.stringMatching(/^(no error|(bad-input|ambiguous-file|duplicate-cell|limit): )/),
    ]);
    read += Number(outcome === "no error");
  }
  expect(read).toBeGreaterThan(300);
});

test("ids that are numbers keep their spelling, and are found again however long the file", async () => {
  const spellings = ["0", "00", "7", "07", "7.0", "5000", "9999999", "12345678"];
  const early = spellings.map((id) => `${id},a,1`);
  const many = Array.from({ length: 6000 }, (_, n) => `u${n},a,2`);
  const late = spellings.map((id) => `${id},b,3`);
  const got = await cellsOf(["user,item,rating", ...early, ...many, ...late].join("\n"), { layout: "long" });
  expect(got.filter((cell) => cell[0] !== "u")).toEqual(spellings.flatMap((id) => [`${id}/a=1`, `${id}/b=3`]).sort());
});
