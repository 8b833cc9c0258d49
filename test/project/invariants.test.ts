// What the incremental reparse and the lazy compiler ask of all other code.
import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';

const sources = ['src', 'rules'].flatMap((folder) => {
  const base = new URL(`../../${folder}/`, import.meta.url);
  return readdirSync(base, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => {
      const text = readFileSync(new URL(name, base), 'utf8');
      return ts.createSourceFile(`${folder}/${name}`, text, ts.ScriptTarget.Latest, true);
    });
});

function placesOf(matches: (node: ts.Node) => boolean) {
  const places: string[] = [];
  const visit = (node: ts.Node) => {
    if (matches(node)) places.push(`${node.getSourceFile().fileName}: ${node.getText()}`);
    ts.forEachChild(node, visit);
  };
  sources.forEach(visit);
  return places;
}

test('tokens come from project/tokens.ts, since those that TypeScript remembers outlive a reparse', () => {
  const method = /^get(?:Children|ChildAt|ChildCount|FirstToken|LastToken)$/;
  expect(placesOf((node) => ts.isPropertyAccessExpression(node) && method.test(node.name.text))).toEqual([]);
});

test('a fact about a node is remembered with perObject, since a reparse clears no other WeakMap', () => {
  const isKeyedByNode = (node: ts.Node) => ts.isNewExpression(node) && /^new Weak(?:Map|Set)<TS\./.test(node.getText());
  expect(placesOf(isKeyedByNode)).toEqual([]);
});

test('`ts` is used only inside functions, so that an import does not load the compiler', () => {
  const isDeferred = (node: ts.Node) => ts.isFunctionLike(node) || ts.isPropertyDeclaration(node);
  const isEager = (node: ts.Node) =>
    ts.isPropertyAccessExpression(node) && node.expression.getText() === 'ts' && !ts.findAncestor(node, isDeferred);
  expect(placesOf(isEager)).toEqual([]);
});
