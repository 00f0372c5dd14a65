// A flag is honoured or refused, and a limit is met before the work.
import { beforeAll, expect, test } from "vitest";
import { ratingsCsv, scratchFolder, toCsv, wideCsv } from "../support/command.mjs";
import { plant, plantRatings } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, write } = scratchFolder();

beforeAll(() => {
  write("ratings.csv", ratingsCsv(plantRatings({ users: 30 })));
  write("wide.csv", wideCsv(plant({ rows: 20 }).seen[0], "x"));
  write("names.csv", "movieId,title\n1,Up\n");
  write("market.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 3\n2 2 4\n");
  expect(pcmf("fit ratings.csv --private 2 -o m").status).toBe(0);
});

test.each([
  ["predict m ratings.csv --kind bogus", "unknown option '--kind'"],
  ["predict m ratings.csv --weight abc", "unknown option '--weight'"],
  ["predict m ratings.csv --duplicates sum", "--duplicates is for the files of --new"],
  ["predict m ratings.csv --set userId", "--set is for the files of --new"],
  ["evaluate m ratings.csv --implicit ratings", "unknown option '--implicit'"],
  ["fold-in m ratings.csv --row-set other", "unknown option '--row-set'"],
  ["recommend m u1 --names names.csv --value title", "--value is for the files of --new or --seen"],
  ["recommend m u1 --json --verbatim", "--verbatim is for CSV"],
  ["similar m u1 --delimiter ;", "--delimiter says how to read a file, and none is given"],
  ["report m --json --names names.csv --category title", "--category is for the files of --covariates"],
  ["fit ratings.csv --category rating -o out", "Leave out --category"],
  ["fit ratings.csv --long ratings --transpose ratings -o out", "Leave out --transpose"],
  ["fit ratings.csv --confidence 3 -o out", "--confidence weighs the cells of implicit views"],
  ["fit ratings.csv --as-of 2024-01-01 -o out", "Give --half-life too"],
  ["fit wide.csv --wide wide --event x1 -o out", "--event is for lists of cells"],
  ["fit wide.csv --kind matrix --category x1 -o out", "whose columns have no types"],
  ["fit market.mtx --value 3 -o out", "Matrix Market"],
  ["search ratings.csv --lambda 1 --folds 2 --fraction 0.1", "fraction is for one split"],
])("pcmf %s is refused", (line, message) => {
  expect(pcmf(line)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("a fill of too many cells is refused before the fit", () => {
  write("tall.csv", toCsv([["id", "x"], ...range(25_001).map((row) => [`r${row}`, row % 7])]));
  write("broad.csv", wideCsv([range(2000), range(2000).reverse()], "y"));
  // The fit would refuse this memory limit at once.
  expect(pcmf("fill tall.csv broad.csv -o filled --memory-limit 0.07").stderr).toContain(
    'View "broad" has too many cells to fill: 50,002,000',
  );
});

test("1,001 views are refused before any is read", () => {
  const paths = range(1001).map((view) => `many/${view}.csv`);
  for (const path of paths) write(path, "");
  expect(pcmf(`fit ${paths.join(" ")} -o out`).stderr).toMatch(/^pcmf: Too many views: 1,001/);
});
