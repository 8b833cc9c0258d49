// How tests move with a function that turns async.
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { consumerOf, isAsync, isFunctionNode, isOperation, literalName, unwrap } from '../../../syntax/nodes.js';
import { outlineOf } from '../../../syntax/outline.js';
import type { Draft } from '../../kit/draft.js';
import { referencesTo } from '../../kit/names.js';
import { statementsAround } from '../../kit/statements.js';
import { startsLine } from '../../kit/style.js';
import { dottedName, importOf, isAccess, memberName, outermost, rootOf } from '../../references/mentions.js';
import { dependentsOf, isTestFile, sourceOf } from '../../references/modules.js';
import type { Fn } from './callbacks.js';
import { makeAsync } from './signatures.js';

/** An assertion that a function throws, or does not. */
export interface ThrowAssertion {
  /** The whole of it, which must now be awaited. */
  call: TS.CallExpression;
  /** The `expect(…)` that is given the function; undefined for `assert.throws`. */
  subject: TS.CallExpression | undefined;
  /** It expects that nothing is thrown. */
  isNegated: boolean;
}

/** As after `expect(f).toThrow(/a/)`, where `expect(f).not.toThrow(/b/)` only says which error it is not. */
function isKnownToThrow(subject: TS.CallExpression): boolean {
  const statement = ts.findAncestor(subject, ts.isStatement)!;
  const expected = `${subject.getText()}.toThrow`.replace(/\s/g, '');
  return (statementsAround(statement) ?? []).some((it) => it.getText().replace(/\s/g, '').startsWith(expected));
}

export function throwAssertionOn(fn: TS.Node): ThrowAssertion | undefined {
  const taker = ts.isExpression(fn) ? consumerOf(fn) : undefined;
  if (!taker || !ts.isCallExpression(taker) || taker.arguments[0] !== outermost(fn)) return undefined;
  const name = dottedName(taker.expression);
  const imported = ts.isIdentifier(taker.expression) ? importOf(taker.expression) : undefined;
  const path = imported ? `${imported.specifier.replace(/^node:|\/strict$/g, '')}.${imported.name}` : name;
  if (/^\w*assert\.(?:throws|doesNotThrow)$/i.test(path))
    return { call: taker, subject: undefined, isNegated: path.endsWith('Throw') };
  const isNegated = isAccess(taker.parent) && memberName(taker.parent) === 'not';
  const matcher = isNegated ? taker.parent.parent : taker.parent;
  const isThrow = name === 'expect' && isAccess(matcher) && /^toThrow/.test(memberName(matcher) ?? '');
  return isThrow && ts.isCallExpression(matcher.parent)
    ? { call: matcher.parent, subject: taker, isNegated: isNegated && !isKnownToThrow(taker) }
    : undefined;
}

/** With `isBare`, the function only makes a call that now gives a promise, which then stands in its place. */
export function writeAssertion(
  draft: Draft,
  fn: TS.Node,
  assertion: ThrowAssertion,
  { isBare }: { isBare: boolean },
): void {
  const { call, subject, isNegated } = assertion;
  const isInPlace = isFunctionNode(fn);
  if (isInPlace && isBare) {
    const end = startsLine(fn.body!) ? fn.body!.pos : fn.body!.getStart();
    draft.replaceRange(fn, { start: fn.getStart(), end }, '');
  } else if (isInPlace) makeAsync(draft, fn);
  if (subject) {
    if (!isBare && isNegated) draft.wrap(fn, isInPlace ? '(' : '', isInPlace ? ')()' : '()');
    return draft.wrap(subject, '', isNegated ? '.resolves' : '.rejects');
  }
  const [callee, name] = [call.expression, isNegated ? 'doesNotReject' : 'rejects'];
  if (ts.isIdentifier(callee)) draft.replace(callee, draft.import(call, importOf(callee)!.specifier, name));
  else draft.replace((callee as TS.PropertyAccessExpression).name, name);
}

/** The mock that a test makes of a value, as by `vi.mocked(load)`; or the value, where the test only asks about it. */
export function mockAt(value: TS.Node): TS.Node | undefined {
  const user = value.parent;
  if (isAccess(user)) return /^mock/.test(memberName(user) ?? '') ? value : undefined;
  if (!ts.isCallExpression(user) || user.arguments[0] !== value) return undefined;
  const isAsked = dottedName(user.expression) === 'expect' && !throwAssertionOn(value);
  return isAsked ? value : /\.mocked$/.test(dottedName(user.expression)) ? user : undefined;
}

/** Each `spyOn(owner, 'name')` in the tests that load a member's file. */
export function spiesOn(project: Project, member: TS.Node, name: string): TS.Node[] {
  return [...dependentsOf(project, member.getSourceFile().fileName)]
    .filter((file) => isTestFile(project, file) && project.text(file)?.includes(name))
    .flatMap((file) => outlineOf(sourceOf(project, file)).calls.get('spyOn') ?? [])
    .filter((call) => literalName(call.arguments?.[1]) === name);
}

const SETS_RESULT = /^mock(?:ReturnValue|Implementation)(?:Once)?$/;

/** The calls that tell a mock what to give: chained to it, or made on a variable that holds it. */
export function settingsOf(mock: TS.Node): TS.CallExpression[] {
  const settings: TS.CallExpression[] = [];
  const mocks = new Set([mock]);
  for (const node of mocks) {
    const user = consumerOf(node);
    const call = isAccess(user) && /^mock[A-Z]/.test(memberName(user) ?? '') ? user.parent : undefined;
    if (call && ts.isCallExpression(call)) {
      if (SETS_RESULT.test(memberName(user as TS.PropertyAccessExpression)!)) settings.push(call);
      mocks.add(call);
    }
    const isAssigned = isOperation(user, ts.SyntaxKind.EqualsToken) && user.right === outermost(node);
    const holder = ts.isVariableDeclaration(user) ? user.name : isAssigned ? rootOf(user.left) : undefined;
    if (holder && ts.isIdentifier(holder)) for (const use of referencesTo(holder)) mocks.add(use);
  }
  return settings;
}

/** Makes a test double, or what a mock is told to give, a promise too. */
export function writeDouble(draft: Draft, double: Fn | TS.CallExpression): void {
  const [first] = ts.isCallExpression(double) ? double.arguments : [double as TS.Expression];
  const name = ts.isCallExpression(double) ? (double.expression as TS.PropertyAccessExpression).name : undefined;
  const fn = first && unwrap(first);
  if (name?.text.includes('Return')) draft.replace(name, name.text.replace('Return', 'Resolved'));
  else if (fn && isFunctionNode(fn) && !isAsync(fn)) makeAsync(draft, fn);
}
