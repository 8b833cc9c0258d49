import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEMO_FINDINGS, contentsOf, demoWith, findings, mcpLint, spawnMcpLint, placesIn } from '../support/command.js';
import { write } from '../support/files.js';

/** The packets of an MPEG transport stream, whose extension is also `.ts`. */
const VIDEO = Buffer.concat(
  Array.from({ length: 500 }, (_, index) => Buffer.from([0x47, 0x40, index % 256, 0x10, ...Buffer.alloc(184, index)])),
);

const BUNDLE = `import"@modelcontextprotocol/sdk/server/mcp.js";${'(function(a){return a+1})(1);'.repeat(5000)}`;

async function expectDemoFindings(root: string, others: string[] = []) {
  expect((await findings(root)).sort()).toEqual([...DEMO_FINDINGS, ...others].sort());
}

test.each([
  ['comments and trailing commas', `\uFEFF{\n// why\n"compilerOptions": { /* no */ "baseUrl": ".", },\n}`],
  ['a missing base', { extends: ['@tsconfig/node22/tsconfig.json', './missing'], references: [{ path: '../no' }] }],
  ['itself as its base', { extends: './tsconfig.json', references: [{ path: '.' }] }],
  ['values of the wrong types', { extends: 1, references: [null], compilerOptions: { paths: { '*': 1 }, outDir: [] } }],
])('a tsconfig with %s changes nothing', async (_, tsconfig) => {
  await expectDemoFindings(demoWith({ 'tsconfig.json': tsconfig }));
});

test('a package.json with values of the wrong types changes nothing', async () => {
  const manifest = { name: 1, main: [], bin: [1], exports: 0, workspaces: 'a', dependencies: null };
  await expectDemoFindings(demoWith({ 'package.json': manifest }));
});

test.each([
  ['tsconfig.json', '<<<<<<< HEAD\n{}\n=======\n'],
  ['package.json', '{ "name": '],
])('a %s that does not parse is named, and changes no finding', async (file, text) => {
  await expectDemoFindings(demoWith({ [file]: text }), [`${file}:1 no-unanalysed-code`]);
});

test.skipIf(process.platform === 'win32')('odd neighbours are named, change no finding, and stop no fix', async () => {
  const root = demoWith({
    'src/broken.ts': `import './server.js';\nexport function (`,
    'src/conflict.ts': '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n',
    'src/empty.ts': '',
    'src/vendor.js': BUNDLE,
    'src/video.ts': VIDEO,
    'src/cycle-a.ts': `export * from './cycle-b.js';\nimport './server.js';`,
    'src/cycle-b.ts': `export * from './cycle-a.js';\nexport { self } from './cycle-b.js';`,
  });
  mkdirSync(join(root, 'src/folder.ts'));
  symlinkSync('..', join(root, 'src/lib/up'));
  symlinkSync('loop.ts', join(root, 'src/loop.ts'));
  symlinkSync('nowhere.ts', join(root, 'src/dangling.ts'));
  execFileSync('mkfifo', [join(root, 'src/pipe.ts')]);

  const skipped = ['dangling.ts', 'loop.ts', 'pipe.ts', 'vendor.js', 'video.ts'];
  const named = ['src/broken.ts:2 -', ...skipped.map((it) => `src/${it}:1 no-unanalysed-code`)];
  await expectDemoFindings(root, named);
  const left = await findings(root, '--fix');
  expect(left).toEqual(expect.arrayContaining(named));
  expect(left).not.toContain('src/lib/web.ts:2 require-timeout');
});

test('a file and a folder that may not be read are named, and the rest is linted', () => {
  const root = demoWith({ 'src/secret.ts': '', 'src/secret/a.ts': '' });
  // Modes do not stop the superuser, who often runs CI.
  const before = `
    for (const name of ['readFileSync', 'readdirSync']) {
      const real = fs[name];
      fs[name] = (path, ...rest) => {
        if (/secret/.test(path)) throw Object.assign(new Error(), { code: 'EACCES' });
        return real(path, ...rest);
      };
    }
    (await import('node:module')).syncBuiltinESMExports();`;
  const results = JSON.parse(spawnMcpLint(root, ['--format', 'json'], { before }).stdout);
  const named = ['src/secret.ts:1 no-unanalysed-code', 'src/secret:1 no-unanalysed-code'];
  expect(placesIn(root, results).sort()).toEqual([...DEMO_FINDINGS, ...named].sort());
});

test("none of the project's code runs, nor its configuration", async () => {
  const code = `import('node:fs').then((fs) => fs.writeFileSync('ran', ''));\n`;
  const configs = ['eslint.config.js', '.eslintrc.cjs', 'prettier.config.js', 'node_modules/typescript/index.js'];
  const root = demoWith(Object.fromEntries(configs.map((name) => [name, code])));
  const server = contentsOf(root, 'utf8')['src/server.ts']!;
  write(root, { 'src/server.ts': `/* eslint-disable mcp-lint/no-busy-loop */\n${code}${server}` });
  expect((await mcpLint(root, ['--fix', '--unsafe-fixes', '--format', 'stylish'])).status).toBe(0);
  expect(contentsOf(root, 'utf8')['src/lib/web.ts']).toContain('fetchPublic');
  expect(existsSync(join(root, 'ran'))).toBe(false);
});
