// Aliases and auto-imports in a fresh clone, where no framework has generated its tsconfig.
import { describe, expect, test } from 'vitest';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { BLOCKS, contentsOf, findings, work } from '../support/command.js';
import { folderWith, projectWith, type Files } from '../support/files.js';
import { blocksIn, findingsIn } from './servers.js';

function resolved(specifier: string, target: string, files: Files) {
  const project = projectWith({ 'server/main.ts': '', [target]: '', ...files });
  return project.resolve(specifier, `${project.root}/server/main.ts`)?.slice(project.root.length + 1);
}

const config = (name: string, value: string, before = '') => ({
  [`${name}.config.ts`]: `${before}\nexport default ${value};`,
});
const uses = (name: string) => ({ 'package.json': { devDependencies: { [name]: '*' } } });

test.each<[string, string, Files]>([
  ['$lib/a', 'src/lib/a.ts', config('svelte', '{}')],
  ['$lib', 'src/lib/index.ts', uses('@sveltejs/kit')],
  ['$lib/a', 'code/a.ts', config('svelte', 'config', `const config = { kit: { files: { lib: 'code' } } };`)],
  ['$db/a', 'src/db/a.ts', config('svelte', `{ kit: { alias: { '$db/*': 'src/db/*' } } }`)],
  ['$db', 'db.ts', config('vite', `defineConfig({ plugins: [sveltekit({ alias: { $db: 'db.ts' } })] })`)],
  ['~~/server/a', 'server/a.ts', uses('nuxt')],
  ['~/a', 'app/a.ts', config('nuxt', 'defineNuxtConfig({})')],
  ['@/a', 'a.ts', config('nuxt', 'defineNuxtConfig({})')],
  ['~/a', 'src/a.ts', config('nuxt', `defineNuxtConfig({ srcDir: 'src/' })`)],
  ['#shared/a', 'shared/a.ts', uses('nuxt')],
  ['#server/a', 'server/a.ts', uses('nuxt')],
  ['#db', 'server/db.ts', config('nuxt', `{ nitro: { alias: { '#db': '~~/server/db' } } }`)],
  ['~/a', 'server/a.ts', config('nitro', `defineNitroConfig({ srcDir: 'server' })`)],
  ['@/a', 'src/a.ts', { 'webpack.config.js': `module.exports = { resolve: { alias: { '@': __dirname + '/src' } } };` }],
  ['./a', 'made/a.ts', { 'tsconfig.json': { compilerOptions: { rootDirs: ['server', 'made'] } } }],
])('%s is %s (%#)', (specifier, target, files) => {
  expect(resolved(specifier, target, files)).toBe(target);
});

test.each([
  `{ '@': path.resolve(__dirname, './src') }`,
  `{ '@': fileURLToPath(new URL('./src', import.meta.url)) }`,
  `{ '@/': new URL('src/', import.meta.url).pathname }`,
  `{ '@': join(dirname(fileURLToPath(import.meta.url)), 'src') }`,
  `{ '@': \`\${process.cwd()}/src\` }`,
  `{ '@': '/src' }`,
  `{ ...shared }`,
  `[{ find: '@', replacement: here('src') }]`,
  `[{ find: /^@\\/(.*)$/, replacement: here('src/$1') }]`,
])("Vite's alias may be %s", (alias) => {
  const value = `defineConfig(async () => { const alias = ${alias}; return { resolve: { alias } } satisfies C; })`;
  expect(resolved('@/a', 'src/a.ts', config('vite', value, `const shared = { '@': 'src' };`))).toBe('src/a.ts');
});

test.each<[string, string, Files]>([
  ['no SvelteKit', '$lib/a', config('vite', '{}')],
  ['a longer name', '$library/a', config('svelte', '{}')],
  ['a scope', '@lib/a', config('vite', `{ resolve: { alias: { '@': 'src' } } }`)],
  ["the tests' alias", '@/a', config('vite', `{ test: { alias: { '@': 'src/lib' } } }`)],
  ['a computed path', '@/a', config('vite', `{ resolve: { alias: { '@': join(root, 'src/lib') } } }`)],
  ['a stand-in for a dependency', 'got', { ...uses('got'), ...config('vite', `{ alias: { got: 'src/lib/a' } }`) }],
  ['names that define each other', '@/a', config('vite', 'a', 'const a = [b, b], b = { ...a, a };')],
])('with %s, %s leads nowhere', (_, specifier, files) => {
  expect(resolved(specifier, 'src/lib/a.ts', files)).toBeUndefined();
});

