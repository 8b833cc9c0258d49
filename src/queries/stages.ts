import type { Model } from '../analysis/model.js';
import type { LibraryCall } from '../analysis/types.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction, isFunctionNode, isOperation, literalName, unwrap } from '../syntax/nodes.js';
import { alwaysEnds, guardsOf, isJump } from './branches.js';
import {
  callsMethod,
  findAllInBody,
  initializerOf,
  isNegation,
  lastNameOf,
  literalOf,
  testsEquality,
} from './syntax.js';

const MAX_STEPS = 8;

/** Whether the conditions around a call have found one of these stages, such as `$out`, in a pipeline. */
export function isUnderStage(model: Model, { node: place }: LibraryCall, stages: readonly string[]): boolean {
  const isStage = (node: TS.Node): boolean => !ts.isIdentifier(node) && stages.includes(lastNameOf(node));

  const isGuarded = (node: TS.Node, depth: number): boolean =>
    guardsOf(node).some(([test, outcome]) =>
      typeof outcome === 'boolean' ? shows(test, outcome, depth) : isStage(outcome),
    );

  /** Whether a function comes out this way only for such a stage. A list with items counts as true. */
  const tells = (fn: TS.Node, outcome: boolean, depth: number): boolean => {
    if (!isFunctionNode(fn) || !fn.body) return false;
    if (!outcome && ts.isBlock(fn.body) && !alwaysEnds(fn.body, isJump)) return false;
    const returned = ts.isBlock(fn.body)
      ? findAllInBody(fn, ts.isReturnStatement).flatMap(({ expression }) => expression ?? [])
      : [fn.body];
    const telling = returned.filter((one) => Boolean((literalOf(one) ?? { value: outcome }).value) === outcome);
    return telling.length > 0 && telling.every((one) => shows(one, outcome, depth) || isGuarded(one, depth));
  };

  /** Whether a list that starts empty is added to only for such a stage. */
  const collects = (list: TS.Node, depth: number): boolean => {
    const pushes = findAllInBody(
      enclosingFunction(list) ?? list.getSourceFile(),
      (node) => callsMethod(node, 'push') && literalName(node.expression.expression) === literalName(list),
    );
    return pushes.length > 0 && pushes.every((push) => isGuarded(push, depth));
  };

  function shows(condition: TS.Expression, outcome: boolean, steps: number): boolean {
    const [node, depth] = [unwrap(condition), steps + 1];
    if (depth > MAX_STEPS) return false;
    if (isNegation(node)) return shows(node.operand, !outcome, steps);
    if (ts.isBinaryExpression(node)) {
      const { left, right } = node;
      const operator = node.operatorToken.getText();
      if (operator === '&&' || operator === '||')
        return [left, right][(operator === '&&') === outcome ? 'some' : 'every']((side) => shows(side, outcome, steps));
      if (isOperation(node, ts.SyntaxKind.InKeyword)) return outcome && isStage(left);
      const equality = operator === '>' ? false : testsEquality(node);
      if (equality === undefined) return false;
      if (ts.isStringLiteralLike(right) && isStage(right)) return equality === outcome;
      // `!== undefined` and `.length > 0` ask only whether it is there.
      const other = literalOf(right);
      return other !== undefined && !other.value && shows(left, equality !== outcome, steps);
    }
    const initializer = initializerOf(node);
    if (initializer && ts.isArrayLiteralExpression(initializer))
      return outcome && initializer.elements.length === 0 && collects(node, depth);
    if (initializer) return shows(initializer, outcome, depth);
    if (ts.isPropertyAccessExpression(node))
      return outcome && (node.name.text === 'length' ? shows(node.expression, true, depth) : isStage(node));
    if (!ts.isCallExpression(node)) return false;
    if (callsMethod(node, 'includes', 'has', 'hasOwn', 'hasOwnProperty'))
      return outcome && node.arguments.some(isStage);
    const searches = callsMethod(node, 'some', 'find', 'findLast', 'filter');
    const called = model
      .eventsAt(node)
      .flatMap((event) => (event.kind === 'call' && (searches || event.via === 'direct') ? event.callee.node : []));
    return (outcome || !searches) && called.length > 0 && [...new Set(called)].every((fn) => tells(fn, outcome, depth));
  }

  return stages.length > 0 && isGuarded(place, 0);
}
