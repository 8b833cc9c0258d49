import type { Value } from '../../flow/types.js';
import { atomsOf } from '../../flow/values.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { hasModifier } from '../../syntax/nodes.js';
import { Blocked } from '../kit/plan.js';
import { activationsIn } from './concurrent.js';
import { takerOf } from './consumers.js';
import { isFromLibrary, Mentions } from './mentions.js';

/** These call no method of what they are given. */
const BUILT_IN = /^(?:JSON|console|Promise|Object|util)\b/;

/** The classes whose instances a library is given, alone or among its options. */
const lentIn = perObject((model: Model) => {
  const classes = new Set<TS.Node>();
  const add = (value: Value, depth: number): void => {
    for (const { shape, node, inherits, properties } of atomsOf(value, 'object')) {
      if (shape === 'class') classes.add(node);
      if (inherits.length > 0) add(inherits, depth);
      else if (shape === 'plain' && depth > 0) for (const cell of properties.values()) add(cell.value, depth - 1);
    }
  };
  for (const { events } of activationsIn(model)) {
    for (const it of events) if (it.kind === 'library' && !BUILT_IN.test(it.callee.path)) add(it.args.flat(), 1);
  }
  return classes;
});

/**
 * Throws `Blocked` where code outside the project may call a member and not wait for it. `isRead`: the project's own
 * code asks for the member somewhere.
 */
export function checkOutsiders(model: Model, member: TS.Node, fn: TS.Node, isRead: boolean): void {
  const owner = member.parent;
  const calls = model.callsTo(fn);
  const isPrivate = hasModifier(member, ts.SyntaxKind.PrivateKeyword) || member.getText().startsWith('#');
  if (
    ts.isClassLike(owner) &&
    !isPrivate &&
    owner.name &&
    new Mentions(model.project).addVariable(owner.name).isPublic
  ) {
    throw new Blocked(`the package exports the class at ${describePlace(owner)}`);
  }
  if (isPrivate || calls.some(({ via }) => via === 'handler')) return;
  const isUnused = !isRead && calls.length === 0;
  if (ts.isClassLike(owner) ? isLent(model, owner, member, isUnused) : isGiven(model, member, isUnused)) {
    throw new Blocked(`a library may call the method at ${describePlace(member)}`);
  }
}

/** A hook such as `transport.onclose = …` has no caller in the project. */
function isGiven(model: Model, member: TS.Node, isUnused: boolean): boolean {
  if (ts.isBinaryExpression(member)) return isUnused;
  if (!ts.isObjectLiteralExpression(member.parent)) return false;
  const taker = takerOf(member.parent);
  return (
    isUnused ||
    (ts.isCallOrNewExpression(taker) &&
      isFromLibrary(model.project, taker.expression) &&
      !/^Object\./.test(taker.getText()))
  );
}

function isLent(model: Model, owner: TS.ClassLikeDeclaration, member: TS.Node, isUnused: boolean): boolean {
  if (ts.canHaveDecorators(member) && ts.getDecorators(member)?.length) return true;
  const bases = (owner.heritageClauses ?? []).filter(({ types }) =>
    types.some((it) => isFromLibrary(model.project, it.expression)),
  );
  const isBound = isUnused || hasModifier(member, ts.SyntaxKind.OverrideKeyword);
  return (
    bases.some(({ token }) => isBound || token === ts.SyntaxKind.ImplementsKeyword) ||
    (isUnused && lentIn(model).has(owner))
  );
}
