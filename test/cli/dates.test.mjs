import { fit, load, table } from "pcmf";
import { readFiles } from "pcmf/files";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/command.mjs";
import { filledTexts } from "../support/filled.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();
const DAY = 86_400_000;

/** Row n is dated 9n days after 3 January 1999, at 15:05. That of row 7, 7 March, is the one to find. */
const dateOf = (n) => new Date(Date.UTC(1999, 0, 3, 15, 5) + 9 * n * DAY);
const padded = (number) => String(number).padStart(2, "0");
const partsOf = (date) => ({
  d: date.getUTCDate(),
  m: date.getUTCMonth() + 1,
  y: date.getUTCFullYear(),
  name: date.toLocaleString("en-US", { month: "long", timeZone: "UTC" }),
});

function csvOf(format, count = 60) {
  const cell = (n) => (n === 7 ? "" : `"${format(partsOf(dateOf(n)))}"`);
  return `id,weeks,seen\n${range(count)
    .map((n) => `r${n},${(9 * n) / 7},${cell(n)}\n`)
    .join("")}`;
}

async function filledDate(content, options) {
  const files = await readFiles([{ path: "visits.csv", content, options }]);
  const [text] = await filledTexts(files, await fit(files.views));
  return /^r7,[^,]*,"?(.*?)"?$/m.exec(text)[1];
}

const dayFirst = ({ d, m, y }) => `${padded(d)}/${padded(m)}/${y}`;

test.each([
  ["1999-03-07", ({ d, m, y }) => `${y}-${padded(m)}-${padded(d)}`],
  ["07/03/1999", dayFirst],
  ["3/7/1999", ({ d, m, y }) => `${m}/${d}/${y}`],
  ["3/7/99", ({ d, m, y }) => `${m}/${d}/${padded(y % 100)}`],
  ["07.03.1999", ({ d, m, y }) => `${padded(d)}.${padded(m)}.${y}`],
  ["1999/03/07", ({ d, m, y }) => `${y}/${padded(m)}/${padded(d)}`],
  ["7-Mar-99", ({ d, name, y }) => `${d}-${name.slice(0, 3)}-${padded(y % 100)}`],
  ["07-MAR-99", ({ d, name, y }) => `${padded(d)}-${name.slice(0, 3).toUpperCase()}-${padded(y % 100)}`],
  ["7 Mar 1999", ({ d, name, y }) => `${d} ${name.slice(0, name === "September" ? 4 : 3)} ${y}`],
  ["March 7, 1999", ({ d, name, y }) => `${name} ${d}, ${y}`],
])("a date is filled and written as %s", async (expected, format) => {
  expect(await filledDate(csvOf(format))).toBe(expected);
});

test.each([
  [/^1999-03-07 1\d:\d\d$/, ({ d, m, y }) => `${y}-${padded(m)}-${padded(d)} 15:05`],
  [/^1999-03-07T1\d:\d\d:\d\dZ$/, ({ d, m, y }) => `${y}-${padded(m)}-${padded(d)}T17:05:00+02:00`],
  [/^1999-03-07 1\d:\d\d:\d\dZ$/, ({ d, m, y }) => `${y}-${padded(m)}-${padded(d)} 17:05:00+02`],
  [/^1999-03-07 1\d:\d\d:\d\d UTC$/, ({ d, m, y }) => `${y}-${padded(m)}-${padded(d)} 15:05:00 UTC`],
  [/^3\/7\/1999 \d:\d\d PM$/, ({ d, m, y }) => `${m}/${d}/${y} 3:05 PM`],
])("a time of day is kept, as in %s", async (expected, format) => {
  expect(await filledDate(csvOf(format))).toMatch(expected);
});

test("digits alone are dates only if declared", async () => {
  const content = csvOf(({ d, m, y }) => `${y}${padded(m)}${padded(d)}`);
  expect(await filledDate(content, { types: { seen: "date" } })).toBe("19990307");
  expect((await fit((await readFiles([{ path: "t.csv", content }])).views)).types("t")[0].type).toBe("number");
});

