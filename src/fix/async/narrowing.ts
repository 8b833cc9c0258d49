// TypeScript follows tests and assignments into and out of a function that is called where it stands, unless it is async.
import { describePlace } from '../../handlers/describe.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { consumerOf, contains, enclosingFunction, literalName, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { walk } from '../kit/names.js';
import { Blocked } from '../kit/plan.js';
import { settledStyleOf } from '../kit/shared-module.js';
import { actionsIn } from './body.js';
import type { Fn } from './callbacks.js';
import { isAccess, isFromLibrary, memberName, nameNodeOf, type Access } from './mentions.js';

const NARROWING_OPERATOR = /^(?:[=!]==?|=|(?:&&|\|\||\?\?)=?|in|instanceof)$/;
const GUARD_NAME = /(?:^|\.)(?:is[A-Z]|assert|invariant)/;

/** Whether the code around an expression tests or sets it. Any function of the project may be a type guard. */
function isNarrowed(project: Project, node: TS.Node): boolean {
  const user = consumerOf(node);
  if (ts.isBinaryExpression(user)) return NARROWING_OPERATOR.test(user.operatorToken.getText());
  if (ts.isConditionalExpression(user)) return contains(user.condition, node);
  if (ts.isCallExpression(user) && !contains(user.expression, node)) {
    if (GUARD_NAME.test(user.expression.getText())) return true;
    const isTest = ts.isExpressionStatement(user.parent) || isNarrowed(project, user);
    return isTest && !isFromLibrary(project, user.expression);
  }
  const tests = [ts.isIfStatement, ts.isWhileStatement, ts.isSwitchStatement, ts.isTypeOfExpression];
  return ts.isPrefixUnaryExpression(user) || tests.some((test) => test(user));
}

/** `a.b.c` for `a?.b!['c']`. */
function pathOf(expression: TS.Expression): string {
  const node = unwrap(expression);
  return isAccess(node)
    ? `${pathOf(node.expression)}.${memberName(node) ?? nameNodeOf(node).getText()}`
    : node.getText();
}

/** The members whose types a test of this one narrows: its owners too, as by `?.` or by a union's tag. */
function narrowedBy(access: Access): string[] {
  const owner = unwrap(access.expression);
  const owners = isAccess(owner) && pathOf(owner) !== 'process.env' ? narrowedBy(owner) : [];
  return memberName(access) === 'length' ? owners : [pathOf(access), ...owners];
}

/** The member that a node reads, by an access or in a pattern. */
function memberReadBy(node: TS.Node): string | undefined {
  if (isAccess(node)) return pathOf(node);
  const owner = ts.isBindingElement(node) ? node.parent.parent.initializer : undefined;
  const { propertyName, name } = node as TS.BindingElement;
  return owner && `${pathOf(owner)}.${literalName(propertyName ?? name)}`;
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

/** A test or an assignment in one part of the code that narrows a member or a variable which another part uses. */
function narrowingBetween(
  project: Project,
  testing: readonly TS.Node[],
  using: readonly TS.Node[],
  variableOf: (node: TS.Node) => TS.Node | undefined,
): TS.Node | undefined {
  const used = new Set(using.flatMap((node) => memberReadBy(node) ?? variableOf(node) ?? []));
  const subjectsOf = (node: TS.Node): (string | TS.Node)[] =>
    isAccess(node) ? narrowedBy(node) : [variableOf(node) ?? []].flat();
  return testing.find((node) => subjectsOf(node).some((it) => used.has(it)) && isNarrowed(project, node));
}

/** The caller's tests hold within the function, and those by which the function throws hold after it. */
function narrowingAround(project: Project, fn: Fn): TS.Node | undefined {
  const [before, within, after]: [TS.Node[], TS.Node[], TS.Node[]] = [[], [], []];
  walk(enclosingFunction(fn) ?? fn.getSourceFile(), (node) => {
    if (contains(fn, node)) within.push(node);
    else if (node.end <= fn.pos) before.push(node);
    else if (node.pos >= fn.end) after.push(node);
  });
  // A variable that is never assigned again keeps its narrowed type in any function.
  const inward = narrowingBetween(project, before, within, (node) => outerVariable(fn, node));
  if (inward || !within.some(ts.isThrowStatement)) return inward;
  return narrowingBetween(project, within, after, (node) => (ts.isIdentifier(node) ? declarationOf(node) : undefined));
}

/** Throws `Blocked` where the code may compile only as long as a function is not async. */
export function checkNarrowing(project: Project, fn: Fn): void {
  const call = consumerOf(fn);
  if (!ts.isCallExpression(call) || unwrap(call.expression) !== fn) return;
  const { typed, checked } = settledStyleOf(project, fn.getSourceFile());
  const cause = typed || checked ? (settlingIn(fn) ?? narrowingAround(project, fn)) : undefined;
  if (cause)
    throw new Blocked(
      `the type that ${describePlace(cause)} settles would be lost if the function at ${describePlace(fn)} were async`,
    );
}
