// Moves blocking work off the loop, at the call in the handler. The functions below that call stay as they are.
import { describePlace } from '../../analysis/describe.js';
import { contains, fileOf } from '../../analysis/places.js';
import type { Event, Place } from '../../analysis/types.js';
import { Blocked, planOf } from '../../fix/kit/plan.js';
import type { Fix, FixPlan } from '../../fix/types.js';
import type { PythonModel } from '../handlers/model.js';
import { apiOf, threaded } from '../machine.js';
import { bindingsOf, namesUsedIn } from '../syntax/names.js';
import {
  functionAround,
  is,
  isCallable,
  isGenerator,
  isLoop,
  keywordOf,
  lastNameOf,
  nodesUnder,
  ownAncestorsOf,
  ownNodesOf,
  rootNameOf,
  type Node,
  type Of,
} from '../syntax/nodes.js';
import { changeArguments, openingOf } from './arguments.js';
import { isEntered, rivalsOf } from './conflicts.js';
import { Draft } from './draft.js';
import { makeAsync } from './handlers.js';
import { lockConflicts } from './locks.js';
import { requireMovable } from './movable.js';
import { riskOfWaiting } from './proof.js';
import { indentAt, indented, lineEndAt, lineStartAt, standsAlone, styleOf } from './style.js';
import { usersOf } from './users.js';

/** The last calls on the way to some blocking ones that lie in an `async def`, or in a handler that can become one. */
function boundariesOf(model: PythonModel, calls: readonly Event[]): Event[] {
  const live = new Set(model.summaries);
  const pending = new Set(calls);
  const found: Event[] = [];
  for (const event of pending) {
    const { node: fn, callers } = event.summary;
    if (isEntered(model, event.summary)) found.push(event);
    else if (callers.some(({ via }) => via === 'handler'))
      throw new Blocked(`a decorator or a validator at ${describePlace(fn)} runs it as a plain function`);
    else for (const call of callers) if (live.has(call.summary) && !threaded.has(call.summary)) pending.add(call);
  }
  return found;
}

const needsParentheses = ({ parent, pos }: Node): boolean =>
  (is(parent, 'Attribute', 'Subscript') && parent.value.pos === pos) ||
  (is(parent, 'Call') && parent.func.pos === pos) ||
  is(parent, 'Await');

function offloadCall(draft: Draft, call: Of<'Call'>): void {
  const asyncio = draft.module(call, 'asyncio');
  const callee = call.getSourceFile().text.slice(call.pos, openingOf(call)).trimEnd();
  if (keywordOf(call, 'func')) throw new Blocked('`to_thread` takes the keyword `func` for itself');
  changeArguments(draft, call, {
    opening: { text: `await ${asyncio}.to_thread`, first: callee },
    isWrapped: needsParentheses(call),
  });
}

/** A name that nothing in sight of a place uses. */
function freeName(at: Place, wanted: string): string {
  const taken = namesUsedIn(functionAround(at)!);
  const line = at.getSourceFile().getLineAndCharacterOfPosition(at.pos).line;
  const peers = ownNodesOf(functionAround(at)!).filter((it) => is(it, 'With'));
  const name = peers.length > 1 ? `${wanted}_${peers.findIndex((it) => it === at) + 1}` : wanted;
  return taken.includes(name) ? `${name}_${line}` : name;
}

/** A file is open only within its `with`, so the whole statement moves into a function of its own. */
function offloadBlock(draft: Draft, block: Of<'With'>, wanted: string): void {
  const fn = functionAround(block)!;
  const nodes = ownNodesOf(block);
  const last = block.body.at(-1)!;
  const leaves = (it: Node): boolean =>
    is(it, 'Await', 'AsyncWith', 'AsyncFor', 'Yield', 'YieldFrom', 'Global', 'Nonlocal') ||
    /^(?:super|locals)$/.test(lastNameOf(it)) ||
    (is(it, 'WithItem') && it.parent === block && !it.optional_vars) ||
    (is(it, 'Return') && it !== last) ||
    (is(it, 'Break', 'Continue') && !contains(block, ownAncestorsOf(it).find(isLoop)!));
  if (nodes.some(leaves) || !standsAlone(block) || !standsAlone(last) || bindingsOf(fn).outer.size > 0)
    throw new Blocked('its `with` block cannot run by itself in a thread');
  const reads = nodesUnder(fn).filter((it): it is Of<'Name'> => is(it, 'Name') && it.ctx.nodeType === 'Load');
  const targets = block.items.flatMap(({ optional_vars }) => (optional_vars ? namesUsedIn(optional_vars) : []));
  const bound = [...bindingsOf(block).own].filter(([name]) => !targets.includes(name));
  const given = bound.filter(([name]) => reads.some((it) => it.id === name && !contains(block, it)));
  // A variable that the block both takes and assigns would become the new function's own.
  const isPlain = ([name, [first]]: (typeof bound)[number]): boolean =>
    is(first?.parent, 'Assign', 'AnnAssign') &&
    first.parent.parent === block &&
    !reads.some((it) => it.id === name && contains(block, it) && it.pos < first.parent!.end);
  const isTaken = ([name, binders]: (typeof bound)[number]): boolean =>
    binders.length < bindingsOf(fn).own.get(name)!.length;
  const isUsedAfter = (name: string): boolean =>
    reads.some(
      (it) =>
        it.id === name && !ownAncestorsOf(it).some((outer) => is(outer, 'With') && bindingsOf(outer).own.has(name)),
    );
  if (![...given, ...bound.filter(isTaken)].every(isPlain) || targets.some(isUsedAfter))
    throw new Blocked('its `with` block shares variables with the code around it');

  const source = block.getSourceFile();
  const [indent, name] = [indentAt(block), freeName(block, wanted)];
  const results = is(last, 'Return') ? '' : given.map(([it]) => it).join(', ');
  const isLastResult =
    given.length === 1 && is(last, 'Assign') && last.targets.length === 1 && last.targets[0]!.getText() === results;
  // What it had assigned before an exception would be lost.
  if (given.length > 0 && !isLastResult && ownAncestorsOf(block).some((it) => is(it, 'Try', 'TryStar', 'With')))
    throw new Blocked('its `with` block shares variables with the code around it');
  if (isLastResult) draft.replace(block, last.pos, last.pos + last.getText().indexOf('=') + 1, 'return');
  const ending = results && !isLastResult ? `\n${indent}return ${results}` : '';
  const use = `${is(last, 'Return') ? 'return ' : results && `${results} = `}await ${draft.module(block, 'asyncio')}.to_thread(${name})`;
  draft.rework(
    block,
    lineStartAt(source.text, block.pos),
    lineEndAt(source.text, block.end),
    (code) => `${indent}def ${name}():\n${indented(code + ending, styleOf(source).unit)}\n\n${indent}${use}`,
  );
}

