// A suite's own function cannot wait under most test runners, so what it works out first moves to a hook.
import { contains } from '../../../analysis/places.js';
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { namesDeclaredBy } from '../../../syntax/declarations.js';
import { mentionsIn } from '../../../syntax/mentions.js';
import { consumerOf, enclosingFunction, isFunctionNode } from '../../../syntax/nodes.js';
import type { Draft } from '../../kit/draft.js';
import { indentLines } from '../../kit/indent.js';
import { indentOf, isTyped } from '../../kit/style.js';
import { importOf } from '../../references/mentions.js';
import { isTestFile } from '../../references/modules.js';
import { checkerFor } from './checker.js';

export interface Hook {
  /** The call that declares the suite. */
  suite: TS.CallExpression;
  statements: TS.Statement[];
  /** The variables that its tests use. */
  shared: TS.VariableDeclaration[];
}

function suiteOf(fn: TS.Node | undefined): TS.CallExpression | undefined {
  const call = fn && ts.isExpression(fn) ? consumerOf(fn) : undefined;
  return call && ts.isCallExpression(call) && /^(?:test\.)?describe$/.test(call.expression.getText())
    ? call
    : undefined;
}

/** The hook for a wait that stands directly in a suite; undefined where declaring its tests needs the result. */
export function hookFor(project: Project, node: TS.Node): Hook | undefined {
  const fn = enclosingFunction(node);
  const suite = suiteOf(fn);
  if (!suite || !fn?.body || !ts.isBlock(fn.body) || !isTestFile(project, node.getSourceFile().fileName))
    return undefined;
  const all = fn.body.statements;
  const isEarly = (use: TS.Node): boolean =>
    enclosingFunction(use) === fn || suiteOf(enclosingFunction(use)) !== undefined;
  const usesOf = (name: string): readonly TS.Identifier[] => mentionsIn(fn).get(name) ?? [];
  const from = all.findIndex((it) => contains(it, node));
  let to = from;
  for (let index = from; index <= to; index++) {
    for (const use of namesDeclaredBy(all[index]!).flatMap(usesOf).filter(isEarly))
      to = Math.max(
        to,
        all.findIndex((it) => contains(it, use)),
      );
  }
  const statements = all.slice(from, to + 1);
  const variables = statements.flatMap((it) => (ts.isVariableStatement(it) ? it.declarationList.declarations : []));
  const isMovable = (it: TS.Statement): boolean =>
    ts.isVariableStatement(it)
      ? it.declarationList.declarations.length === 1
      : ts.isExpressionStatement(it) && !(it.expression as TS.CallExpression).arguments?.some(isFunctionNode);
  const isShared = ({ name }: TS.VariableDeclaration): boolean =>
    usesOf(name.getText()).some((use) => !statements.some((it) => contains(it, use)));
  const isPlain =
    statements.every(isMovable) && variables.every(({ name, initializer }) => ts.isIdentifier(name) && initializer);
  return isPlain ? { suite, statements, shared: variables.filter(isShared) } : undefined;
}

function nameOfHook(draft: Draft, { expression: callee }: TS.CallExpression): string {
  if (!ts.isIdentifier(callee)) return 'test.beforeAll';
  const from = importOf(callee)?.specifier;
  const isMocha = draft.project.packageOf(callee.getSourceFile().fileName).dependencies.has('mocha');
  const name = (from ? /^(?:node:test|mocha)$/.test(from) : isMocha) ? 'before' : 'beforeAll';
  return from ? draft.import(callee, from, name) : name;
}

/** Call it after the edits within its statements. */
export function writeHook(draft: Draft, { suite, statements, shared }: Hook): void {
  const first = statements[0]!;
  const { newline, indent, semicolon } = draft.styleAt(first);
  const margin = newline + indentOf(first);
  const declared = shared.map((variable) => {
    const { name, type, initializer, parent } = variable;
    draft.replaceRange(variable, { start: parent.getStart(), end: initializer!.pos }, `${name.getText()} =`);
    const checker = isTyped(variable) && !type ? checkerFor(draft.project, [variable]) : undefined;
    const known = checker?.typeToString(checker.getBaseTypeOfLiteralType(checker.getTypeAtLocation(name)), variable);
    const annotation = type?.getText() ?? known;
    return `let ${name.getText()}${annotation ? `: ${annotation}` : ''}${semicolon}${margin}`;
  });
  indentLines(draft, statements);
  const head = `${declared.join('')}${nameOfHook(draft, suite)}(async () => {${margin}${indent}`;
  draft.wrapRange(first, { start: first.getStart(), end: statements.at(-1)!.end }, head, `${margin}})${semicolon}`);
}
