// The fixtures were saved by the formats' own libraries: see the scripts beside them.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import * as flechette from "@uwdata/flechette";
import * as apache from "apache-arrow";
import { Message } from "apache-arrow/fb/message";
import { Schema } from "apache-arrow/fb/schema";
import { zipSync } from "fflate";
import { Builder } from "flatbuffers";
import { parquetReadObjects } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { cells, fit, table } from "pcmf";
import { encodeFilled, readFiles } from "pcmf/files";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/command.mjs";
import { filledTexts } from "../support/filled.mjs";
import { failure, randomSource } from "../support/planted.mjs";

const FOLDER = "test/fixtures/formats";
const FIXED = { ranks: { shared: 1 }, lambda: 1 };
const { folder, pcmf, read, write } = scratchFolder();
cpSync(FOLDER, folder, { recursive: true });

const bytesOf = (path) => readFileSync(`${FOLDER}/${path}`);
const fileOf = (path, options) => ({ path, content: bytesOf(path), options: { name: path.split(".")[0], ...options } });
const modelOf = async (...files) => Buffer.from((await fit((await readFiles(files)).views, FIXED)).save());
const expected = await modelOf(fileOf("people.csv"), fileOf("ratings.csv"));
const endings = readdirSync(FOLDER).flatMap((name) => /^ratings(\..+\..+)/.exec(name)?.[1] ?? []);
const parquetRows = (bytes) => parquetReadObjects({ file: Uint8Array.from(bytes).buffer });

describe("the same data give the same model", () => {
  test.each(endings)("as %s", async (ending) => {
    expect((await modelOf(fileOf(`people${ending}`), fileOf(`ratings${ending}`))).equals(expected)).toBe(true);
  });

  test("with pandas' index, and from two sheets of a workbook", async () => {
    expect((await modelOf(fileOf("people.pandas.parquet"), fileOf("ratings.csv"))).equals(expected)).toBe(true);
    expect(pcmf("fit shop.openpyxl.xlsx -o m.pcmf").stderr).toMatch(
      /sheets "people", "ratings".*--sheet shop.openpyxl=people/,
    );
    pcmf("fit shop.openpyxl.xlsx --sheet people,ratings --shared 1 --lambda 1 -o m.pcmf");
    expect(read("m.pcmf", null).equals(expected)).toBe(true);
  });

  test.each(["r.csv.gz", "r.parquet", "r.feather", "r.xlsx"])(
    "as %s under another name, once the advice is taken",
    async (ending) => {
      const file = { path: "people.dat", content: bytesOf(`people.${ending}`) };
      const [{ changes, isSuggested }] = await readFiles([file]).catch(({ remedies }) => remedies);
      expect(isSuggested).toBe(true);
      expect((await modelOf({ ...file, options: changes[0].options }, fileOf("ratings.csv"))).equals(expected)).toBe(
        true,
      );
    },
  );

  test.each([
    ["apache-arrow", (bytes) => apache.tableFromIPC(bytes)],
    ["flechette", (bytes) => flechette.tableFromIPC(bytes, { useBigInt: true })],
  ])("as tables of %s", async (_, decode) => {
    const [people, ratings] = await Promise.all(
      ["people", "ratings"].map(async (name) => {
        const rows = await parquetRows(bytesOf(`${name}.duckdb.parquet`));
        const columns = Object.fromEntries(Object.keys(rows[0]).map((key) => [key, rows.map((row) => row[key])]));
        const types = { stars: flechette.decimal(18, 3), joined: flechette.dateDay() };
        return [rows, decode(flechette.tableToIPC(flechette.tableFromArrays(columns, { types }), {}))];
      }),
    );
    const viewsOf = (form) => ({
      people: table(people[form], { row: "person" }),
      ratings: cells(ratings[form], { row: "person", column: "film", value: "stars" }),
    });
    expect((await fit(viewsOf(1), FIXED)).save()).toEqual((await fit(viewsOf(0), FIXED)).save());
    expect((await fit({ t: table(people[1], { columnIds: ["height"] }) }, FIXED)).views[0]).toMatchObject({
      rows: 30,
      columns: 1,
    });
    expect(await failure(() => fit({ t: table(people[1], { row: "id" }) }))).toMatch(/no field "id". It has "person"/);
  });
});

