import { type ErrorCode, PcmfError } from "../../errors.js";
import { type FileOptions, formatOf, type InputFile } from "./options.js";

/** Two files that have an entity set in common. */
export interface FileLink {
  set: string;
  views: [string, string];
  /** How many ids each has, and how many both have. */
  counts: [number, number];
  common: number;
}

/** Options that might get past an error. None is shown to the user before it has been tried. */
export interface Proposal {
  /** When it would be right, to follow "If". */
  condition: string;
  /** Options to add. */
  changes: [InputFile, FileOptions][];
  isClear?: boolean;
}

/** Options with which the files were read again, and read through. */
export interface Remedy {
  /** When it is the right one, to follow "If": such as "it has no id column". */
  condition: string;
  /** For each file that changes: its place among the files given, all its options, and those that are new. */
  changes: { file: number; options: FileOptions; added: FileOptions }[];
  /** The links that it brings about. */
  links: FileLink[];
  /** True for at most one remedy, and only if the files themselves speak clearly for it. */
  isSuggested: boolean;
}

type Proposals = (Proposal | false | undefined)[];

/** Files that cannot be read as they are. Its message names options in backticks. */
export class FileError extends PcmfError {
  /** What is wrong, without the remedies. */
  problem: string;
  /** The likeliest first. */
  remedies: Remedy[] = [];
  /** @internal Options that got only as far as another `fault`. */
  obstacles: (Remedy & { fault: string })[] = [];
  /** @internal The files that were given. */
  files: readonly InputFile[] = [];
  /** @internal The likeliest first. */
  proposals: Proposal[] = [];
  /** @internal Whether it is about what the columns are for, or how the files meet. */
  topic?: "layout" | "links";
  /** @internal Added to the problem unless a remedy is suggested. */
  wayOut?: string;
  /** @internal Whether it shows a proposal that led to it to be wrong. */
  isRefutation = false;

  /** @internal */
  constructor(code: ErrorCode, problem: string) {
    super(code, problem);
    this.problem = problem;
  }

  /**
   * @internal For a reading that the file speaks for. It must use the evident id columns as ids, mark no real value as
   * missing, merge no distinct cells, and be clearly ahead of the others.
   */
  suggesting(...proposals: Proposals): this {
    return this.offering(...proposals.map((proposal) => proposal && { ...proposal, isClear: true }));
  }

  /** @internal For readings that only the user can tell to be right. */
  offering(...proposals: Proposals): this {
    this.proposals.push(...proposals.filter((proposal) => typeof proposal === "object"));
    return this;
  }

  /** @internal */
  refuting(): this {
    this.isRefutation = true;
    return this;
  }
}

export function propose(file: InputFile, condition: string, options: FileOptions): Proposal {
  return { condition, changes: [[file, options]] };
}

/** Line n of a stack's part p is numbered p · LINES_PER_PART + n. */
export const LINES_PER_PART = 2 ** 32;

function partAt(file: InputFile, line: number): InputFile {
  return file.parts?.[Math.floor(line / LINES_PER_PART)] ?? file;
}

function lineWithin(file: InputFile, line: number): string {
  return `${formatOf(partAt(file, line)) === "csv" ? "line" : "row"} ${line % LINES_PER_PART}`;
}

/** Such as "line 3", and in a stack "line 3 of a.csv". */
export function lineName(file: InputFile, line: number): string {
  return lineWithin(file, line) + (file.parts ? ` of ${partAt(file, line).path}` : "");
}

export function fileError(
  file: InputFile,
  line: number | undefined,
  problem: string,
  code: ErrorCode = "bad-input",
): FileError {
  const place = line === undefined ? file.path : `${partAt(file, line).path}, ${lineWithin(file, line)}`;
  return new FileError(code, `${place}: ${problem}`);
}

export function optionError(file: InputFile, problem: string): FileError {
  return fileError(file, undefined, problem, "bad-option");
}

export function limitError(file: InputFile, problem: string, line?: number): FileError {
  return fileError(file, line, problem, "limit");
}

export function ambiguous(file: InputFile, line: number | undefined, problem: string): FileError {
  return fileError(file, line, problem, "ambiguous-file");
}

/** Runs a format's library, and words its failure as the file's. */
export async function decoding<T>(file: InputFile, format: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PcmfError) throw error;
    const problem = `it is damaged, cut short or not ${format} (${(error as Error).message}).`;
    throw fileError(file, undefined, `${problem} Copy or export it again, or say what it is with \`format\`.`);
  }
}
