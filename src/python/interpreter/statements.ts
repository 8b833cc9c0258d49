import { atomsOf, isMissing, NULL, PRIMITIVE, TRUE, union, UNKNOWN } from '../../analysis/domain/values.js';
import { finish } from '../../analysis/events.js';
import { choose, eitherWay, shortCircuit, sidesOf } from '../../analysis/operations/branches.js';
import { booleanOf } from '../../analysis/operations/comparisons.js';
import { branch, Fork } from '../../analysis/state/frame.js';
import { truthOf } from '../../analysis/taint/guards.js';
import { both, forked } from '../../analysis/taint/sanitizers.js';
import type { Atom, Place, Value } from '../../analysis/types.js';
import { apiOf, type Machine } from '../machine.js';
import { bindingsOf } from '../syntax/names.js';
import { is, lastNameOf, ownNodesOf, type Node, type Of, type Statement } from '../syntax/nodes.js';
import { assign, augment } from './assignment.js';
import { listsFilledBy, noteFaults } from './checks.js';
import { defineClass } from './classes.js';
import { condition, equal } from './conditions.js';
import { entered, exited, takeModes } from './contexts.js';
import { defineFunction } from './functions.js';
import { itemAt, noteRemoval } from './items.js';
import { executeLoop, jump } from './loops.js';
import { executeImport } from './modules.js';
import { annotated, writeName } from './variables.js';

/** A handler that raises the same error again passes a guard's refusal on. */
const reraises = (handler: Of<'ExceptHandler'>): boolean =>
  ownNodesOf(handler).some((it) => is(it, 'Raise') && (!it.exc || (is(it.exc, 'Name') && it.exc.id === handler.name)));

function executeTry(machine: Machine, { body, handlers, orelse, finalbody }: Of<'Try' | 'TryStar'>): void {
  const { frame } = machine;
  const { guards, condition: before } = frame;
  const fork = new Fork(frame);
  const thrown = handlers.map((handler) => frame.pathIf(handler, 'true'));
  // The block's own events are taken for those of a run in which nothing is raised.
  if (handlers[0]) frame.condition = frame.pathIf(handlers[0], 'false');
  machine.execute(body);
  const changes = fork.changes();
  machine.execute(orelse);
  // An import that is optional is taken to succeed, so that its stand-ins hide nothing.
  const isImport =
    body.some((it) => is(it, 'Import', 'ImportFrom')) &&
    handlers.every(({ type }) => /(?:Import|ModuleNotFound)Error/.test(type?.getText() ?? ''));
  const wasFound = isImport && frame.alive && [...(changes?.values() ?? [])].every((value) => !value.some(isMissing));
  (wasFound ? [] : handlers).forEach((handler, index) => {
    fork.save();
    // The error may come before any check or assignment in the block, or after all of them.
    fork.restart(reraises(handler) ? guards : forked(guards), thrown[index]);
    for (const [cell, value] of changes ?? []) frame.assign(cell, union(cell.value, value));
    if (handler.name) writeName(machine, handler.name, UNKNOWN);
    machine.execute(handler.body);
  });
  fork.join();
  if (wasFound) frame.condition = before;
  if (finalbody.length === 0) return;
  const { alive, condition: after } = frame;
  frame.alive = true;
  frame.condition = before;
  machine.execute(finalbody);
  frame.condition = after;
  frame.alive &&= alive;
}

function executeWith(machine: Machine, statement: Of<'With' | 'AsyncWith'>): void {
  const { items, body } = statement;
  const { frame } = machine;
  const { self: modes, guards } = frame;
  const opened: [Atom, Place][] = [];
  let swallows = false;
  for (const { context_expr: node, optional_vars: target } of items) {
    const manager = machine.evaluate(node);
    const makers = atomsOf(manager, 'library').flatMap(({ origin }) => (origin ? apiOf(origin) : []));
    takeModes(machine, manager);
    swallows ||= makers.some((api) => api.swallows);
    for (const atom of manager) opened.unshift([atom, node]);
    const value = entered(machine, manager, node);
    if (target) assign(machine, target, value);
  }
  if (!swallows) machine.execute(body);
  else
    branch(frame, [
      { guards, run: () => machine.execute(body) },
      { guards: forked(guards), run: () => undefined },
    ]);
  // They run however the block is left.
  const { alive } = frame;
  frame.alive = true;
  for (const [manager, node] of opened) exited(machine, manager, node, statement);
  frame.alive = alive;
  frame.self = modes;
}