describe("a table is filled", async () => {
  // A column of whole numbers stays one in a typed format.
  const filledOf = async (path, options) => {
    const files = await readFiles([fileOf(path)]);
    const model = await fit(files.views, FIXED);
    const encode = async (more) => (await encodeFilled(files, model, { round: true, ...more }))[0];
    return [await encode(options), await encode({ format: "csv" })];
  };
  const text = Buffer.from((await filledOf("people.csv"))[1].bytes).toString();
  const asNumbers = (csv) => csv.replace(/\.0\b/g, "");

  test.each([...endings.filter((own) => !/xlsx|gz$/.test(own)), ".pandas.parquet"])(
    "and saved again as %s",
    async (ending) => {
      const [{ name, bytes }, plain] = await filledOf(`people${ending}`);
      expect([name, plain.name]).toEqual([`people${ending}`, `people${ending.replace(/\w+$/, "csv")}`]);
      const again = await readFiles([{ path: name, content: bytes }]);
      expect(again.files[0].cells).toBe(30 * 4);
      expect((await filledTexts(again, await fit(again.views, FIXED)))[0]).toBe(asNumbers(text));
    },
  );

  test("and saved in another format, with 64-bit ids", async () => {
    const [first] = await parquetRows((await filledOf("people.csv", { format: "parquet" }))[0].bytes);
    expect(first).toMatchObject({ person: 9007199254740993n, height: expect.any(Number), plan: expect.any(String) });
    const arrow = apache.tableFromIPC((await filledOf("people.r.parquet", { format: "arrow" }))[0].bytes);
    expect(arrow.getChild("person").get(29)).toBe(9007199254741022n);
  });

  test("and gzipped again, or saved as CSV from a workbook", async () => {
    expect(gunzipSync((await filledOf("people.r.csv.gz"))[0].bytes).toString()).toBe(asNumbers(text));
    expect((await filledOf("people.r.xlsx"))[0].name).toBe("people.r.csv");
  });
});

test("predictions, lists and factors are written in the format of their file's name", async () => {
  pcmf("fit ratings.r.parquet --shared 1 --lambda 1 -o r.pcmf");
  for (const command of ["predict r.pcmf ratings.polars.arrow", "recommend r.pcmf --all", "factors r.pcmf"]) {
    const { stdout } = pcmf(command);
    pcmf(`${command} -o out.parquet`);
    const rows = await parquetRows(read("out.parquet", null));
    expect(typeof rows[0].person).toBe("bigint");
    expect([Object.keys(rows[0]), ...rows.map(Object.values)].join("\n")).toBe(stdout.trim());
  }
});

describe("a bad file is named, with the cause", () => {
  const refusal = (path, content) => failure(() => readFiles([{ path, content }]));

  test.each(endings)("%s cut short", async (ending) => {
    const bytes = bytesOf(`ratings${ending}`);
    for (const length of [9, (bytes.length >> 1) + 3, bytes.length - 5])
      expect(await refusal(`t${ending}`, bytes.subarray(0, length))).toMatch(/^bad-input: t\..*damaged, cut short/);
  });

  test.each(endings)("%s with bytes changed never crashes the reader", async (ending) => {
    const random = randomSource(ending);
    for (let trial = 0; trial < 60; trial++) {
      const bytes = Buffer.from(bytesOf(`ratings${ending}`));
      bytes[random.below(bytes.length)] ^= 1 << random.below(8);
      expect(await refusal(`t${ending}`, bytes)).toMatch(
        /^(no error|(bad-input|ambiguous-file|duplicate-cell|limit): t\.)/,
      );
    }
  });

  test("a small archive that unpacks to much", async () => {
    const blank = Buffer.concat([Buffer.from("id,x\n"), Buffer.alloc(2 ** 26, " ")]);
    expect(await refusal("t.csv.gz", gzipSync(blank))).toMatch(/^limit: t.csv.gz: it unpacks to over 200 times/);
    expect(await refusal("t.xlsx", zipSync({ "xl/worksheets/sheet1.xml": blank }))).toMatch(
      /^limit: t.xlsx: it unpacks/,
    );
    const far = Buffer.from('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>');
    expect(await refusal("t.xlsx", zipSync({ "xl/worksheets/sheet1.xml": far }))).toMatch(
      /^limit: .*1048576 rows and 16384/,
    );
  });

  test("ids that a float cannot hold", async () => {
    const columnData = [
      { name: "user", data: [2 ** 60, 1, 1, 1], type: "DOUBLE" },
      { name: "item", data: [1, 2, 3, 4] },
    ];
    expect(await refusal("t.parquet", new Uint8Array(parquetWriteBuffer({ columnData })))).toMatch(
      /row 1: "user" .* digits are lost/,
    );
  });

  test("an option that its format has no use for", async () => {
    expect(await failure(() => readFiles([fileOf("people.r.parquet", { delimiter: ";" })]))).toMatch(
      /no use for `delimiter`/,
    );
    expect(pcmf("fit people.r.parquet ratings.csv --delimiter , --lambda 1 -o m.pcmf").status).toBe(0);
  });
});

