import { strToU8, zipSync } from "fflate";
import { readXlsx } from "hucre";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/command.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, read, shell, write } = scratchFolder();

const RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const text = (value) => `t="inlineStr"><is><t>${value}</t></is>`;
const number = (value, style = 0) => `s="${style}"><v>${value}</v>`;
const [DATE, DURATION] = [1, 2];

/** A workbook with a chart sheet, and a table of ids and one column, whose cells are given as XML. */
function writeWorkbook(cells, { settings = "", merges = "", idOf = (n) => text(`r${n}`) } = {}) {
  const rows = [[text("id"), text("x")], ...cells.map((cell, n) => [idOf(n), cell])].map(
    (row, n) =>
      `<row r="${n + 1}">${row.map((cell, column) => (cell ? `<c r="${"AB"[column]}${n + 1}" ${cell}</c>` : "")).join("")}</row>`,
  );
  const relations = (targets) =>
    `<Relationships>${Object.entries(targets)
      .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATION}/${type}" Target="${target}"/>`)
      .join("")}</Relationships>`;
  const parts = {
    "[Content_Types].xml": "<Types/>",
    "_rels/.rels": relations({ officeDocument: "xl/workbook.xml" }),
    "xl/_rels/workbook.xml.rels": relations({
      worksheet: "worksheets/sheet1.xml",
      chartsheet: "chartsheets/sheet1.xml",
      styles: "styles.xml",
    }),
    "xl/workbook.xml": `<workbook xmlns:r="${RELATION}"><workbookPr ${settings}/><sheets><sheet name="Chart" sheetId="2" r:id="chartsheet"/><sheet name="Data" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    "xl/styles.xml":
      '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="[h]:mm"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>',
    "xl/chartsheets/sheet1.xml": "<chartsheet/>",
    "xl/worksheets/sheet1.xml": `<worksheet><sheetData>${rows.join("")}</sheetData>${merges}</worksheet>`,
  };
  write("t.xlsx", zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)]))));
}

const withGap = (cell) => [cell, cell, "", cell];

test.each([
  ["dates from 1904", withGap(number(43860, DATE)), { settings: 'date1904="true"' }, "2024-01-31"],
  ["ISO dates", withGap('s="1" t="d"><v>2024-01-31T09:30:00</v>'), {}, "2024-01-31T09:30:00"],
  ["durations, in days", withGap(number(1.5, DURATION)), {}, "1.5"],
  ["formulas that have their values", withGap("><f>1+1</f><v>2</v>"), {}, "2"],
])("%s are read in any time zone", (_, cells, more, expected) => {
  writeWorkbook(cells, more);
  expect(shell("TZ=Asia/Tokyo pcmf fill t.xlsx -o -").stdout).toBe(
    `id,x\n${range(4)
      .map((n) => `r${n},${expected}\n`)
      .join("")}`,
  );
});

test("a merged cell holds for all its rows, and a formula's empty text is a gap", () => {
  const merges = '<mergeCells><mergeCell ref="B2:B4"/></mergeCells>';
  writeWorkbook([number(9), "", "", number(1), 't="str"><f>""</f><v></v>'], { merges });
  expect(pcmf("fit t.xlsx -o m").stderr).toContain("4 cells");
  expect(pcmf("cells m r2").stdout).toContain("x,9");
});

test.each([
  [withGap("><f>1+1</f><v/>"), {}, "row 2: cell B2 has a formula, but not its value"],
  [[number(1), 't="e"><v>#REF!</v>', number(2)], {}, 'row 3: column "x" has the spreadsheet error #REF!'],
  [withGap(number(1)), { idOf: (n) => number(1234567890123450 + 10 * n) }, "whose last digits are lost"],
])("workbook %# is refused", (cells, more, message) => {
  writeWorkbook(cells, more);
  expect(pcmf("fit t.xlsx -o m").stderr).toContain(message);
});

test("a workbook is written back with its cells' types and formats", async () => {
  writeWorkbook(withGap(number(43860, DATE)), { settings: 'date1904="1"', idOf: (n) => text(`00${n}`) });
  write("u.csv", "id,y\n000,1.5\n001,\n=A1,1.5\n");
  expect(pcmf("fill t.xlsx u.csv -o out --output-format xlsx").status).toBe(0);
  const [table, other] = await Promise.all(
    ["t", "u"].map(async (name) => (await readXlsx(read(`out/${name}.xlsx`, null), { readStyles: true })).sheets[0]),
  );
  const ids = ["000", "001", "002", "003", "=A1"];
  expect([table.name, table.rows]).toEqual(["Data", [["id", "x"], ...ids.map((id) => [id, new Date("2024-01-31")])]]);
  expect([...table.cells.values()].map(({ style, formula }) => formula ?? style?.numFmt).filter(Boolean)).toEqual(
    ids.map(() => "yyyy-mm-dd"),
  );
  expect(other.rows.slice(1).sort()).toEqual(ids.map((id) => [id, 1.5]));
});