/** Binds a pattern's names, and gives the boolean that says whether it matches. */
function matches(machine: Machine, pattern: Node, subject: Value): Value {
  if (is(pattern, 'MatchValue')) return equal(machine, subject, machine.evaluate(pattern.value), pattern.value);
  if (is(pattern, 'MatchOr'))
    return pattern.patterns
      .map((inner) => matches(machine, inner, subject))
      .reduce((all, next) => {
        const [a, b] = [truthOf(all), truthOf(next)];
        return booleanOf({
          whenTrue: eitherWay(a.whenTrue, b.whenTrue),
          whenFalse: a.whenFalse && b.whenFalse && both(a.whenFalse, b.whenFalse),
        });
      });
  if (is(pattern, 'MatchAs')) {
    if (pattern.name) writeName(machine, pattern.name, subject);
    return pattern.pattern ? matches(machine, pattern.pattern, subject) : TRUE;
  }
  const parts = itemAt(machine, subject, UNKNOWN, pattern);
  if (is(pattern, 'MatchMapping'))
    pattern.keys.forEach((key, index) =>
      matches(machine, pattern.patterns[index]!, itemAt(machine, subject, machine.evaluate(key), key)),
    );
  else for (const name of bindingsOf(pattern).own.keys()) writeName(machine, name, parts);
  if (is(pattern, 'MatchClass'))
    pattern.kwd_attrs.forEach((name, index) =>
      matches(machine, pattern.kwd_patterns[index]!, machine.attribute(subject, name, pattern)),
    );
  return PRIMITIVE;
}

function executeCases(machine: Machine, subject: Value, [first, ...others]: readonly Of<'MatchCase'>[]): void {
  if (!first) return;
  const { pattern, guard, body } = first;
  const matched = sidesOf(machine, truthOf(matches(machine, pattern, subject)));
  const sides = guard ? shortCircuit(machine, 'and', pattern, matched, () => condition(machine, guard)) : matched;
  choose(
    machine,
    pattern,
    sides,
    () => machine.execute(body),
    () => executeCases(machine, subject, others),
  );
}

function executeIf(machine: Machine, node: Of<'If'>): void {
  // What is imported only for annotations is still needed to read those.
  if (lastNameOf(node.test) === 'TYPE_CHECKING') return machine.execute([...node.body, ...node.orelse]);
  const sides = condition(machine, node.test);
  for (const list of listsFilledBy(machine, node.body)) noteFaults(machine, list, sides.whenFalse);
  for (const list of listsFilledBy(machine, node.orelse)) noteFaults(machine, list, sides.whenTrue);
  choose(
    machine,
    node.test,
    sides,
    () => machine.execute(node.body),
    () => machine.execute(node.orelse),
  );
}

export function execute(machine: Machine, node: Statement): void {
  const { frame } = machine;
  switch (node.nodeType) {
    case 'Expr':
      return void machine.evaluate(node.value);
    case 'Assign': {
      const value = machine.evaluate(node.value);
      return node.targets.forEach((target) => assign(machine, target, value));
    }
    case 'AnnAssign':
      return (
        node.value &&
        assign(machine, node.target, annotated(machine, machine.evaluate(node.value), node.annotation), node.annotation)
      );
    case 'AugAssign':
      return augment(machine, node);
    case 'Delete':
      for (const target of node.targets)
        if (is(target, 'Subscript')) noteRemoval(machine, machine.evaluate(target.value));
      return;
    case 'TypeAlias':
      return assign(machine, node.name, [{ kind: 'typed', type: node.value }]);
    case 'Return':
      return finish(machine, node.value ? machine.evaluate(node.value) : NULL, node.value);
    case 'Raise':
      if (node.exc) machine.evaluate(node.exc);
      frame.alive = false;
      return;
    case 'Assert':
      frame.guards = condition(machine, node.test).whenTrue ?? frame.guards;
      return;
    case 'If':
      return executeIf(machine, node);
    case 'Try':
    case 'TryStar':
      return executeTry(machine, node);
    case 'With':
    case 'AsyncWith':
      return executeWith(machine, node);
    case 'Match':
      return executeCases(machine, machine.evaluate(node.subject), node.cases);
    case 'For':
    case 'AsyncFor':
    case 'While':
      return executeLoop(machine, node);
    case 'Break':
    case 'Continue':
      return jump(machine, node);
    case 'FunctionDef':
    case 'AsyncFunctionDef':
      return defineFunction(machine, node);
    case 'ClassDef':
      return defineClass(machine, node);
    case 'Import':
    case 'ImportFrom':
      return executeImport(machine, node);
    default:
  }
}
