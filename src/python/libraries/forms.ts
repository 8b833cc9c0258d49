// A library's call as the queries read it: its arguments in their places, and the facts that hold for just this call.

import { peek } from '../../analysis/domain/objects.js';
import {
  atomsOf,
  constant,
  FALSE,
  isExactly,
  isNullish,
  isString,
  NOTHING,
  NULL,
  numbersOf,
  onlyConstant,
  stringsOf,
} from '../../analysis/domain/values.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import type { Atom, LibraryValue, Place, Value } from '../../analysis/types.js';
import { LAZY, type PythonApi } from '../../catalog/python/types.js';
import { PYTHON } from '../language/index.js';
import { apiOf, argumentAt, hasMode, modesAt, type Arguments, type Machine, type Site } from '../machine.js';
import { is, keywordOf, ownNodesOf } from '../syntax/nodes.js';

/** Whether it is a library's record of time limits which leaves the wait for an answer without one. */
function isUnlimited(atom: Atom): boolean {
  const maker = atom.kind === 'library' ? atom.origin : undefined;
  const optionOf = (name: string): Value => peek(maker!.args.at(-1)!, name);
  const isOff = (names: readonly string[]): boolean =>
    (names.map(optionOf).find((value) => !isExactly(value, undefined)) ?? NULL).every(isNullish);
  return (maker && apiOf(maker).limitsWaitBy?.every(isOff)) ?? false;
}

/** Whether a call's timeout is a parameter of its handler, which is None unless it is sent and which only calls are given. */
function isLeftOut({ frame: { summary } }: Machine, timeout: Value, node: Place): boolean {
  const written = is(node, 'Call') ? keywordOf(node, 'timeout')?.value : undefined;
  if (!is(written, 'Name') || !timeout.some(isNullish) || !summary.callers.some(({ via }) => via === 'handler'))
    return false;
  const mentions = ownNodesOf(summary.node).filter((it) => is(it, 'Name') && it.id === written.id);
  return mentions.every(({ parent }) => is(parent, 'Keyword'));
}

/** The positional arguments, those that were given by name among them, and last a record of all that have names. */
export function eventArguments(
  machine: Machine,
  api: PythonApi,
  { positional, keywords, rest, open }: Arguments,
  node: Place,
): Value[] {
  const places = [...positional, ...(rest.length > 0 ? [rest] : [])];
  const options = Object.fromEntries(keywords);
  api.parameters?.forEach((name, index) => {
    const value = positional[index] ?? keywords.get(name);
    if (!value) return;
    options[name] = value;
    while (places.length < index) places.push(NOTHING);
    places[index] = value;
  });
  const timeout = options.timeout && isLeftOut(machine, options.timeout, node) ? NULL : options.timeout;
  if (timeout) {
    // The core counts in milliseconds, and takes `false` for a deadline that is switched off.
    const isOff = timeout.every((atom) => (isNullish(atom) ? api.noneIsOff : isUnlimited(atom)));
    options.timeout = isOff
      ? FALSE
      : timeout.flatMap((atom) => numbersOf([atom]).map((seconds) => constant(seconds * 1000))[0] ?? [atom]);
  }
  const gathered = api.gathers && (positional.length > 0 || rest.length > 0);
  return [
    ...(gathered ? [[newArray(machine, node, places, { exact: rest.length === 0 })]] : places),
    newRecord(machine, node, options, open),
  ];
}

const without = (api: PythonApi, ...facts: (keyof PythonApi)[]): PythonApi =>
  Object.fromEntries(Object.entries(api).filter(([fact]) => !facts.includes(fact as keyof PythonApi)));

/** Whether what the call prints, or what its child does, goes to this process's stdout. */
function reachesStdout(machine: Machine, api: PythonApi, args: Arguments, modes: Value): boolean {
  if (hasMode(modes, 'muted') || (machine.memory.isStdoutReplaced && !api.process) || args.open.length > 0)
    return false;
  const { name = 'stdout', position = Infinity, byDefault = true, unless = 'capture_output' } = api.stream ?? {};
  if (args.keywords.get(unless)?.some((atom) => atom.kind !== 'constant' || atom.value)) return false;
  const stream = argumentAt(args, position, name);
  // Where a setting chooses between streams, stdout is the operator's own choice.
  const isStdout = (atom: Atom): boolean =>
    atom.kind === 'library' ? atom.api.isStdout === true : isNullish(atom) && byDefault;
  return stream ? stream.some(isStdout) && atomsOf(stream, 'library').every(isStdout) : byDefault;
}

/** Whether a service's method gives what fetches its pages or its parts only as they are read. */
function isPaged({ lazyNamed }: PythonApi, { keywords }: Arguments, { node }: Site): boolean {
  const name = PYTHON.calleeName(node).split('.').at(-1)!;
  return LAZY.methods.test(name) || !!lazyNamed?.test(name) || LAZY.keywords.some((it) => keywords.has(it));
}

const mayBePath = (atom: Atom): boolean => atom.kind !== 'library' && !isNullish(atom);

/** The callee with the facts that hold for this call, where they depend on its arguments, its modes or earlier calls. */
export function formOf(machine: Machine, callee: LibraryValue, args: Arguments, site: Site): LibraryValue {
  const modes = modesAt(machine, site);
  let api = apiOf(callee);
  let { origin, promisified } = callee;
  const mode = api.whenWriting && stringsOf(argumentAt(args, 1, 'mode') ?? NOTHING).find((it) => /[wax]/.test(it));
  if (mode)
    api = {
      ...without(api, 'yields'),
      ...api.whenWriting,
      file: { paths: [0], writes: true, puts: mode.includes('a') ? 'more' : undefined },
    };
  if (api.onlyNamed && !api.onlyNamed.test(PYTHON.calleeName(site.node).split('.').at(-1)!))
    api = without(api, 'blocks', 'vendor');
  if (api.vendor && isPaged(api, args, site)) api = { ...api, isLazy: true };
  if (api.shellForText && args.positional[0]?.some(isString))
    api = { ...api, process: { ...api.process!, shell: 'always' } };
  // What is awaited is the asynchronous twin of the row, as the methods of `anyio.Path` are.
  if (api.blocks && site.via === 'direct' && is(site.node.parent, 'Await')) api = without(api, 'blocks');
  if (api.onlyWith && !onlyConstant(args.keywords.get(api.onlyWith) ?? FALSE)?.value) api = without(api, 'blocks');
  if (api.needsArgument && args.positional.length + args.keywords.size === 0) api = without(api, 'blocks', 'file');
  // With no file to write to, or with a buffer, a table gives its text.
  if (api.givesContent && api.file && !argumentAt(args, 0, api.parameters?.[0])?.some(mayBePath))
    api = without(api, 'blocks', 'file');
  if ((api.prints ?? api.process?.stdout) && !reachesStdout(machine, api, args, modes))
    api = { ...without(api, 'prints'), process: api.process && { ...api.process, stdout: undefined } };
  // Waiting for a child that has been ended, or heard out, takes no time.
  if (api.process && origin?.uses.some((use) => apiOf(use).endsChild && use.summary === machine.frame.summary))
    api = without(api, 'process', 'blocks');
  if (api.readsLastQuery && !origin?.api.query) origin = origin?.uses.findLast((use) => use.api.query);
  if (api.readsLastQuery && !origin) api = without(api, 'yields');
  if (api.blocks && hasMode(modes, 'thread')) [api, promisified] = [without(api, 'blocks'), true];
  return api === callee.api && origin === callee.origin ? callee : { ...callee, api, origin, promisified };
}
