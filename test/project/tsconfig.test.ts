import { expect, test } from 'vitest';
import { projectWith, type Files } from '../support/files.js';

function resolved(files: Files) {
  const project = projectWith({ 'src/main.ts': '', 'src/a.ts': '', ...files });
  return project.resolve('@/a.js', `${project.root}/src/main.ts`)?.slice(project.root.length + 1);
}

const paths = (target: string) => ({ compilerOptions: { paths: { '@/*': [target] } } });

test.each([
  ['a missing comma', '{ "compilerOptions": { "strict": true "paths": { "@/*": ["src/*"] } } }'],
  ['a missing brace', '{ "compilerOptions": { "paths": { "@/*": ["src/*"] } }'],
  ['an unknown option', '{ "compilerOptions": { "target": "es2099", "paths": { "@/*": ["src/*"] } } }'],
])('paths are followed past %s', (_name, text) => {
  expect(resolved({ 'tsconfig.json': text })).toBe('src/a.ts');
});

test.each(['', '[]', 'null', '{ "references": [null] }', '['.repeat(100_000)])(
  'nonsense %# counts as absent',
  (text) => {
    expect(resolved({ 'tsconfig.json': text })).toBeUndefined();
  },
);

test.each([
  ['@acme/config/base.json', {}],
  ['@acme/config/base', {}],
  ['@acme/config/node', { exports: { './node': './base.json' } }],
])('a base in a workspace package is found as %s, without node_modules', (base, manifest) => {
  const files = {
    'package.json': { workspaces: ['packages/*'] },
    'packages/config/package.json': { name: '@acme/config', ...manifest },
    'packages/config/base.json': paths('../../src/*'),
    'tsconfig.json': { extends: base },
  };
  expect(resolved(files)).toBe('src/a.ts');
});

test.each<[string, boolean, Files]>([
  ['is found', true, { 'base.json': { compilerOptions: { unknown: 1, target: 'es2099' } } }],
  ['is missing', false, {}],
  ['does not parse', false, { 'base.json': '{ "a" 1 }' }],
  ['extends a missing package', false, { 'base.json': { extends: 'gone' } }],
])('where a base %s, isWhole is %s', (_name, isWhole, files) => {
  const project = projectWith({ 'tsconfig.json': { extends: './base.json' }, ...files });
  project.resolve('@/a.js', `${project.root}/main.ts`);
  expect(project.compilationOf(`${project.root}/tsconfig.json`).isWhole).toBe(isWhole);
});