test("an unclear day and month is asked about, and each answer is honoured or refused", () => {
  write("few.csv", "id,n,seen\na,1,01/02/2024\nb,2,01/03/2024\nc,3,\nd,4,01/05/2024\ne,5,01/06/2024\nf,6,01/07/2024\n");
  expect(pcmf("fill few.csv -o -").stderr).toMatch(
    /line 2: column "seen": "01\/02\/2024" .* --dates few=dmy\..* --dates few=mdy/,
  );
  expect(pcmf("fill few.csv -o - --dates few=mdy").stdout).toContain("c,3,01/04/2024");
  expect(pcmf("fill few.csv -o - --dates dmy").stdout).toMatch(/c,3,(0[1-3]\/04|3[01]\/03)\/2024/);
  write("clear.csv", csvOf(dayFirst));
  expect(pcmf("fill clear.csv -o - --dates mdy").stderr).toMatch(
    /line 4: .*"21\/01\/1999" is no date .* --dates clear=dmy/,
  );
  write("born.csv", "id,n,born\na,1,13/02/65\nb,2,01/03/72\nc,3,\n");
  expect(pcmf("fill born.csv -o -").stderr).toMatch(/line 2: .*"13\/02\/65" could be in either century/);
});

test("a stray in a column that is declared to hold dates is named", async () => {
  write("stray.csv", csvOf(dayFirst).replace("08/02/1999", "30/02/1999"));
  expect(pcmf("fill stray.csv -o - --type seen=date").stderr).toMatch(
    /line 6: row "r4", column "seen": "30\/02\/1999" is not a date/,
  );
  await expect(fit({ t: table([["2024-01-31"], ["2024-02-30"]], { types: { 0: "date" } }) })).rejects.toThrow(
    /row 1, column 0: "2024-02-30" is not a date/,
  );
});

test("bounds and new rows have dates too", () => {
  write("visits.csv", csvOf(dayFirst));
  pcmf("fill visits.csv -o out --interval 0.9");
  for (const bound of ["lower", "upper"]) expect(read(`out/visits.${bound}.csv`)).toMatch(/^r7,9,0\d\/03\/1999$/m);
  pcmf("fit visits.csv -o visits.pcmf");
  write("new.csv", "id,weeks,seen\nx,,14/03/1999\n");
  write("wanted.csv", "id,column\nx,weeks\nr7,seen\n");
  expect(pcmf("predict visits.pcmf wanted.csv --new new.csv --interval 0.9").stdout).toMatch(
    /x,weeks,10,10,10\nr7,seen,1999-03-07,1999-03-07,1999-03-07\n/,
  );
});

test.each([{}, { ranks: { private: 1 }, lambda: 0.01, offsets: false }])(
  "the library takes Date objects, with %o",
  async (options) => {
    const rows = range(40).map((id) => ({ id, n: id - 20, twice: 2 * id - 40, seen: id === 7 ? null : dateOf(id) }));
    const model = load((await fit({ t: table(rows, { row: "id" }) }, options)).save());
    expect(model.types("t")).toContainEqual({ column: "seen", type: "date" });
    expect(Math.abs(model.predict("t", 7, "seen") - dateOf(7))).toBeLessThan(8 * DAY);
    expect(model.estimate("t", 7, "seen").value).toMatch(/^1999-0[23]-\d\dT[\d:.]{12}Z$/);
    const { values, columns } = model.fill("t");
    expect(values[3][columns.indexOf("seen")]).toBe(dateOf(3).toISOString());
    expect(() => model.foldIn("id", { t: { seen: "7 March" } })).toThrow(/column "seen": "7 March" is not a date/);
  },
);

test("a wild date is named as a date", async () => {
  const rows = range(40).map((n) => [n, n === 9 ? "9999-12-31" : dateOf(n).toISOString().slice(0, 10)]);
  expect((await fit({ t: table(rows) })).report.remarks.join()).toContain("row 9, column 1 (9999-12-31)");
});
