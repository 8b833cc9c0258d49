// The forms of loops, and what ends them.

import type { LoopShape } from '../../analysis/language.js';
import { contains } from '../../analysis/places.js';
import type { Call, Loop, Place } from '../../analysis/types.js';
import { perObject } from '../../util/memo.js';
import { threaded } from '../machine.js';
import { bindingsOf, namesUsedIn } from '../syntax/names.js';
import {
  is,
  isCallable,
  isComprehension,
  lastNameOf,
  ownNodesOf,
  parametersOf,
  type Expression,
  type Node,
  type Of,
} from '../syntax/nodes.js';
import { startsTask } from './waits.js';

export const isRange = (node: Place): boolean => is(node, 'Call') && is(node.func, 'Name') && node.func.id === 'range';

const subjectOf = (loop: Place): Expression | undefined =>
  is(loop, 'For', 'AsyncFor')
    ? loop.iter
    : isComprehension(loop)
      ? loop.generators[0]!.iter
      : is(loop, 'Call')
        ? (loop.args.at(-1) ?? loop.func)
        : undefined;

export function shapeOf(loop: Place): LoopShape {
  const subject = subjectOf(loop);
  const form =
    !subject || isRange(subject)
      ? 'test'
      : is(loop, 'AsyncFor')
        ? 'stream'
        : isComprehension(loop) || is(loop, 'Call')
          ? 'method'
          : 'items';
  const nodes = ownNodesOf(loop);
  const startsAll = nodes.some((it) => (is(it, 'Call') && lastNameOf(it.func) === 'start_soon') || startsTask(it));
  const waitsInTurn = is(loop, 'While') || nodes.some((it) => is(it, 'Await') && !(subject && contains(subject, it)));
  return { form, subject, waits: waitsInTurn ? 'each' : startsAll ? 'none' : undefined };
}

const isOrdering = (node: Place): node is Of<'Compare'> =>
  is(node, 'Compare') && node.ops.some(({ nodeType }) => /^[LG]t/.test(nodeType));

const mayLeave = (loop: Place): boolean => ownNodesOf(loop).some((it) => is(it, 'Break', 'Return', 'Raise'));

const isStepped = (loop: Place, operand: Place): boolean =>
  ownNodesOf(loop).some(
    (it) => is(it, 'AugAssign') && it.target.getText() === operand.getText() && /^(?:Add|Sub)$/.test(it.op.nodeType),
  );

export function isCounted(loop: Place): boolean {
  if (mayLeave(loop)) return false;
  if (!is(loop, 'While')) return isRange(subjectOf(loop) ?? loop);
  return (
    isOrdering(loop.test) && [loop.test.left, ...loop.test.comparators].some((operand) => isStepped(loop, operand))
  );
}

export function spinOf({ node, summary }: Loop): 'clock' | 'flag' | undefined {
  if (!is(node, 'While') || threaded.has(summary) || mayLeave(node)) return undefined;
  const events = summary.events.filter((it) => it.kind !== 'loop' && contains(node, it.node));
  // A loop that does work in each turn is no wait, and one that sleeps is another rule's.
  if (events.some((it) => it.kind !== 'library' || !it.api.clock)) return undefined;
  if (events.some((it) => contains(node.test, it.node))) return 'clock';
  return node.body.every((it) => is(it, 'Pass', 'Continue')) &&
    !ownNodesOf(node.test).some((it) => is(it, 'Call', 'NamedExpr'))
    ? 'flag'
    : undefined;
}

const isTrivial = (side: Place): boolean => is(side, 'Constant') && typeof side.value === 'number' && side.value <= 1;

export const keepsCount: (loop: Place) => boolean = perObject((loop) =>
  ownNodesOf(loop).some(
    (it) =>
      is(it, 'If') &&
      mayLeave(it) &&
      ownNodesOf(it.test).some((test) => isOrdering(test) && ![test.left, ...test.comparators].some(isTrivial)),
  ),
);

/** Any comparison of sizes or of a counter may be a limit, but for that of a status. */
export function isLimited({ kind, node, summary }: Loop | Call): boolean {
  const code = kind === 'loop' ? node : summary.node;
  if (kind === 'loop' && !is(node, 'While')) return true;
  const isLimit = (it: Node): boolean =>
    (is(it, 'Compare') && isStepped(code, it.left)) || (isOrdering(it) && !/status/.test(it.getText()));
  return ownNodesOf(code).some((it) => isLimit(it) || (is(it, 'Call') && /^pop/.test(lastNameOf(it.func))));
}

const GATHERS = /^(?:append|extend|add|update)$/;

export function advances({ node }: Loop): boolean {
  const nodes = ownNodesOf(node);
  const carried = [...bindingsOf(node).own].filter(([name, [first]]) =>
    nodes.some(
      (it) =>
        is(it, 'Name') &&
        it.id === name &&
        it.ctx.nodeType === 'Load' &&
        it.pos < first!.pos &&
        !(is(node, 'While') && contains(node.test, it)),
    ),
  );
  return (
    carried.length > 0 ||
    nodes.some(
      (it) => is(it, 'Yield', 'YieldFrom', 'AugAssign') || (is(it, 'Call') && GATHERS.test(lastNameOf(it.func))),
    )
  );
}

export function countdownOf({ node, summary }: Call): number | undefined {
  if (!is(node, 'Call') || !isCallable(summary.node) || threaded.has(summary)) return undefined;
  const names = parametersOf(summary.node).map((it) => it.node.arg);
  const steps = node.args.flatMap((it) =>
    is(it, 'BinOp') && it.op.nodeType === 'Sub' && is(it.left, 'Name') && is(it.right, 'Constant') ? it.left.id : [],
  );
  // Python's recursion limit ends a single chain of calls soon. Only a function that calls itself twice takes long.
  const isBranching = summary.events.filter((it) => it.kind === 'call' && it.callee.node === summary.node).length > 1;
  const position = names.findIndex((name) => steps.includes(name));
  return isBranching && position >= 0 ? position : undefined;
}

/** Whether each coroutine of a list is handed to a function, which starts it when it will. */
function wrapsEach(node: Place): boolean {
  if (!is(node, 'ListComp', 'GeneratorExp') || !is(node.elt, 'Call') || startsTask(node.elt)) return false;
  return is(node.generators[0]!.iter, 'Name');
}

export function feeds(loop: Place, expression: Place): boolean {
  const list = is(expression, 'Starred') ? expression.value : expression;
  const isStarted = ownNodesOf(loop).some(startsTask);
  const names = wrapsEach(list) && !isStarted ? [] : namesUsedIn(expression);
  const { parent } = loop;
  const stored = is(parent, 'Assign') ? parent.targets : is(parent, 'AnnAssign') ? [parent.target] : [];
  const filled = ownNodesOf(loop).flatMap((it) =>
    is(it, 'Call') && is(it.func, 'Attribute') && GATHERS.test(it.func.attr) ? it.func.value : [],
  );
  return contains(expression, loop) || [...stored, ...filled].some((it) => is(it, 'Name') && names.includes(it.id));
}