/** The call or the `with` statement that moves for a boundary. */
function movedFor(event: Event): Of<'Call' | 'With'> {
  const { node, summary } = event;
  const isGenerated =
    event.kind === 'call'
      ? isCallable(event.callee.node) && isGenerator(event.callee.node)
      : event.kind === 'library' &&
        (apiOf(event).isLazy ?? (event.api.request && is(node, 'Call') && keywordOf(node, 'stream')));
  const ancestors = ownAncestorsOf(node);
  const [item, statement] = ancestors;
  if (is(item, 'WithItem') && is(statement, 'With') && (isGenerated || !is(node, 'Call'))) return statement;
  const isPlain =
    is(node, 'Call') &&
    functionAround(node) === summary.node &&
    !ancestors.some((it) => is(it, 'GeneratorExp')) &&
    !is(node.func, 'Call');
  if (!isPlain || (event.kind === 'call' && event.via !== 'direct') || /\bsuper\(\)$/.test(node.getText()))
    throw new Blocked(`${describePlace(node)} does not run it by a plain call`);
  if (isGenerated) throw new Blocked(`what ${describePlace(node)} gives does its work later, on the loop`);
  return node;
}

function offload(model: PythonModel, node: Place): Fix {
  const blocking = model.eventsAt(node).filter((it) => it.kind === 'library' && it.api.blocks && !it.task);
  const boundaries = boundariesOf(model, blocking);
  const all = [...new Set(boundaries.map(movedFor))];
  // What lies within another place that moves is left for the next pass.
  const places = all.filter((inner) => !all.some((outer) => outer !== inner && contains(outer, inner)));
  const draft = new Draft();
  const caveats: (string | undefined)[] = [];
  for (const place of places) {
    const fn = functionAround(place)!;
    const own = model.callsTo(fn).flatMap(({ callee }) => callee.events);
    const moved = own.filter((it) => (is(place, 'With') ? contains(place, it.node) : it.node === place));
    requireMovable(model, place, moved, own);
    const [first] = moved.filter((it) => it.kind === 'library');
    if (is(place, 'With'))
      offloadBlock(draft, place, !first?.api.file ? 'run_block' : first.api.file.writes ? 'write_file' : 'read_file');
    else if (place === node && first?.api.blocks === 'sleep' && place.args.length === 1)
      sleepInstead(model, draft, place);
    else offloadCall(draft, place);
    caveats.push(riskOfWaiting(model, fn));
  }
  const functions = places.map((it) => functionAround(it)!);
  const rivals = rivalsOf(model, functions);
  caveats.push(makeAsync(model, draft, [...functions, ...rivals.map(({ fn }) => fn)]));
  caveats.unshift(lockConflicts(model, draft, rivals));
  const caveat = [...new Set(caveats)].filter(Boolean).join('. ');
  const isSleep =
    places.every((it) => it === node) && blocking.every((it) => it.kind === 'library' && it.api.blocks === 'sleep');
  const title = isSleep ? 'Use await asyncio.sleep' : 'Run it in a thread';
  return { title, edits: draft.edits(), ...(caveat ? { safety: 'unsafe', caveat } : { safety: 'safe' }) };
}

function sleepInstead({ project }: PythonModel, draft: Draft, call: Of<'Call'>): void {
  draft.replace(call, call.pos, call.func.end, `await ${draft.module(call, 'asyncio')}.sleep`);
  const root = rootNameOf(call.func);
  if (!root) return;
  // Another file may import the name from here, or patch it.
  const use = new RegExp(`\\.${root.id}\\b|import\\s*\\*`);
  const isUser = (file: string): boolean => use.test([project.text(file), ...project.importsOf(file)].join());
  if (!usersOf(project, fileOf(call)).some(isUser)) draft.dropImportOf(root);
}

export const fixBlocking = (model: PythonModel, node: Place): FixPlan => planOf(() => offload(model, node));
