// Many small servers in one project: each is run, fixed by the command, compiled and run again.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { rules } from '../../../rules/index.js';
import { fixersFor } from '../../../src/fix/index.js';
import { buildModel } from '../../../src/handlers/model.js';
import { Workspace } from '../../../src/project/workspace.js';
import { Scratch } from '../../support/scratch.js';

export const RULES = ['--rule', 'no-blocking-call', '--rule', 'no-sync-metadata'];

export const FS = "import fs from 'node:fs';\n";
/** Each server starts in a folder where this gives `alpha`. */
export const READ = "fs.readFileSync('a.txt', 'utf8')";
export const LOAD = `${FS}function load(): string { return ${READ}; }\n`;
export const EXPORTED = LOAD.replace('function', 'export function');

const HEAD = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
const reply = (value: unknown) => ({ content: [{ type: 'text' as const, text: String(value) }] });
export const server = new McpServer({ name: 'case', version: '1.0.0' });
`;

/** A server with one tool for each expression, block or function. */
export function server(code: string, ...tools: string[]) {
  const registered = tools.map((tool, index) => {
    const handler = /^async |^\(/.test(tool) ? tool : `() => ${tool.startsWith('{') ? tool : `reply(${tool})`}`;
    return `server.registerTool('tool${index}', {}, ${handler});\n`;
  });
  const [imports, rest] = [/^import .*\n/gm, /^(?!import ).*\n?/gm].map(
    (part) => `${code}\n`.match(part)?.join('') ?? '',
  );
  return imports + HEAD + rest + registered.join('');
}

export const untyped = (text: string) => text.replace(': unknown', '').replace(' as const', '');

export const BY_COMPILER = 'would not compile';

export interface Case {
  /** The text of `server.ts`, or a package's files. */
  files: string | Record<string, string | object>;
  /** What the fixed files contain, or lack. */
  has?: string[];
  lacks?: string[];
  /** What the tools answer, before the fix and after it. */
  gives?: unknown[];
  /** A part of what the fix says may differ. */
  caveat?: string;
  /** A part of the reason why a finding stays. Unless the case `has` something, no file may change. */
  refused?: string;
  /** It is only compiled, since it needs a test runner or must not be run. */
  isInert?: true;
}

const TSCONFIG = { compilerOptions: { strict: true, module: 'nodenext', target: 'es2022', types: ['node'] } };

/** Each case is a package of its own. */
const packagesOf = (cases: Case['files'][]) =>
  new Scratch({
    'tsconfig.json': TSCONFIG,
    ...Object.fromEntries(
      cases.flatMap((files, index) =>
        Object.entries({
          'package.json': { type: 'module', private: true },
          ...(typeof files === 'string' ? { 'server.ts': files } : files),
        }).map(([name, text]) => [`src/p${index}/${name}`, text]),
      ),
    ),
  });

function caveatsIn({ root }: Scratch) {
  const model = buildModel(new Workspace(root).snapshot());
  return rules
    .filter(({ name }) => RULES.includes(name))
    .flatMap((rule) => rule.check({ model, fixers: fixersFor(model), strict: false }))
    .flatMap(({ node, fix }) => {
      const plan = fix?.('preview');
      return plan && 'fixes' in plan ? { file: node.getSourceFile().fileName, caveat: plan.fixes[0]!.caveat } : [];
    });
}

export function testCases(title: string, table: Record<string, Case>) {
  const cases = Object.entries(table).map(([name, row], index) => ({ ...row, name, id: `p${index}` }));
  const runnable = cases.filter(({ refused, has, isInert }) => !isInert && (has ?? !refused));

  /** Compiles and runs both versions together, since a compiler and a process cost more to start than to use. */
  function look(versions: Record<string, string>[]) {
    const files = versions.flatMap((texts, index) =>
      Object.entries(texts).map(([name, text]) => [`src/v${index}/${name}`, text]),
    );
    const both = new Scratch(Object.fromEntries(files));
    try {
      const errors = both.compile('dist', { noUnusedLocals: false });
      const [script, out] = [join(import.meta.dirname, '../../support/observe.mjs'), 'dist/answers.json'];
      const folderOf = (index: number, id: string) => join(both.root, `dist/v${index}/src`, id);
      const folders = versions.flatMap((_, index) => runnable.map(({ id }) => folderOf(index, id)));
      execFileSync(process.execPath, [script, join(both.root, out), ...folders], { stdio: 'pipe' });
      const answers = JSON.parse(both.read(out));
      return versions.map((texts, index) => ({
        texts,
        errors: errors.filter((error) => error.startsWith(`src/v${index}/`)),
        answers: Object.fromEntries(runnable.map(({ id }) => [id, answers[folderOf(index, id)]])),
      }));
    } finally {
      both.remove();
    }
  }

  describe(title, () => {
    let project: Scratch;
    let before: ReturnType<typeof look>[number], after: typeof before;
    let caveats: ReturnType<typeof caveatsIn>;
    let report: string;
    let left: Awaited<ReturnType<Scratch['lint']>>;
    beforeAll(async () => {
      project = packagesOf(cases.map(({ files }) => files));
      const original = project.texts();
      caveats = cases.some(({ caveat }) => caveat) ? caveatsIn(project) : [];
      report = await project.run('--fix', '--unsafe-fixes', ...RULES);
      [before, after] = look([original, project.texts()]);
      left = await project.lint('--fix', '--unsafe-fixes', ...RULES);
    });
    afterAll(() => project.remove());

    it.for(cases)('$name', (row) => {
      const { id, has, lacks = [], gives, caveat, refused } = row;
      const isOwn = (path: string) => path.replaceAll('\\', '/').includes(`src/${id}/`);
      const [original, fixed] = [before, after].map(({ texts }) =>
        Object.entries(texts)
          .flatMap(([file, text]) => (isOwn(file) ? `// ${file.slice(`src/${id}/`.length)}\n${text}` : []))
          .join('\n'),
      );
      const reasons = left.filter(({ file }) => isOwn(file)).map(({ message }) => message);
      expect(before.errors.filter(isOwn)).toEqual([]);
      expect(after.errors.filter(isOwn), fixed).toEqual([]);
      if (refused === BY_COMPILER) expect(report).toContain(`${BY_COMPILER}: src/${id}/`);
      else if (refused) expect(reasons.join('\n'), fixed).toContain(refused);
      else expect(reasons, fixed).toEqual([]);
      expect(fixed === original, fixed).toBe(refused !== undefined && !has);
      for (const part of has ?? []) expect(fixed).toContain(part);
      for (const part of lacks) expect(fixed).not.toContain(part);
      if (caveat) expect(caveats.flatMap((it) => (isOwn(it.file) ? it.caveat : [])).join('\n')).toContain(caveat);
      if (!runnable.includes(row)) return;
      expect(before.answers[id].join('\n')).not.toMatch(/^Failed: /m);
      if (gives) expect(before.answers[id]).toEqual(gives);
      expect(after.answers[id], fixed).toEqual(before.answers[id]);
    });

    it('changes nothing the second time', () => expect(project.texts()).toEqual(after.texts));
  });
}
