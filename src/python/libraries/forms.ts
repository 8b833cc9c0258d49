// A library's call as the queries read it: its arguments in their places, and the facts that hold for just this call.

import {
  atomsOf,
  constant,
  FALSE,
  isNullish,
  NOTHING,
  numbersOf,
  onlyConstant,
  stringsOf,
} from '../../analysis/domain/values.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import type { Atom, LibraryValue, Place, Value } from '../../analysis/types.js';
import type { PythonApi } from '../../catalog/python/types.js';
import { PYTHON } from '../language/index.js';
import { apiOf, argumentAt, hasMode, modesAt, type Arguments, type Machine, type Site } from '../machine.js';
import { is } from '../syntax/nodes.js';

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
  const { timeout } = options;
  if (timeout) {
    // The core counts in milliseconds, and takes `false` for a deadline that is switched off.
    const isOff = timeout.every(isNullish) && api.noneIsOff === true;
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
  // What is awaited is the asynchronous twin of the row, as the methods of `anyio.Path` are.
  if (api.blocks && site.via === 'direct' && is(site.node.parent, 'Await')) api = without(api, 'blocks');
  if (api.onlyWith && !onlyConstant(args.keywords.get(api.onlyWith) ?? FALSE)?.value) api = without(api, 'blocks');
  if (api.needsArgument && args.positional.length + args.keywords.size === 0) api = without(api, 'blocks', 'file');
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