describe('auto-imports', () => {
  const tool = (before = '') =>
    `${before}\nexport default defineMcpTool({ handler: async () => { await work(); return 'ok'; } });\n`;
  const nuxt = (value = '{}') => ({
    'package.json': { type: 'module', dependencies: { '@nuxtjs/mcp-toolkit': '*' } },
    ...config('nuxt', `defineNuxtConfig(${value})`),
    'server/mcp/tools/t.ts': tool(),
  });
  const blocking = work(BLOCKS);

  test.each<[string, Files]>([
    ['server/utils/deep/a.ts', nuxt()],
    ['shared/utils/a.ts', nuxt()],
    ['layers/base/server/utils/a.ts', { ...nuxt(), ...config('layers/base/nuxt', '{}') }],
    ['base/server/utils/a.ts', { ...nuxt(`{ extends: ['./base'] }`), ...config('base/nuxt', '{}') }],
    ['server/lib/a.ts', nuxt(`{ nitro: { imports: { dirs: ['server/lib/**'] } } }`)],
    ['server/lib/a.ts', { ...nuxt(), 'server/utils/index.ts': `export * from '../lib/a';` }],
    ['server/utils/a.ts', { ...nuxt(), '.gitignore': 'utils' }],
    [
      'server/utils/a.ts',
      { ...nuxt(), 'server/mcp/tools/t.ts': tool(`import { defineMcpTool, work } from '#imports';`) },
    ],
  ])('%s is reached (%#)', async (file, files) => {
    expect(await findingsIn({ ...files, [file]: blocking })).toEqual([blocksIn(file)]);
  });

  test("a default export has its file's name", async () => {
    const files = { ...nuxt(), 'server/utils/work.ts': blocking.replace('export', 'export default') };
    expect(await findingsIn(files)).toEqual([blocksIn('server/utils/work.ts')]);
  });

  test.each<[string, Files]>([
    ['server/lib/a.ts', nuxt()],
    ['shared/utils/deep/a.ts', nuxt()],
    ['server/utils/a.ts', nuxt('{ nitro: { imports: false } }')],
    ['server/utils/a.ts', { ...nuxt(), 'server/mcp/tools/t.ts': tool('const work = () => 1;') }],
  ])('%s is not reached (%#)', async (file, files) => {
    expect(await findingsIn({ ...files, [file]: blocking }, '--rule', 'no-blocking-call')).toEqual([]);
  });

  test('a fix awaits every caller of what turns async', async () => {
    const root = folderWith({
      ...nuxt(),
      'server/utils/a.ts': blocking.replace('async ', ''),
      'server/mcp/tools/t.ts': tool().replace('await ', ''),
      'server/api/b.ts': `import { work as run } from '#imports';\nexport default async () => { run(); ({ work: 1 }).work; };\n`,
    });
    expect(await findings(root, '--fix', '--unsafe-fixes')).toEqual([]);
    const fixed = contentsOf(root);
    expect(fixed['server/mcp/tools/t.ts']).toContain('await work(');
    expect(fixed['server/api/b.ts']).toContain('await run(');
  });

  test('an edit that adds an export is seen', () => {
    const root = folderWith({ ...nuxt(), 'server/utils/a.ts': blocking.replace('export ', '') });
    const workspace = new Workspace(root, { isEdited: true });
    const reads = (text?: string) =>
      buildModel(workspace.snapshot(new Map(text ? [[`${root}/server/utils/a.ts`, text]] : []))).usesOf(
        'fs.readFileSync',
      ).length;
    expect([reads(), reads(blocking), reads()]).toEqual([0, 1, 0]);
  });
});