describe("Matrix Market", () => {
  const matrix = "%%MatrixMarket matrix coordinate integer general\n%\n2 3 3\n1 1 4\n2 2 1\n1 3 7\n";

  test("says what it takes unlisted cells for, and can take them for zeros", () => {
    write("m.mtx", matrix);
    expect(pcmf("fit m.mtx --lambda 1 -o m.pcmf").stderr).toContain("3 unlisted cells taken as missing (see --zeros)");
    expect(pcmf("fit m.mtx --lambda 1 -o m.pcmf --zeros m").stderr).not.toContain("unlisted");
    expect(pcmf("cells m.pcmf 1 --set row").stdout).toBe("view,id,value\nm,1,4\nm,2,0\nm,3,7\n");
  });

  test.each(["run", "run/matrix.mtx.gz"])("from 10x, given as %s, has its lists' ids", (path) => {
    write("run/matrix.mtx.gz", gzipSync(matrix));
    write("run/features.tsv.gz", gzipSync("ENSG2\tB2M\tGene Expression\nENSG1\tCD4\tGene Expression\n"));
    write("run/barcodes.tsv.gz", gzipSync("TT-1\nAA-1\nCC-1\n"));
    write("cells.csv", "barcode,size\nAA-1,3\nTT-1,5\n");
    expect(pcmf(`fit ${path} cells.csv --lambda 1 -o m.pcmf`).stderr).toContain("2 barcode values in common");
    expect(pcmf("cells m.pcmf ENSG2").stdout).toBe("view,id,value\nmatrix,CC-1,7\nmatrix,TT-1,4\n");
    write("run/barcodes.tsv.gz", gzipSync("TT-1\nAA-1\n"));
    expect(pcmf(`fit ${path} -o m.pcmf`).stderr).toMatch(/barcodes.tsv.gz: it lists 2 .* has 3 columns/);
  });
});

describe("encodings", () => {
  test.each([
    ["windows-1252", "\x80 \x93x\x94"],
    ["iso-2022-jp", "\x1b$BF|K\\\x1b(B"],
    ["shift_jis", "\x93\xfa\x96\x7b"],
  ])("%s is written back byte for byte", (encoding, id) => {
    write("e.csv", Buffer.from(`id,x\n${id},1\nb,\nc,1\n`, "latin1"));
    expect(pcmf(`fill e.csv -o out --encoding ${encoding}`).stderr).not.toContain("UTF-8");
    expect(read("out/e.csv", "latin1")).toBe(`id,x\n${id},1\nb,1\nc,1\n`);
  });

  test("a file of names takes the one that its error suggests", () => {
    pcmf("fit ratings.csv --shared 1 --lambda 1 -o r.pcmf");
    write("titles.csv", Buffer.from("film,title\n11,Am\xe9lie\n22,Heat\n", "latin1"));
    for (const command of ["similar r.pcmf 22", "recommend r.pcmf 9007199254740993 --include-seen"]) {
      const [, flags] = /"Amélie".*\nTry: (.*)/.exec(pcmf(`${command} --names titles.csv`).stderr);
      expect(pcmf(`${command} --names titles.csv ${flags}`).stdout).toContain("Amélie");
    }
  });
});

test("JSON keeps its numbers' digits and its wrapper, and Python's NaN is a gap", () => {
  write(
    "n.json",
    '{"rows": [{"id": "NaN a", "x": 2.50, "tags": []}, {"id": "b", "x": NaN, "tags": ["p"]}, {"id": "c", "x": 2.5, "tags": ["p"]}], "n": 3}',
  );
  expect(pcmf("fill n.json -o -").stdout).toBe(
    '{"rows":[{"id":"NaN a","x":2.50,"tags":[]},{"id":"b","x":2.5,"tags":["p"]},{"id":"c","x":2.5,"tags":["p"]}],"n":3}\n',
  );
});

test("Polars' LZ4 with block checksums, and its dictionaries after their batches, are read", async () => {
  const files = await readFiles([fileOf("checksums.polars.arrow")]);
  const lines = Array.from({ length: 40 }, (_, n) => `s${n},${n / 4},${["hi", "lo"][n % 2]}\n`);
  expect(await filledTexts(files, await fit(files.views, FIXED))).toEqual([`id,x,level\n${lines.join("")}`]);
});

test("big-endian Arrow is refused", async () => {
  // A stream of one message, whose schema says only that.
  const builder = new Builder();
  Schema.startSchema(builder);
  Schema.addEndianness(builder, flechette.Endianness.Big);
  builder.finish(Message.createMessage(builder, flechette.Version.V5, 1, Schema.endSchema(builder), 0n, 0));
  const message = builder.asUint8Array();
  const content = Buffer.concat([Buffer.from(Int32Array.of(-1, message.length).buffer), message]);
  expect(await failure(() => readFiles([{ path: "t.arrow", content }]))).toMatch("big-endian");
});

test.each([
  ["study.dta", Uint8Array.of(114, 2, 1, 0, 2, 0), /Stata files .* Convert it/],
  ["plants.arff", "% Plants\n@relation plants\n@attribute x numeric\n@data\n1,2\n", /Weka files .* Convert it/],
  ["genes.xls", "id\tx\na\t1\nb\t2\n", /no error/],
])("%s is named by its format, unless it is plain text", async (path, content, message) => {
  expect(await failure(() => readFiles([{ path, content }]))).toMatch(message);
});

test("a folder's parts need no extension, and a folder with a log of removed files is refused", () => {
  write("parts/000000_0", bytesOf("ratings.duckdb.parquet"));
  write("parts/README.md", "Ratings");
  expect(pcmf("fit parts --shared 1 -o m.pcmf").stderr).toContain('View "parts" (matrix)');
  write("parts/_delta_log/0.json", "{}");
  expect(pcmf("fit parts --shared 1 -o m.pcmf").stderr).toContain("Delta Lake");
});
