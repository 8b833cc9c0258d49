// What becomes of a call's value, and who waits for it. A plain call is over when it returns, and so counts as awaited.

import type { Use, Wait } from '../../analysis/language.js';
import type { Fate, Place } from '../../analysis/types.js';
import { is, lastNameOf, ownAncestorsOf, ownNodesOf, type Expression, type Of } from '../syntax/nodes.js';

const STARTS_TASK = /^(?:create_task|ensure_future)$/;
const LIMITS_TIME = /^(?:timeout|timeout_at|fail_after|move_on_after)$/;

/** Where the function stands among the arguments of a call that runs it in a thread. */
const OFFLOADERS: Readonly<Partial<Record<string, number>>> = {
  to_thread: 0,
  run_sync: 0,
  run_in_threadpool: 0,
  submit: 0,
  run_in_executor: 1,
};

/** The function that a call hands to a thread. */
export function offloadedBy(call: Place): Expression | undefined {
  const name = is(call, 'Call') ? lastNameOf(call.func) : '';
  const fn = is(call, 'Call') && Object.hasOwn(OFFLOADERS, name) ? call.args[OFFLOADERS[name]!] : undefined;
  return is(fn, 'Name', 'Attribute') ? fn : undefined;
}

export const startsTask = (node: Place | undefined): node is Of<'Call'> =>
  is(node, 'Call') && STARTS_TASK.test(lastNameOf(node.func));

/** A task of a group is waited for where the group ends. */
const isInGroup = (node: Place): boolean =>
  ownAncestorsOf(node).some(
    (it) =>
      is(it, 'AsyncWith') && it.items.some(({ context_expr }) => /TaskGroup|task_group/.test(context_expr.getText())),
  );

export function discardOf(call: Place): Place | undefined {
  const task = startsTask(call) ? call : call.parent;
  return startsTask(task) && is(task.parent, 'Expr') && !isInGroup(task) ? task.parent : undefined;
}

export const fateOf = (call: Place): Fate =>
  discardOf(call) ? 'dropped' : is(call.parent, 'Return') ? 'returned' : 'awaited';

export function useOf(node: Place): Use {
  const { parent } = node;
  if (is(parent, 'Await') || is(parent?.parent, 'AsyncWith')) {
    // A block with a time limit takes what it awaits as `wait_for` would.
    const items = ownAncestorsOf(node).flatMap((it) => (is(it, 'With', 'AsyncWith') ? it.items : []));
    const limit = items
      .map((it) => it.context_expr)
      .find((it) => is(it, 'Call') && LIMITS_TIME.test(lastNameOf(it.func)));
    return limit ? { kind: 'argument', call: limit } : { kind: 'awaited' };
  }
  if (is(parent, 'Call') && parent.func !== node)
    return startsTask(parent) ? useOf(parent) : { kind: 'argument', call: parent };
  return {
    kind: is(parent, 'Expr') ? 'discarded' : is(parent, 'Assign', 'AnnAssign', 'NamedExpr') ? 'stored' : 'other',
  };
}

export const isOnlyTested = ({ parent }: Place): boolean => is(parent, 'If', 'While', 'Assert', 'IfExp', 'UnaryOp');

export const waitsIn = (code: Place): Wait[] =>
  ownNodesOf(code)
    .filter((node) => is(node, 'Await', 'AsyncFor', 'AsyncWith', 'Yield', 'YieldFrom'))
    .map((node) => ({ node, on: 'value' }));

/** The `try` statements of its own function that have a node in their block. */
const triesAround = (node: Place): Of<'Try' | 'TryStar'>[] =>
  ownAncestorsOf(node).filter(
    (it): it is Of<'Try' | 'TryStar'> =>
      is(it, 'Try', 'TryStar') && it.handlers.length > 0 && node.pos < it.handlers[0]!.pos,
  );

export const catches = (call: Place): boolean =>
  triesAround(call).some(({ handlers }) => handlers.some(({ body }) => !is(body.at(-1), 'Raise')));
