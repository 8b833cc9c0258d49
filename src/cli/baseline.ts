import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { rules } from '../../rules/index.js';
import type { Problem } from '../linter/problem.js';
import { normalizePath } from '../project/paths.js';
import type { Options } from './arguments.js';
import { UserError, reasonOf } from './errors.js';
import { identityOf, type Identity } from './identity.js';
import { isChosen, isFinding, type Entry, type Lint } from './lint.js';
import { compare, groupBy, sumOf } from './lists.js';
import { folderWith, relative, shown } from './paths.js';

const FILE_NAME = 'mcp-lint-baseline.json';
const VERSION = 1;
const ACCEPTED = { kind: 'file', justification: '' };

interface Accepted extends Identity {
  /** From the baseline's folder, with forward slashes. */
  file: string;
  count: number;
}

const keyOf = ({ file, rule, within, code }: Omit<Accepted, 'count'>): string =>
  JSON.stringify([file, rule, within, code]);

function isAccepted(value: unknown): value is Accepted {
  const { file, rule, within, code, count } = Object(value) as Partial<Record<keyof Accepted, unknown>>;
  return [file, rule, within, code].every((part) => typeof part === 'string') && Number.isInteger(count);
}

function read(file: string): Accepted[] {
  const unusable = (why: string, remedy = 'Restore it, or delete it and run mcp-lint --write-baseline.'): UserError =>
    new UserError(`Cannot use the baseline ${shown(file)}: ${why}`, remedy);
  let content: { version?: unknown; findings?: unknown };
  try {
    content = Object(JSON.parse(new TextDecoder().decode(readFileSync(file)))) as typeof content;
  } catch (error) {
    if (error instanceof SyntaxError) throw unusable('it is not JSON');
    throw unusable(reasonOf(error), 'Give --baseline a file that can be read, or pass --no-baseline.');
  }
  const { version, findings } = content;
  if (typeof version === 'number' && version > VERSION) {
    throw unusable(`it has format version ${version}, and this mcp-lint reads ${VERSION}`, 'Upgrade mcp-lint.');
  }
  // Some other file was named, and its owner must not be told to delete it.
  if (findings === undefined && path.basename(file) !== FILE_NAME) {
    throw unusable('it is not a list of accepted findings', 'Give --baseline another path.');
  }
  if (version !== VERSION || !Array.isArray(findings) || !findings.every(isAccepted)) {
    throw unusable('it is not a list of accepted findings');
  }
  return findings;
}

/** The findings that a project has accepted for now. */
export class Baseline {
  /** Where a project's baseline is, or would be written. Undefined where it has none. */
  static locate(root: string, { baseline, writeBaseline, pruneBaseline }: Options): string | undefined {
    if (baseline === false) return undefined;
    const nearest = folderWith([FILE_NAME, '.git'], root) ?? root;
    const folder = existsSync(path.join(nearest, FILE_NAME)) ? nearest : root;
    const file = baseline === undefined ? path.join(folder, FILE_NAME) : path.resolve(baseline);
    if (writeBaseline || existsSync(file)) return file;
    if (baseline === undefined && !pruneBaseline) return undefined;
    throw new UserError(`There is no baseline at ${shown(file)}`, 'Create it with --write-baseline.');
  }

  readonly #folder: string;
  readonly #accepted = new Map<string, Accepted>();

  private constructor(readonly file: string) {
    this.#folder = path.dirname(file);
  }

  /** Empty where the file does not exist. */
  static load(file: string): Baseline {
    const baseline = new Baseline(file);
    if (existsSync(file)) for (const accepted of read(file)) baseline.#add(accepted);
    return baseline;
  }

  /** Marks the findings that it accepts. Of several that look alike, those beyond its count stay. */
  suppress(entries: readonly Entry[]): Entry[] {
    const used = new Map<string, number>();
    return entries.map((entry) => {
      if (!isFinding(entry) || entry.suppression) return entry;
      const key = keyOf(this.#describe(entry.problem));
      used.set(key, (used.get(key) ?? 0) + 1);
      const isAccepted = (used.get(key) ?? 0) <= (this.#accepted.get(key)?.count ?? 0);
      return isAccepted ? { ...entry, suppression: ACCEPTED } : entry;
    });
  }

  /** Accepts every finding that is still reported, and returns the lint as it now stands. */
  accept(lint: Lint, covers: (file: string) => boolean): Lint {
    const entries = lint.entries.map((entry) => {
      if (!isFinding(entry) || entry.suppression || !isChosen(entry, covers)) return entry;
      this.#add({ ...this.#describe(entry.problem), count: 1 });
      return { ...entry, suppression: ACCEPTED };
    });
    return { ...lint, entries };
  }

  /** Forgets, and counts, what this run shows to be gone. It cannot tell for a rule or a file that it did not check. */
  prune({ analysis, entries, ran }: Lint, covers: (file: string) => boolean): number {
    // The handlers that reach a finding may be in the file that does not parse.
    if (analysis.crashes.size > 0 || entries.some(({ kind }) => kind === 'syntax')) return 0;
    const unchecked = new Set(entries.filter(({ kind }) => kind === 'skipped').map(({ file }) => file));
    const disabled = entries.filter(isFinding).filter(({ suppression }) => suppression?.kind === 'directive');
    const listed = new Set([...this.#accepted.values()].map(({ rule }) => rule));
    // Under the strict option, since the baseline may have been written with it.
    const problems = rules
      .filter(({ name, formerly = name }) => ran.has(name) && (listed.has(name) || listed.has(formerly)))
      .flatMap((rule) => [...analysis.problems(rule, { strict: true }).values()].flat())
      .filter(
        (it) => !disabled.some(({ problem }) => problem.rule === it.rule && problem.finding.node === it.finding.node),
      );
    const present = groupBy(problems, (problem) => keyOf(this.#describe(problem)));
    let gone = 0;
    for (const [key, accepted] of this.#accepted) {
      const file = normalizePath(path.resolve(this.#folder, accepted.file));
      if (!ran.has(accepted.rule) || !covers(file) || unchecked.has(file)) continue;
      const left = Math.min(accepted.count, present.get(key)?.length ?? 0);
      gone += accepted.count - left;
      accepted.count = left;
    }
    return gone;
  }

  get size(): number {
    return sumOf(this.#accepted.values(), ({ count }) => count);
  }

  toString(): string {
    const sorted = [...this.#accepted].sort(([a], [b]) => compare(a, b));
    const findings = sorted.map(([, accepted]) => accepted).filter(({ count }) => count > 0);
    return `${JSON.stringify({ version: VERSION, findings }, null, 2)}\n`;
  }

  #describe(problem: Problem): Omit<Accepted, 'count'> {
    const own = { file: relative(this.#folder, problem.file), ...identityOf(problem) };
    const { formerly } = problem.rule;
    const earlier = formerly === undefined || this.#accepted.has(keyOf(own)) ? undefined : { ...own, rule: formerly };
    return earlier && this.#accepted.has(keyOf(earlier)) ? earlier : own;
  }

  #add(accepted: Accepted): void {
    const key = keyOf(accepted);
    this.#accepted.set(key, { ...accepted, count: accepted.count + (this.#accepted.get(key)?.count ?? 0) });
  }
}
