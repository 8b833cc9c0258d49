// Follows a value backwards through the code, to the expressions that make it.
import type { Call } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { expressionOf, nodeOf } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';
import { referencesTo } from '../kit/names.js';
import { propertyIn } from '../kit/options.js';

/** Stands in a list of keys for any item of an array. */
const ITEM = '[]';
const MAX_KEYS = 4;

const choiceOperators = (): TS.SyntaxKind[] => [
  ts.SyntaxKind.BarBarToken,
  ts.SyntaxKind.QuestionQuestionToken,
  ts.SyntaxKind.AmpersandAmpersandToken,
];

/** An expression, and the keys that lead from its value to the one that is sought. */
type Step = readonly [expression: TS.Expression | undefined, keys: readonly string[]];

function receiverOf(call: TS.Node): TS.Expression | undefined {
  const callee = ts.isCallExpression(call) ? unwrap(call.expression) : undefined;
  return callee && ts.isPropertyAccessExpression(callee) ? callee.expression : undefined;
}

function givenBy(call: Call, position: number, keys: readonly string[]): Step[] {
  const { via } = call;
  const node = nodeOf(call);
  if (via === 'inline' && position === 0) return [[receiverOf(node), [ITEM, ...keys]]];
  return via === 'direct' && ts.isCallOrNewExpression(node) ? [[node.arguments?.[position], keys]] : [];
}

function fromDeclaration(model: JsModel, declaration: TS.Node, keys: readonly string[]): Step[] {
  if (ts.isBindingElement(declaration)) {
    const { parent, propertyName = declaration.name, initializer } = declaration;
    const key = ts.isArrayBindingPattern(parent) ? ITEM : (literalName(propertyName) ?? ITEM);
    return [[initializer, keys], ...fromDeclaration(model, parent.parent, [key, ...keys])];
  }
  if (ts.isParameter(declaration)) {
    const position = declaration.parent.parameters.indexOf(declaration);
    const given = model.callsTo(declaration.parent).flatMap((call) => givenBy(call, position, keys));
    return [[declaration.initializer, keys], ...given];
  }
  if (!ts.isVariableDeclaration(declaration)) return [];
  const holder = declaration.parent.parent;
  return [ts.isForOfStatement(holder) ? [holder.expression, [ITEM, ...keys]] : [declaration.initializer, keys]];
}

function fromVariable(model: JsModel, variable: TS.Identifier, keys: readonly string[]): Step[] {
  const declaration = declarationOf(variable);
  const name = declaration && ts.getNameOfDeclaration(declaration);
  if (!name || !ts.isIdentifier(name)) return [];
  const assigned = referencesTo(name).flatMap((use): Step[] => {
    const { parent } = use;
    if (isOperation(parent, ts.SyntaxKind.EqualsToken) && parent.left === use) return [[parent.right, keys]];
    const isPush = ts.isPropertyAccessExpression(parent) && parent.name.text === 'push' && keys[0] === ITEM;
    return isPush && ts.isCallExpression(parent.parent) ? parent.parent.arguments.map((it) => [it, keys.slice(1)]) : [];
  });
  return [...fromDeclaration(model, declaration, keys), ...assigned];
}

function fromCalls(calls: readonly Call[], keys: readonly string[]): Step[] {
  return calls.flatMap(({ via, callee }) => {
    // What a built-in's callback returns is an item of the list that comes of it.
    const inner = via === 'inline' && keys[0] === ITEM ? keys.slice(1) : keys;
    return callee.exits.flatMap((exit) => expressionOf(exit) ?? []).map((node): Step => [node, inner]);
  });
}

/** Where an expression takes its value from; undefined where it makes the value itself. */
function stepsFrom(model: JsModel, node: TS.Expression, keys: readonly string[]): Step[] | undefined {
  const [key = '', ...inner] = keys;
  if (ts.isIdentifier(node)) return fromVariable(model, node, keys);
  if (ts.isAwaitExpression(node)) return [[node.expression, keys]];
  if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].map((it) => [it, keys]);
  if (ts.isBinaryExpression(node) && choiceOperators().includes(node.operatorToken.kind))
    return [node.left, node.right].map((it) => [it, keys]);
  if (ts.isPropertyAccessExpression(node)) return [[node.expression, [node.name.text, ...keys]]];
  if (ts.isElementAccessExpression(node)) return [[node.expression, [ITEM, ...keys]]];
  if (ts.isArrayLiteralExpression(node))
    return node.elements.map((it) => (ts.isSpreadElement(it) ? [it.expression, keys] : [it, inner]));
  if (ts.isObjectLiteralExpression(node)) {
    const property = propertyIn(node, key);
    if (!property) return node.properties.filter(ts.isSpreadAssignment).map(({ expression }) => [expression, keys]);
    if (ts.isShorthandPropertyAssignment(property)) return [[property.name, inner]];
    return ts.isPropertyAssignment(property) ? [[property.initializer, inner]] : [];
  }
  const calls = model.eventsAt(node).filter((event) => event.kind === 'call');
  return calls.length > 0 ? fromCalls(calls, keys) : undefined;
}

/** The expressions whose value this one may have, as far as variables, calls, records and lists can be followed. */
export function sourcesOf(model: JsModel, expression: TS.Expression): Set<TS.Expression> {
  const sources = new Set<TS.Expression>();
  const seen = new Map<TS.Node, Set<string>>();
  const steps: Step[] = [[expression, []]];
  for (const [written, keys] of steps) {
    if (!written || keys.length > MAX_KEYS) continue;
    const node = unwrap(written);
    const followed = memo(seen, node, () => new Set());
    if (followed.has(keys.join())) continue;
    followed.add(keys.join());
    const next = stepsFrom(model, node, keys);
    if (next) steps.push(...next);
    else if (keys.length === 0) sources.add(node);
  }
  return sources;
}
