import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkRuleNames, readSettings, SettingsError } from '../../src/project/workspace.js';
import { folderWith, projectWith } from '../support/files.js';

test("the schema's defaults are those of a project without settings", () => {
  const defaults = readSettings(folderWith({}));
  expect(defaults.limits).toEqual({
    resultBytes: 1048576,
    timeoutMs: 30000,
    longTimeoutMs: 600000,
    maxTimeoutMs: 60000,
  });
  expect(readSettings(folderWith({ 'mcp-lint.json': { limits: {} } }))).toEqual(defaults);
});

test("the manual's example is read", () => {
  const page = readFileSync(new URL('../../docs/settings.md', import.meta.url), 'utf8');
  const root = folderWith({ 'mcp-lint.json': /```json\n([^`]+)```/.exec(page)![1], 'src/net.ts': '' });
  expect(readSettings(root)).toEqual({
    handlers: [{ name: 'Jobs.run' }],
    registrars: [{ name: 'addCommand', nameArgument: 0, handlerArgument: 2 }],
    guards: [{ file: `${root}/src/net.ts`, name: 'assertAllowed' }],
    limiters: [{ name: 'summarise' }],
    blocking: ['legacy-pdf.render'],
    requests: [{ call: '@acme/http.send', urlArgument: 0, optionsArgument: 1, timeoutOption: 'deadline' }],
    plain: ['@acme/format', '@acme/utils-*'],
    limits: { resultBytes: 262144, timeoutMs: 30000, longTimeoutMs: 600000, maxTimeoutMs: 60000 },
    rules: { 'no-sync-metadata': 'off' },
    ignore: ['examples/'],
    unsafeFixes: true,
  });
});

test.each([
  [{ gaurds: [] }, 'unknown key "gaurds". Did you mean "guards"?'],
  [{ limits: { timeout: 1 } }, 'unknown key "limits.timeout". Did you mean "timeoutMs"?'],
  [{ limits: { timeoutMs: '10s' } }, '"limits.timeoutMs" is "10s", but must be an integer.'],
  [{ limits: { resultBytes: 0 } }, '"limits.resultBytes" is 0, but must be >= 1.'],
  [{ rules: { 'mcp-lint/a': 'warning' } }, '"rules.mcp-lint/a" is "warning". Did you mean "warn"?'],
  [{ rules: { a: 2 } }, '"rules.a" is 2. Expected "off" or "warn" or "error".'],
  [{ unsafeFixes: 'yes' }, '"unsafeFixes" is "yes", but must be a boolean.'],
  [{ version: 2 }, '"version" is 2. Expected 1.'],
  [{ registrars: [{ function: 'add' }] }, '"registrars[0]" needs the key "handlerArgument".'],
  [{ guards: ['src/a.ts'] }, '"guards[0]" is "src/a.ts". Expected: A function of the project, such as'],
  [{ guards: ['gone.ts#check'] }, '"gone.ts#check" names a file that does not exist.'],
  [[], 'the file is [], but must be an object.'],
  ['{\n"a": b\n}', 'not valid JSON'],
])('%j is refused in one line', (settings, message) => {
  const root = folderWith({ 'mcp-lint.json': settings });
  expect(() => readSettings(root)).toThrow(SettingsError);
  expect(() => readSettings(root)).toThrow(`${root}/mcp-lint.json: ${message}`);
  expect(() => readSettings(root)).toThrow(/^.*$/);
});

test('rule names are checked, with or without their prefix', () => {
  const project = projectWith({
    'mcp-lint.json': { rules: { 'mcp-lint/no-busy-loop': 'off', 'require-timout': 'off' } },
  });
  expect(() => checkRuleNames(project, ['no-busy-loop', 'require-timeout'])).toThrow(
    'unknown rule "require-timout". Did you mean "require-timeout"?',
  );
});

test('settings that do not apply are named', () => {
  const project = projectWith({ 'packages/a/mcp-lint.json': {} });
  expect(project.notices()).toMatchObject([{ file: `${project.root}/packages/a/mcp-lint.json` }]);
});
