import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { transformSync } from 'esbuild';
import type { ESLint } from 'eslint';
import { COMMAND } from '../corpus.js';
import type { Editing } from './editing.js';
import { editsOf, type Place } from './edits.js';
import { subjects, type SubjectName } from './subjects.js';

/** Seconds of CPU time on all threads, and the peak resident megabytes. */
export interface Usage {
  cpu: number;
  memory: number;
}

export type Linter = 'baseline' | 'n/no-sync' | 'plugin' | 'command' | 'one file';

const MODULES = join(import.meta.dirname, '../../node_modules');
const PLUGIN = `import mcpLint from '${new URL('../../dist/src/bundle/plugin.js', import.meta.url).href}';`;
const TYPED = 'typed.json';
/** A file that no server imports. */
const UNRELATED = 'release.js';
const TIMEOUT_MS = 30 * 60_000;

const withBaseline = (imports: string, more: string): string => `import parser from '@typescript-eslint/parser';
${imports}
export default [{ files: ['**/*.{js,ts}'], languageOptions: { parser }, rules: { 'no-debugger': 'error' } }, ${more}];`;

/** Measured processes run plain JavaScript, so that no loader's work is counted. */
const SCRIPTS = {
  baseline: withBaseline('', ''),
  // Under this parser, the rule refuses to run without types.
  n: withBaseline(
    "import n from 'eslint-plugin-n';",
    `{ plugins: { n }, rules: { 'n/no-sync': 'error' },
      languageOptions: { parserOptions: { project: '${TYPED}', tsconfigRootDir: process.cwd() } } }`,
  ),
  plugin: withBaseline(PLUGIN, 'mcpLint.configs.recommended'),
  standalone: `${PLUGIN}\nexport default [mcpLint.configs.standalone];`,
  usage: `import { writeSync } from 'node:fs';
process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`,
  editing: transformSync(readFileSync(join(import.meta.dirname, 'editing.ts')), { loader: 'ts' }).code,
};

/** The value that this share of them does not exceed. */
export const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)]!;

/** A folder that holds the projects and configurations, and runs the linters on them. */
export class Lab {
  readonly written = new Set<SubjectName>();
  /** Each figure is taken once in a round, and serves every row that needs it. */
  readonly usages = new Map<string, Usage & { findings: number }>();

  constructor(private readonly folder: string) {
    mkdirSync(join(folder, 'scripts'), { recursive: true });
    if (!existsSync(join(folder, 'scripts/node_modules')))
      symlinkSync(MODULES, join(folder, 'scripts/node_modules'), 'junction');
    for (const [name, text] of Object.entries(SCRIPTS)) writeFileSync(this.#script(name), text);
  }

  rootOf(subject: SubjectName): string {
    const root = join(this.folder, subject);
    if (!this.written.has(subject)) {
      rmSync(root, { recursive: true, force: true });
      subjects[subject].write(root);
      const compilerOptions = { allowJs: true, module: 'nodenext', target: 'es2022', types: [] };
      writeFileSync(join(root, TYPED), JSON.stringify({ compilerOptions, include: [subjects[subject].folder] }));
      writeFileSync(join(root, UNRELATED), 'console.log(process.argv);\n');
      this.written.add(subject);
    }
    return root;
  }

  /** The cost of a run in a new process. */
  cold(linter: Linter, subject: SubjectName): Usage {
    const key = `${linter} on ${subject}`;
    if (!this.usages.has(key)) this.usages.set(key, this.#lint(linter, subject));
    return this.usages.get(key)!;
  }

  /** Memory is read after a forced collection, which slows the edits that follow. So a run measures one or the other. */
  editing(subject: SubjectName, edits: number, place: Place, measure: keyof Usage): Editing {
    const list = join(this.folder, 'edits.json');
    writeFileSync(list, JSON.stringify(editsOf(subjects[subject], this.rootOf(subject), place, edits)));
    const args = [
      ...(measure === 'memory' ? ['--expose-gc'] : []),
      this.#script('editing'),
      this.#script('standalone'),
      list,
    ];
    return JSON.parse(this.#node(subject, args, [0], TIMEOUT_MS * 4).stdout) as Editing;
  }

  #script(name: string): string {
    return join(this.folder, 'scripts', `${name}.mjs`);
  }

  #lint(linter: Linter, subject: SubjectName): Usage & { findings: number } {
    const config = this.#script(linter === 'n/no-sync' ? 'n' : linter);
    const program =
      linter === 'command' || linter === 'one file'
        ? [COMMAND]
        : [join(MODULES, 'eslint/bin/eslint.js'), '--config', config];
    const { folder, hasFindings } = subjects[subject];
    const { stdout, usage } = this.#node(
      subject,
      [...program, '--format', 'json', linter === 'one file' ? UNRELATED : folder],
      [0, 1],
      TIMEOUT_MS,
    );

    // A run that skipped its work would look fast.
    const messages = (JSON.parse(stdout) as ESLint.LintResult[]).flatMap((result) => result.messages);
    const gap = messages.find(({ fatal, ruleId }) => fatal ?? /unanalysed-code|invalid-settings/.test(ruleId ?? ''));
    if (gap) throw new Error(`${linter} did not analyse all of ${subject}: ${gap.message}`);
    const findings = messages.filter(({ ruleId }) => /^(?:mcp-lint|n)\//.test(ruleId ?? '')).length;
    if (linter !== 'baseline' && linter !== 'one file' && hasFindings && findings === 0)
      throw new Error(`${linter} found nothing in ${subject}`);
    return { cpu: (usage.userCPUTime + usage.systemCPUTime) / 1e6, memory: usage.maxRSS / 1024, findings };
  }

  #node(
    subject: SubjectName,
    args: string[],
    statuses: number[],
    timeout: number,
  ): { stdout: string; usage: NodeJS.ResourceUsage } {
    const run = spawnSync(process.execPath, ['--import', pathToFileURL(this.#script('usage')).href, ...args], {
      cwd: this.rootOf(subject),
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
      maxBuffer: Infinity,
      timeout,
    });
    if (run.status === null || !statuses.includes(run.status))
      throw new Error(`node ${args.join(' ')} ended with ${run.status ?? run.signal} in ${subject}\n${run.stderr}`);
    return { stdout: run.stdout, usage: JSON.parse(run.output[3]!) as NodeJS.ResourceUsage };
  }
}
