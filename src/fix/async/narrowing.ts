// TypeScript follows tests and assignments into and out of a function that is called where it stands, unless it is async.
import { describePlace } from '../../handlers/describe.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { consumerOf, contains, enclosingFunction, findInBody, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { walk } from '../kit/names.js';
import { Blocked } from '../kit/plan.js';
import { settledStyleOf } from '../kit/shared-module.js';
import { actionsIn } from './body.js';
import type { Fn } from './callbacks.js';
import { isAccess } from './mentions.js';

const NARROWING_OPERATOR = /^(?:[=!]==?|=|(?:&&|\|\||\?\?)=?|in|instanceof)$/;

/** Whether the code around an expression tests or sets it. */
function isNarrowed(node: TS.Node): boolean {
  const user = consumerOf(node);
  if (ts.isBinaryExpression(user)) return NARROWING_OPERATOR.test(user.operatorToken.getText());
  if (ts.isCallExpression(user)) return /(?:^|\.)(?:is[A-Z]|assert|invariant)/.test(user.expression.getText());
  if (ts.isConditionalExpression(user)) return contains(user.condition, node);
  const tests = [ts.isIfStatement, ts.isWhileStatement, ts.isSwitchStatement, ts.isTypeOfExpression];
  return ts.isPrefixUnaryExpression(user) || tests.some((test) => test(user));
}

/** The variable of that name, where it is declared outside the function and may be assigned again. */
function outerVariable(fn: Fn, node: TS.Node): TS.Declaration | undefined {
  const declaration = ts.isIdentifier(node) ? declarationOf(node) : undefined;
  const mayChange = declaration && outlineOf(fn.getSourceFile()).reassigned.has(declaration);
  return mayChange && !contains(fn, declaration) ? declaration : undefined;
}

/** An assignment that gives a variable of the caller its first value, or another type than it has before. */
function settlingIn(fn: Fn): TS.Node | undefined {
  return actionsIn(fn).assignments.find(({ target }) => {
    const variable = outerVariable(fn, unwrap(target));
    if (!variable || !ts.isVariableDeclaration(variable)) return false;
    const { initializer, type } = variable;
    const isOpen = !initializer || /^(?:null|undefined|true|false)$/.test(initializer.getText());
    return enclosingFunction(variable) === enclosingFunction(fn) && (isOpen || (!!type && ts.isUnionTypeNode(type)));
  })?.node;
}

/** A test or an assignment of the caller that narrows a member or a variable which the function uses. */
function narrowingFor(fn: Fn): TS.Node | undefined {
  const keyOf = (node: TS.Node): string | TS.Node | undefined =>
    isAccess(node) ? node.getText().replace(/[?!\s]/g, '') : outerVariable(fn, node);
  const used = new Set<string | TS.Node | undefined>();
  walk(fn, (node) => used.add(keyOf(node)));
  used.delete(undefined);
  const caller = enclosingFunction(fn)?.body ?? fn.getSourceFile();
  return findInBody(caller, (node) => node.end <= fn.pos && used.has(keyOf(node)) && isNarrowed(node));
}

/** Throws `Blocked` where the code may compile only as long as a function is not async. */
export function checkNarrowing(project: Project, fn: Fn): void {
  const call = consumerOf(fn);
  if (!ts.isCallExpression(call) || unwrap(call.expression) !== fn) return;
  const { typed, checked } = settledStyleOf(project, fn.getSourceFile());
  const cause = typed || checked ? (settlingIn(fn) ?? narrowingFor(fn)) : undefined;
  if (cause)
    throw new Blocked(
      `the type that ${describePlace(cause)} settles would be lost if the function at ${describePlace(fn)} were async`,
    );
}
