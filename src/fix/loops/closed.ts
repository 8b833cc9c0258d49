import { describePlace } from '../../analysis/describe.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isVariableName } from '../../syntax/mentions.js';
import { consumerOf, isAsync, isFunctionNode, isOperation, isWritten, unwrap } from '../../syntax/nodes.js';
import { Blocked } from '../kit/plan.js';

/** Globals that mean the same in a worker, and make only values that can be sent back. */
const PORTABLE_GLOBAL =
  /^(?:Math|Number|String|Boolean|BigInt|Array|Object|JSON|Map|Set|Date|RegExp|(?:Range|Type|Syntax)?Error|(?:Big)?(?:Uint|Int|Float)\d+(?:Clamped)?Array|parseInt|parseFloat|isNaN|isFinite|Infinity|NaN|undefined)$/;
const SHAPES_OBJECTS = /^Object\.(?:create|freeze|seal|definePropert|[gs]etPrototypeOf)/;
const TAKES_CALLBACK =
  /^(?:from|map|flatMap|filter|forEach|reduce(?:Right)?|some|every|find(?:Last)?(?:Index)?|sort|toSorted|replace(?:All)?)$/;
const ITERATES = /^(?:keys|values|entries|matchAll)$/;
const MUTATES = /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|add|delete|clear|set(?:[A-Z]\w*)?)$/;
const COPIES = /^(?:from|slice|concat|map|flatMap|filter|split|keys|values|entries|toSorted|toReversed)$/;

/** What some code needs from outside itself. */
export interface OuterDependencies {
  /** Each mention of an outer variable. */
  variables: TS.Identifier[];
  /** The top-level functions that it calls, at any depth. They need nothing else. */
  functions: TS.FunctionDeclaration[];
  /** The objects that it, or one of those functions, changes. */
  mutated: TS.Expression[];
}

export const isInside = (nodes: readonly TS.Node[], node: TS.Node): boolean =>
  nodes.some((outer) => outer.pos <= node.pos && node.end <= outer.end);

const isAccess = (node: TS.Node): node is TS.AccessExpression =>
  ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node);

const methodOf = (node: TS.Node): string =>
  ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) ? node.expression.name.text : '';

function mutatedBy(node: TS.Node): TS.Expression | undefined {
  if (isAccess(node)) return isWritten(node) ? node.expression : undefined;
  if (!ts.isCallExpression(node) || !isAccess(node.expression)) return undefined;
  if (node.expression.getText() === 'Object.assign') return node.arguments[0];
  return MUTATES.test(methodOf(node)) ? node.expression.expression : undefined;
}

/** The variable that a chain of members and method calls starts from. */
export function rootOf(expression: TS.Expression): TS.Identifier | undefined {
  const inner = unwrap(expression);
  if (isAccess(inner) || ts.isCallExpression(inner)) return rootOf(inner.expression);
  return ts.isIdentifier(inner) ? inner : undefined;
}

/** Whether the expression gives an object that nothing else refers to yet. */
export function isFresh(expression: TS.Expression): boolean {
  const inner = unwrap(expression);
  if (ts.isArrayLiteralExpression(inner) || ts.isObjectLiteralExpression(inner) || ts.isNewExpression(inner))
    return true;
  if (!ts.isCallExpression(inner)) return false;
  if (!isAccess(inner.expression)) return inner.expression.getText() === 'Array';
  const method = methodOf(inner);
  return COPIES.test(method) || (/^(?:fill|sort|reverse)$/.test(method) && isFresh(inner.expression.expression));
}

/** A worker hands on only errors as they were thrown. */
function isError(thrown: TS.Expression): boolean {
  const value = unwrap(thrown);
  if (ts.isCallOrNewExpression(value)) return /^(?:Range|Type|Syntax)?Error$/.test(value.expression.getText());
  const declaration = ts.isIdentifier(value) ? declarationOf(value) : undefined;
  if (!declaration || !ts.isVariableDeclaration(declaration)) return false;
  const { parent, initializer } = declaration;
  return ts.isCatchClause(parent) || (!!initializer && ts.isCallOrNewExpression(initializer) && isError(initializer));
}

