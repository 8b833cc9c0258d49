// Marks a result as an error.
import { ts, type TS } from '../../project/typescript.js';
import type { HiddenFailure } from '../../queries/failures.js';
import { declarationOf } from '../../syntax/declarations.js';
import { findDeep, literalOf, outwardFrom } from '../../syntax/expressions.js';
import { consumerOf, enclosingFunction, isAsync, isFunctionNode, literalName } from '../../syntax/nodes.js';
import { asNode } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { addArgument, addProperty, propertyIn } from '../kit/options.js';
import { Blocked } from '../kit/plan.js';
import type { Fix } from '../types.js';

const CAVEAT = 'Clients then treat the call as failed, which is wrong where this text is an answer in its own right.';

/** Adds a property to a result, whether that is written out or comes from a call. */
export function extendResult(
  draft: Draft,
  node: TS.Node,
  property: string,
  { givesPromise }: { givesPromise: boolean },
): void {
  if (ts.isObjectLiteralExpression(node)) return addProperty(draft, node, property);
  const value = ts.isAwaitExpression(node.parent) ? node.parent : node;
  if (!ts.isCallExpression(node) || (givesPromise && value === node))
    throw new Blocked('the result is not yet there to be added to');
  const { padding } = draft.styleAt(node);
  const [open, close] = ts.isArrowFunction(value.parent) ? '()' : ['', ''];
  const isLoose = value !== node;
  draft.wrap(
    value,
    `${open}{${padding}...${isLoose ? '(' : ''}`,
    `${isLoose ? ')' : ''}, ${property}${padding}}${close}`,
  );
}

function throwInstead(draft: Draft, failures: readonly [HiddenFailure, ...HiddenFailure[]]): Fix {
  const [{ node: place, handler }] = failures;
  const [node, errorClass] = [asNode(place), handler.declaration?.call.api.declares?.errorClass];
  const statement = node.parent;
  const isLast = failures.every((it) => it.handler.roots.some((root) => root.node === enclosingFunction(node)));
  const isCaughtAgain = [...outwardFrom(node)].some((it) => ts.isTryStatement(it.parent) && it === it.parent.tryBlock);
  if (!errorClass || !isLast || isCaughtAgain || !ts.isReturnStatement(statement))
    throw new Blocked('the code that gets this text would have to expect an exception');
  const name = draft.import(node, errorClass.module, errorClass.name);
  draft.replaceRange(statement, { start: statement.getStart(), end: statement.getStart() + 'return'.length }, 'throw');
  draft.wrap(node, `new ${name}(`, ')');
  return { safety: 'unsafe', title: `Throw a ${errorClass.name}`, caveat: CAVEAT, edits: draft.edits() };
}

/** Passes `true` where the helper takes its `isError` from a parameter that this call leaves out, or sets to false. */
function passFlag(draft: Draft, call: TS.Node, helper: TS.Node): boolean {
  if (!ts.isCallExpression(call) || !isFunctionNode(helper) || call.arguments.some(ts.isSpreadElement)) return false;
  const isFlag =
    (parameter: TS.ParameterDeclaration) =>
    (node: TS.Node): boolean => {
      if (!ts.isPropertyAssignment(node) && !ts.isShorthandPropertyAssignment(node)) return false;
      const value = ts.isPropertyAssignment(node) ? node.initializer : node.name;
      return literalName(node.name) === 'isError' && ts.isIdentifier(value) && declarationOf(value) === parameter;
    };
  const index = helper.parameters.findIndex((parameter) => findDeep(helper, isFlag(parameter)));
  const given = call.arguments[index];
  if (index === call.arguments.length) addArgument(draft, call, index, 'true');
  else if (given && literalOf(given)?.value === false) draft.replace(given, 'true');
  else return false;
  return true;
}

export function markAsError(draft: Draft, failures: readonly [HiddenFailure, ...HiddenFailure[]]): Fix {
  if (failures[0].form !== 'result') return throwInstead(draft, failures);
  const marks = new Map(failures.map(({ mark }) => [asNode(mark.node), mark]));
  for (const [node, { call }] of marks) {
    if (ts.isObjectLiteralExpression(node) && propertyIn(node, 'isError'))
      throw new Blocked('its `isError` comes from elsewhere');
    if (call && (call.via !== 'direct' || ts.isPropertyAccessExpression(consumerOf(node))))
      throw new Blocked('the result comes from a callback');
    if (call && passFlag(draft, node, asNode(call.callee.node))) continue;
    extendResult(draft, node, 'isError: true', {
      givesPromise: call !== undefined && isAsync(asNode(call.callee.node)),
    });
  }
  return { safety: 'unsafe', title: 'Add isError: true', caveat: CAVEAT, edits: draft.edits(), retypes: true };
}
