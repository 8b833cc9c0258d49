// The support code of every fix must pass the checks of a careful project, since it lands in one.
import fs from 'node:fs';
import { join } from 'node:path';
import tsPlugin from '@typescript-eslint/eslint-plugin';
import { ESLint } from 'eslint';
import ts from 'typescript';
import { afterAll, describe, expect, it } from 'vitest';
import { applyEdits } from '../../../src/linter/edits.js';
import { Draft } from '../../../src/fix/kit/draft.js';
import type { Helper } from '../../../src/fix/kit/helper.js';
import { sizeHelpers } from '../../../src/fix/size/helpers.js';
import { Workspace } from '../../../src/project/workspace.js';
import { Scratch } from '../../support/scratch.js';

const FIXES = join(import.meta.dirname, '../../../src/fix');

/** A module's constants, exported or not, so that a new helper is checked without being listed. */
async function constantsOf(file: string): Promise<any[]> {
  const text = fs.readFileSync(file, 'utf8');
  if (!/\bcode(?::| =) `\n/.test(text)) return [];
  const names = ts
    .createSourceFile(file, text, ts.ScriptTarget.Latest)
    .statements.filter(ts.isVariableStatement)
    .flatMap(({ declarationList }) => declarationList.declarations.map(({ name }) => (name as ts.Identifier).text));
  const located = text.replace(/(?<= from ')(\.[^']+)\.js(?=';$)/gm, (_, path) => join(file, '..', `${path}.ts`));
  const copy = new Scratch({ 'module.mts': `${located}\nexport const constants = [${names.join()}];` });
  return (await import(join(copy.root, 'module.mts')).finally(() => copy.remove())).constants;
}

const modules = fs.readdirSync(FIXES, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.ts'));
const constants = (await Promise.all(modules.map((name) => constantsOf(join(FIXES, name))))).flat();
const HELPERS: Helper[] = constants
  .flatMap((it) => (it instanceof Map ? [...it.values()] : [it]))
  .concat(Object.values(sizeHelpers(1e6)))
  .filter((it) => typeof it?.code === 'string');

it('finds the helpers of each fix', () => {
  const some = ['withLock', 'replaceFile', 'mapInOrder', 'runInWorker', 'deadline', 'limitText', 'keepInside'];
  some.push('fetchPublic', 'allowedUrl', 'startRequest');
  expect(HELPERS.map(({ name }) => name)).toEqual(expect.arrayContaining(some));
});

it.for(HELPERS)('$name is short, and has no cast to never', ({ code }) => {
  expect(code.split('\n').filter((line) => !/^\s*(?:$|\/[/*]|\*)/.test(line)).length).toBeLessThanOrEqual(25);
  expect(code).not.toMatch(/\bas (?:never|any)\b/);
});

const STRICTEST = { exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true, noUnusedParameters: true };
const TSCONFIG = { compilerOptions: { ...STRICTEST, strict: true, module: 'nodenext', types: ['node'] } };

describe.each([
  ['TypeScript', 'src/a.ts', '', { 'tsconfig.json': TSCONFIG }],
  ['JavaScript that a comment checks', 'src/a.js', '// @ts-check\n', {}],
  ['JavaScript that a jsconfig checks', 'src/a.js', '', { 'jsconfig.json': { compilerOptions: { checkJs: true } } }],
])('in %s', (_, file, head, files) => {
  const project = new Scratch({ [file]: `${head}export default [];\n`, ...files });
  afterAll(() => project.remove());

  function withHelpers() {
    const snapshot = new Workspace(project.root).snapshot();
    const source = snapshot.source(snapshot.files[0]!)!;
    const draft = new Draft(snapshot, 'file');
    const names = HELPERS.map((helper) => draft.helper(source, helper));
    return applyEdits(source.text, draft.edits()).replace('default []', `default [${names.join(', ')}]`);
  }
  project.write(file, withHelpers());

  it('they compile under the strictest options', () => {
    expect(project.compile('dist', { ...STRICTEST, checkJs: true })).toEqual([]);
  });

  // Biome's defaults object to it, and under `verbatimModuleSyntax` it still loads the module.
  it('no plain import names only types', () => expect(project.read(file)).not.toMatch(/import \{(?: type \w+,?)+ \}/));

  it('each is known again', () => expect(withHelpers()).toBe(project.read(file)));

  if (file.endsWith('.ts'))
    it("they pass typescript-eslint's strict-type-checked preset", async () => {
      const parserOptions = { project: './tsconfig.json', tsconfigRootDir: project.root };
      const overrideConfig = [
        ...(tsPlugin.configs['flat/strict-type-checked'] as any),
        { languageOptions: { parserOptions } },
      ];
      const [result] = await new ESLint({ cwd: project.root, overrideConfigFile: true, overrideConfig }).lintFiles(
        file,
      );
      const lines = project.read(file).split('\n');
      expect(result!.messages.map(({ ruleId, message, line }) => `${ruleId ?? message}: ${lines[line - 1]}`)).toEqual(
        [],
      );
    });
});