/** Whether a built-in function is taken as a value, which could not be sent back. */
function isKeptBuiltIn(global: TS.Identifier): boolean {
  const value = isAccess(global.parent) && global.parent.expression === global ? global.parent : global;
  const user = consumerOf(value);
  if (/(?:^|\.)(?:[A-Z][A-Z\d_]*|Infinity|NaN|undefined)$/.test(value.getText())) return false;
  if (ts.isCallOrNewExpression(user)) return unwrap(user.expression) !== value && !TAKES_CALLBACK.test(methodOf(user));
  return !isAccess(user) && !isOperation(user, ts.SyntaxKind.InstanceOfKeyword);
}

/** Syntax that depends on its place, or that compilers turn into calls of their own helpers, which a worker lacks. */
function isUnportable(node: TS.Node): boolean {
  const { SyntaxKind } = ts;
  if (isFunctionNode(node)) {
    const isAnonymous =
      ts.isArrowFunction(node) || (ts.isFunctionExpression(node) && !node.name && !node.asteriskToken);
    return !isAnonymous || isAsync(node) || !TAKES_CALLBACK.test(methodOf(consumerOf(node)));
  }
  if (ts.isBindingElement(node)) return node.dotDotDotToken !== undefined && ts.isObjectBindingPattern(node.parent);
  if (ts.isPropertyAccessExpression(node)) return SHAPES_OBJECTS.test(node.getText());
  if (ITERATES.test(methodOf(node)) && !node.getText().startsWith('Object.')) {
    // An iterator cannot be sent back.
    const consumer = consumerOf(node);
    return !ts.isSpreadElement(consumer) && !ts.isForOfStatement(consumer) && methodOf(consumer) !== 'from';
  }
  if (ts.isThrowStatement(node)) return !isError(node.expression);
  if (ts.isVariableDeclarationList(node)) return (node.flags & ts.NodeFlags.Using) !== 0;
  return [
    SyntaxKind.ThisKeyword,
    SyntaxKind.SuperKeyword,
    SyntaxKind.ImportKeyword,
    SyntaxKind.MetaProperty,
    SyntaxKind.AwaitExpression,
    SyntaxKind.AwaitKeyword,
    SyntaxKind.YieldExpression,
    SyntaxKind.ClassDeclaration,
    SyntaxKind.ClassExpression,
    SyntaxKind.EnumDeclaration,
    SyntaxKind.SpreadAssignment,
    SyntaxKind.TaggedTemplateExpression,
  ].includes(node.kind);
}

const isCallee = (node: TS.Node): boolean => ts.isCallExpression(node.parent) && node.parent.expression === node;

function collect(nodes: readonly TS.Node[], needs: OuterDependencies): TS.Identifier[] {
  const variables: TS.Identifier[] = [];
  const visit = (node: TS.Node): void => {
    if (ts.isTypeNode(node) || ts.isTypeParameterDeclaration(node) || ts.isInterfaceDeclaration(node)) return;
    if (ts.isTypeAliasDeclaration(node)) return;
    const isTask = nodes.length === 1 && nodes[0] === node && isFunctionNode(node);
    if (isTask ? isAsync(node) || node.asteriskToken : isUnportable(node)) {
      throw new Blocked(`the code at ${describePlace(node)} cannot be sent to a worker`);
    }
    const mutated = mutatedBy(node);
    if (mutated) needs.mutated.push(mutated);
    if (!ts.isIdentifier(node) || !isVariableName(node)) return ts.forEachChild(node, visit);

    const declaration = declarationOf(node);
    if (declaration ? isInside(nodes, declaration) : PORTABLE_GLOBAL.test(node.text) && !isKeptBuiltIn(node)) return;
    const isHelper = declaration && ts.isFunctionDeclaration(declaration) && ts.isSourceFile(declaration.parent);
    if (isHelper && !needs.functions.includes(declaration)) {
      needs.functions.push(declaration);
      const [outer] = collect([declaration], needs);
      if (outer) throw new Blocked(`it uses ${outer.text} at ${describePlace(outer)}`);
    }
    if (isHelper && (isCallee(node) || TAKES_CALLBACK.test(methodOf(node.parent)))) return;
    if (!declaration || isHelper || isCallee(node)) throw new Blocked(`it uses ${node.text} at ${describePlace(node)}`);
    variables.push(node);
  };
  nodes.forEach(visit);
  return variables;
}

/** What a function, or a run of statements, needs. Throws where it could not run in a worker at all. */
export function outerDependenciesOf(nodes: readonly TS.Node[]): OuterDependencies {
  const needs: OuterDependencies = { variables: [], functions: [], mutated: [] };
  needs.variables = collect(nodes, needs);
  return needs;
}
