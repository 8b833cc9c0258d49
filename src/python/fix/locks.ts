// Puts conflicting steps under one lock.

import { causedBy } from '../../analysis/call-graph.js';
import { describePlace } from '../../analysis/describe.js';
import { compareNodes, contains } from '../../analysis/places.js';
import type { Call, Place } from '../../analysis/types.js';
import { Blocked } from '../../fix/kit/plan.js';
import { perObject } from '../../util/memo.js';
import type { PythonModel } from '../handlers/model.js';
import {
  docstringOf,
  is,
  isCallable,
  isLoop,
  lastNameOf,
  nodesUnder,
  ownAncestorsOf,
  ownNodesOf,
  type Definition,
  type Module,
  type Node,
  type Of,
  type Statement,
} from '../syntax/nodes.js';
import { suspends, takesLock, type User } from './conflicts.js';
import { specifierOf, type Draft } from './draft.js';
import { indentAt, indented, lineEndAt, lineStartAt, standsAlone, styleOf } from './style.js';

const blocksOf = (node: Node): (readonly Statement[])[] =>
  ['body', 'orelse', 'finalbody']
    .map((field) => (node as unknown as Record<string, unknown>)[field])
    .filter((it): it is Statement[] => Array.isArray(it));

const waitsIn = perObject((code: Node) => ownNodesOf(code).some(suspends));

/** A lock within a loop would be given up between its turns. */
const isLockable = (node: Node): boolean =>
  !isCallable(node) && !is(node, 'ClassDef') && (!isLoop(node) || waitsIn(node));

/** An `elif` is no statement of its own. */
const lockableBlocksOf = perObject((fn: Definition) =>
  nodesUnder(fn, isLockable)
    .filter(isLockable)
    .flatMap(blocksOf)
    .filter(([first]) => first && standsAlone(first) && !first.getText().startsWith('elif')),
);

/** The fewest statements of one block that hold all of some nodes, or the whole body. */
function spanAround(fn: Definition, nodes: readonly Place[]): readonly Statement[] {
  const body = fn.body.filter((it) => it !== docstringOf(fn) && !is(it, 'Global', 'Nonlocal'));
  const holds = (block: readonly Statement[]): boolean =>
    block.length > 0 && nodes.every(({ pos, end }) => block[0]!.pos <= pos && end <= block.at(-1)!.end);
  const block = lockableBlocksOf(fn).findLast(holds) ?? body;
  const touches = (statement: Statement): boolean => nodes.some((node) => contains(statement, node));
  return nodes.includes(fn) ? body : block.slice(block.findIndex(touches), block.findLastIndex(touches) + 1);
}

/** Other requests already run at an `await`, and what it waits for may need the lock. So each stretch between two has its own. */
const spansOf = perObject(({ fn, steps }: User): (readonly Statement[])[] => {
  const groups: Place[][] = [];
  for (const node of [...new Set(steps.map(({ node }) => node))].sort(compareNodes)) {
    const last = groups.at(-1);
    if (last && !spanAround(fn, [...last, node]).some(waitsIn)) last.push(node);
    else groups.push([node]);
  }
  return groups.map((group) => spanAround(fn, group));
});

/** Throws where a lock, which cannot be taken twice, would be. */
function requireUnnested(model: PythonModel, name: string, spans: readonly (readonly Statement[])[]): void {
  const statements = new Set<Place>(spans.flat());
  const locks = (it: Node): boolean =>
    statements.has(it) || (takesLock(it) && it.items.some(({ context_expr }) => lastNameOf(context_expr) === name));
  const isLocked = (node: Place): boolean => ownAncestorsOf(node).some(locks);
  const held = model.summaries.flatMap(({ events }) =>
    events.filter((it): it is Call => it.kind === 'call' && it.via !== 'import' && isLocked(it.node)),
  );
  const below = [...causedBy(held.map(({ callee }) => callee))]
    .flatMap(({ events }) => events)
    .find(({ node }) => isLocked(node));
  if (below)
    throw new Blocked(`it needs a lock, which ${describePlace(below.node)} would take while its caller holds it`);
}

/** The module that holds the lock: the one that needs it, or one that each of several already imports from. */
function homeOf({ project }: PythonModel, sources: readonly Module[]): Module {
  const imported = (source: Module): (string | undefined)[] =>
    source.body.map((it) => (is(it, 'ImportFrom') ? project.resolve(specifierOf(it), source.fileName) : undefined));
  const candidates = [...sources.map(({ fileName }) => fileName), ...imported(sources[0]!)].filter(
    (file) => file !== undefined,
  );
  const file = candidates.find(
    (it) =>
      project.files.includes(it) && sources.every((source) => source.fileName === it || imported(source).includes(it)),
  );
  const home = file && project.source(file);
  if (!home)
    throw new Blocked(
      `it needs a lock that ${sources
        .slice(0, 2)
        .map(({ pathFromRoot }) => pathFromRoot)
        .join(' and ')} share`,
    );
  return home;
}

/** Call it last, since it takes in the draft's edits. Gives its caveat. */
export function lockConflicts(model: PythonModel, draft: Draft, rivals: readonly User[]): string | undefined {
  const resource = rivals
    .flatMap(({ steps }) => steps.flatMap(({ accesses }) => accesses))
    .find(({ writes }) => writes)?.resource;
  if (resource === undefined) return undefined;
  const subject = typeof resource === 'string' ? 'files' : 'pos' in resource ? 'connection' : 'state';
  const name = `${subject}_lock`;
  const spans = rivals.flatMap(spansOf).sort((a, b) => compareNodes(a[0]!, b[0]!) || b.at(-1)!.end - a.at(-1)!.end);
  const waiting = spans.flat().find(waitsIn);
  if (waiting) throw new Blocked(`it needs a lock, which would be held while ${describePlace(waiting)} waits`);
  requireUnnested(model, name, spans);
  const home = homeOf(model, [...new Set(spans.map(([start]) => start!.getSourceFile()))]);
  draft.helper(spans.find(([start]) => start!.getSourceFile() === home)?.[0] ?? home.body.at(-1)!, {
    name,
    code: `${name} = {{asyncio}}.Lock()`,
  });
  let last: Statement | undefined;
  for (const span of spans) {
    const [start, end] = [span[0]!, span.at(-1)!];
    const source = start.getSourceFile();
    const done = last?.getSourceFile() === source ? last.end : 0;
    if (end.end <= done) continue;
    if (start.pos < done || !standsAlone(start))
      throw new Blocked(`the steps at ${describePlace(start)} cannot be put under one lock`);
    if (source !== home)
      draft.importFrom(
        source.body.find(
          (it): it is Of<'ImportFrom'> =>
            is(it, 'ImportFrom') && model.project.resolve(specifierOf(it), source.fileName) === home.fileName,
        )!,
        name,
      );
    last = end;
    draft.rework(
      start,
      lineStartAt(source.text, start.pos),
      lineEndAt(source.text, end.end),
      (code) => `${indentAt(start)}async with ${name}:\n${indented(code, styleOf(source).unit)}`,
    );
  }
  return `The steps that use the same ${subject} take turns under \`${name}\`. A cancelled call gives it up while its thread runs on`;
}
