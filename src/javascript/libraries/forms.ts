import { peek } from '../../analysis/domain/objects.js';
import { atomsOf, constant, isFunction, merge, onlyConstant, UNDEFINED } from '../../analysis/domain/values.js';
import { newArray, newRecord } from '../../analysis/state/heap.js';
import type { LibraryValue, Value } from '../../analysis/types.js';
import type { Api } from '../../catalog/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';

const isOptions = (value: Value): boolean =>
  value.length > 0 && value.every((atom) => atom.kind === 'object' && atom.shape === 'plain');

function isAsync(args: readonly Value[]): boolean {
  const given = merge(args);
  return given.some(isFunction) || onlyConstant(peek(atomsOf(given, 'object'), 'async'))?.value === true;
}

function isOlder(machine: Machine, before: NonNullable<Api['before']>, node: TS.Node): boolean {
  const range = machine.project.packageOf(node.getSourceFile().fileName).dependencies.get(before.package);
  return Number(/^[~^=v]*(\d+)[\w.-]*$/.exec(range ?? '')?.[1]) < before.major;
}

/** The callee with the facts that hold for this call, where they depend on its arguments or the library's version. */
export function formOf(machine: Machine, callee: LibraryValue, args: readonly Value[], node: TS.Node): LibraryValue {
  const { binds, whenAsync, before } = callee.api;
  if (binds && args.length === 1 && isOptions(args[0]!))
    return { ...callee, api: { configures: 0, returns: callee.path } };
  if (whenAsync && isAsync(args)) return { ...callee, api: whenAsync };
  return before && isOlder(machine, before, node) ? { ...callee, api: before.api } : callee;
}

/** The result that a framework's helper, such as `text(value)`, builds. */
export function wrappedResult(
  machine: Machine,
  wraps: NonNullable<Api['wraps']>,
  args: readonly Value[],
  node: TS.Node,
): Value {
  const value = args[wraps.argument] ?? UNDEFINED;
  const content = (...items: Value[]): Value => [newArray(machine, node, items)];
  return wraps.as === 'json'
    ? newRecord(machine, node, { content: content(), structuredContent: value })
    : newRecord(machine, node, { content: content(newRecord(machine, node, { type: constant('text'), text: value })) });
}
