import { ts, type TS } from '../project/typescript.js';
import { byKind, FUNCTION_KINDS } from './by-kind.js';

const wrappingOf = byKind({
  wrapper: [
    'ParenthesizedExpression',
    'AsExpression',
    'NonNullExpression',
    'SatisfiesExpression',
    'TypeAssertionExpression',
    'ExpressionWithTypeArguments',
  ],
  operation: ['BinaryExpression'],
});

type Wrapper = TS.Expression & { expression: TS.Expression };

/** Parentheses and TypeScript's casts, which change no value. */
export const isWrapper = (node: TS.Node): node is Wrapper => wrappingOf(node) === 'wrapper';

/** The expression inside parentheses, casts and the `(0, f)` that compilers emit. */
export function unwrap(node: TS.Expression): TS.Expression {
  const wrapping = wrappingOf(node);
  if (wrapping === undefined) return node;
  if (wrapping === 'wrapper') return unwrap((node as Wrapper).expression);
  return isOperation(node, ts.SyntaxKind.CommaToken) && ts.isNumericLiteral(node.left) ? unwrap(node.right) : node;
}

/** The node that uses this one's value, past parentheses and casts. */
export function consumerOf(node: TS.Node): TS.Node {
  let parent = node.parent;
  while (isWrapper(parent)) parent = parent.parent;
  return parent;
}

export function isOperation<Kind extends TS.BinaryOperator>(
  node: TS.Node,
  operator: Kind,
): node is TS.BinaryExpression & { operatorToken: { kind: Kind } } {
  return ts.isBinaryExpression(node) && node.operatorToken.kind === operator;
}

export const isAssignmentOperator = (kind: TS.SyntaxKind): boolean =>
  kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment;

/** Whether the expression is assigned to, by itself or within a pattern. */
export function isWritten(node: TS.Node): boolean {
  const { parent } = node;
  if (ts.isBinaryExpression(parent)) return parent.left === node && isAssignmentOperator(parent.operatorToken.kind);
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent)) {
    return parent.operator === ts.SyntaxKind.PlusPlusToken || parent.operator === ts.SyntaxKind.MinusMinusToken;
  }
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === node;
  if (ts.isPropertyAssignment(parent) && parent.initializer !== node) return false;
  const isPart =
    isWrapper(parent) ||
    ts.isArrayLiteralExpression(parent) ||
    ts.isSpreadElement(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isObjectLiteralElement(parent);
  return ts.isDeleteExpression(parent) || (isPart && isWritten(parent));
}

const functionKindOf = byKind({ function: FUNCTION_KINDS });

export const isFunctionNode = (node: TS.Node): node is TS.FunctionLikeDeclaration => functionKindOf(node) !== undefined;

export function enclosingFunction(node: TS.Node): TS.FunctionLikeDeclaration | undefined {
  return ts.findAncestor(node.parent, isFunctionNode);
}

export function hasModifier(node: TS.Node, kind: TS.SyntaxKind): boolean {
  return ts.canHaveModifiers(node) && node.modifiers?.some((modifier) => modifier.kind === kind) === true;
}

export const isAsync = (node: TS.Node): boolean => hasModifier(node, ts.SyntaxKind.AsyncKeyword);

const namingOf = byKind({
  literal: ['Identifier', 'PrivateIdentifier', 'StringLiteral', 'NoSubstitutionTemplateLiteral', 'NumericLiteral'],
});

/** The text of a name that is written out; undefined for a computed one or a pattern. */
export function literalName(name: TS.Node | undefined): string | undefined {
  return name && namingOf(name) && (name as TS.Identifier).text;
}

/** The first node at or under `root` that passes the test, leaving out nested functions. */
export function findInBody(root: TS.Node, test: (node: TS.Node) => boolean): TS.Node | undefined {
  const visit = (node: TS.Node): TS.Node | undefined => {
    if (test(node)) return node;
    return node !== root && isFunctionNode(node) ? undefined : ts.forEachChild(node, visit);
  };
  return visit(root);
}

/** What a reader would call this function: `load`, `Store.load`; undefined for an anonymous callback. */
export function functionName(node: TS.Node): string | undefined {
  if (ts.isConstructorDeclaration(node)) return functionName(node.parent);
  if (ts.isSourceFile(node)) return undefined;
  const holder = (node as TS.NamedDeclaration).name ? node : consumerOf(node);
  const name = isOperation(holder, ts.SyntaxKind.EqualsToken)
    ? literalName(ts.isPropertyAccessExpression(holder.left) ? holder.left.name : holder.left)
    : literalName((holder as TS.NamedDeclaration).name);
  if (name === undefined || ts.isPropertyAccessExpression(holder)) return undefined;
  const owner = ts.isClassLike(holder.parent) ? holder.parent.name?.text : undefined;
  return owner ? `${owner}.${name}` : name;
}

/** Whether this generator is the body of an async function that a compiler has rewritten. */
export function isCompiledAwait(node: TS.Node): boolean {
  const { parent } = node;
  if (!ts.isCallExpression(parent)) return false;
  const callee = unwrap(parent.expression);
  return /^__(?:awaiter|async)$/.test(literalName(ts.isPropertyAccessExpression(callee) ? callee.name : callee) ?? '');
}
