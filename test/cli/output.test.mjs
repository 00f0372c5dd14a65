// Every write is whole, or fails and leaves the earlier file as it was.
import { lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { scratchFolder, wideCsv } from "../support/command.mjs";
import { plant } from "../support/planted.mjs";

const { folder, pcmf, shell, read, write } = scratchFolder();
const RANKS = "--shared 40 --max-sweeps 2";

beforeAll(() => {
  const { seen } = plant({ rows: 400, columns: [2, 40] });
  write("narrow.csv", wideCsv(seen[0], "x"));
  write("wide.csv", wideCsv(seen[1], "y"));
  expect(pcmf(`fit wide.csv -o model ${RANKS}`).status).toBe(0);
});

describe.skipIf(process.platform !== "linux")("output", () => {
  const OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"];
  const canMount = shell("mount -t tmpfs none .", OWN_MOUNTS).status === 0;
  // Under either, the first write of a large file is cut short without an error.
  const SMALL_DISKS = [
    ["a 64 KiB disk", "mount -t tmpfs -o size=64k none disk", OWN_MOUNTS, canMount],
    ["a 64 KiB limit on files", "ulimit -c 0 -f 64", [], true],
  ];

  describe.each(SMALL_DISKS)("on %s", (_, setUp, wrapper, possible) => {
    const onSmallDisk = (script) => shell(`rm -rf disk; mkdir disk; ${setUp}; ${script}`, wrapper);

    test
      .skipIf(!possible)
      .each([[`fit wide.csv -o disk/wide.csv ${RANKS}`], [`fill narrow.csv wide.csv -o disk ${RANKS}`]])(
      "pcmf %s fails, and leaves the earlier files and nothing else",
      (line) => {
        const { stdout, stderr } = onSmallDisk(
          `echo old | tee disk/narrow.csv > disk/wide.csv; pcmf ${line} || echo failed; ls -A disk; cat disk/*`,
        );
        expect(stdout).toBe("failed\nnarrow.csv\nwide.csv\nold\nold\n");
        expect(stderr).toMatch(/pcmf: Cannot write .*(no space left|file too large)/);
      },
    );

    test.skipIf(!possible).each(["factors model", `fit wide.csv -o - ${RANKS}`])("pcmf %s > file fails", (line) => {
      expect(onSmallDisk(`pcmf ${line} > disk/out`)).toMatchObject({
        status: 1,
        stderr: expect.stringMatching(/pcmf: Cannot write the output: (no space left|file too large)/),
      });
    });
  });

  test.each(["factors model", "fit --help", "--version"])("pcmf %s > /dev/full fails", (line) => {
    expect(shell(`pcmf ${line} > /dev/full`)).toMatchObject({
      status: 1,
      stderr: "pcmf: Cannot write the output: no space left on device.\n",
    });
  });

  test.each(["- > copy", "- | cat > copy", "/dev/stdout > copy", "/dev/stdout --json | cat > copy"])(
    "fit -o %s gives the model and nothing else",
    (target) => {
      expect(shell(`rm -f copy; pcmf fit wide.csv ${RANKS} -o ${target}`).stderr).toMatch(/converged"?/);
      expect(read("copy", "hex") === read("model", "hex")).toBe(true);
      expect(readdirSync(folder)).not.toContain("-");
    },
  );

  test("fill -o - gives one table, and refuses several", () => {
    pcmf("fill narrow.csv -o filled");
    expect(pcmf("fill narrow.csv -o -").stdout).toBe(read("filled/narrow.csv"));
    expect(pcmf("fill narrow.csv wide.csv -o -")).toMatchObject({ status: 1, stdout: "" });
  });

  test("a link is written through, dangling or not, and the file keeps its permissions", () => {
    shell("mkdir -p links/store; ln -s store/v1 links/latest; ln -s links/latest current");
    for (const before of ["true", "echo old > links/store/v1; chmod 600 links/store/v1"]) {
      expect(shell(`${before}; pcmf fit wide.csv -o current ${RANKS}`).status).toBe(0);
      expect(read("links/store/v1", "hex") === read("model", "hex")).toBe(true);
    }
    expect(lstatSync(join(folder, "current")).isSymbolicLink()).toBe(true);
    expect(statSync(join(folder, "current")).mode & 0o777).toBe(0o600);
    expect(shell("ln -s loop loop; pcmf fit wide.csv -o loop").stderr).toMatch(/Cannot write loop: too many/);
  });
});
