// Puts conflicting steps under one lock.

import { causedBy } from '../../analysis/call-graph.js';
import { describePlace } from '../../analysis/describe.js';
import { compareNodes, contains } from '../../analysis/places.js';
import type { Call, Place } from '../../analysis/types.js';
import { Blocked } from '../../fix/kit/plan.js';
import type { PythonModel } from '../handlers/model.js';
import { scopeOf } from '../syntax/names.js';
import {
  docstringOf,
  is,
  isCallable,
  isLoop,
  lastNameOf,
  ownAncestorsOf,
  ownNodesOf,
  rootNameOf,
  type Definition,
  type Module,
  type Node,
  type Of,
  type Statement,
} from '../syntax/nodes.js';
import { accessesUnder, conflict, rivalsOf, storesOf, takesLock } from './conflicts.js';
import { specifierOf, type Draft } from './draft.js';
import { makeAsync } from './handlers.js';
import { indentAt, indented, lineEndAt, lineStartAt, standsAlone, styleOf } from './style.js';

const blocksOf = (node: Node): (readonly Statement[])[] =>
  ['body', 'orelse', 'finalbody']
    .map((field) => (node as unknown as Record<string, unknown>)[field])
    .filter((it): it is Statement[] => Array.isArray(it));

/** The fewest statements of one block that hold all of some nodes; the whole body for no nodes. */
function spanAround(fn: Definition, nodes: readonly Place[]): readonly Statement[] {
  const body = fn.body.filter((it) => it !== docstringOf(fn) && !is(it, 'Global', 'Nonlocal'));
  const holds = (block: readonly Statement[]): boolean =>
    block.length > 0 && nodes.every(({ pos, end }) => block[0]!.pos <= pos && end <= block.at(-1)!.end);
  // A lock within a loop would be given up between its turns, and an `elif` is no statement of its own.
  const candidates = ownNodesOf(fn)
    .filter((it) => it !== fn && !isLoop(it) && !isCallable(it) && !ownAncestorsOf(it).some(isLoop))
    .flatMap(blocksOf);
  const block =
    candidates.findLast((it) => holds(it) && standsAlone(it[0]!) && !it[0]!.getText().startsWith('elif')) ?? body;
  const touches = (statement: Statement): boolean => nodes.some((node) => contains(statement, node));
  return nodes.length === 0 ? body : block.slice(block.findIndex(touches), block.findLastIndex(touches) + 1);
}

/** The assignments and the calls with which a function may change what is not its own. */
function changesIn(fn: Definition): Node[] {
  const isOuter = (name: Of<'Name'> | undefined): boolean =>
    name !== undefined && (scopeOf(name.id, name) !== fn || name.id === 'self');
  const names = ownNodesOf(fn).flatMap((it) => {
    const isStore = is(it, 'Name', 'Attribute', 'Subscript') && it.ctx.nodeType !== 'Load';
    const isChange =
      isStore ||
      (is(it, 'Attribute') &&
        is(it.parent, 'Call') &&
        /^(?:append|add|extend|insert|update|pop|remove|setdefault|clear)$/.test(it.attr));
    return isChange && isOuter(rootNameOf(it)) ? rootNameOf(it)!.id : [];
  });
  // What it read of them before belongs to the change.
  return ownNodesOf(fn).filter((it) => is(it, 'Name') && names.includes(it.id));
}

/** Throws where a lock, which cannot be taken twice, would be. */
function requireUnnested(model: PythonModel, name: string, spans: readonly (readonly Statement[])[]): void {
  const isLocked = (node: Place): boolean =>
    spans.some((span) => span.some((it) => contains(it, node))) ||
    ownAncestorsOf(node).some(
      (it) => takesLock(it) && it.items.some(({ context_expr }) => lastNameOf(context_expr) === name),
    );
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

/** Call it last, since it takes in the draft's edits. Gives its caveats. */
export function lockConflicts(model: PythonModel, draft: Draft, functions: readonly Place[]): string[] {
  const rivals = rivalsOf(model, functions);
  const contended = rivals.flatMap(({ accesses }) => accesses);
  const resource = contended.find(({ writes }) => writes)?.resource;
  if (resource === undefined) return [];
  const subject = typeof resource === 'string' ? 'files' : 'pos' in resource ? 'connection' : 'state';
  const name = `${subject}_lock`;
  const spans = rivals
    .map(({ summary }) => {
      const fn = summary.node as Definition;
      const steps = summary.events
        .filter((event) => conflict(accessesUnder(model, event), contended))
        .map(({ node }) => node);
      const changes = storesOf(model, summary).length > 0 ? changesIn(fn) : undefined;
      return spanAround(fn, changes?.length === 0 ? [] : [...steps, ...(changes ?? [])]);
    })
    .sort((a, b) => compareNodes(a[0]!, b[0]!) || b.at(-1)!.end - a.at(-1)!.end);
  requireUnnested(model, name, spans);
  const caveats = rivals.flatMap(({ summary }) => makeAsync(model, draft, summary.node));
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
  return [
    `The steps that use the same ${subject} take turns under \`${name}\`. A cancelled call gives it up while its thread runs on`,
    ...caveats,
  ];
}
