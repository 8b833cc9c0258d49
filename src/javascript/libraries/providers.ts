// Libraries that give out instances of the project's own classes: containers, and the namespaces of Durable Objects.

import { onlyString } from '../../analysis/domain/text.js';
import { atomsOf, isReference, merge, NOTHING, unionOf } from '../../analysis/domain/values.js';
import type { LibraryCall, ObjectValue, Value } from '../../analysis/types.js';
import { DURABLE_OBJECT, HOLDER_WORDS } from '../../catalog/libraries/holders.js';
import { rootOf } from '../../catalog/paths.js';
import { ts, type TS } from '../../project/typescript.js';
import { referenceOf } from '../../syntax/expressions.js';
import { nodeOf } from '../../syntax/places.js';
import { instancesOfType } from '../interpreter/annotations.js';
import { subtypesOf } from '../interpreter/type-names.js';
import type { Machine } from '../machine.js';

const isClass = ({ shape }: ObjectValue): boolean => shape === 'class';

/** The classes in a value, as in `{ useClass: Git }` or `asClass(Git).singleton()`. */
function classesIn(value: Value, depth = 3): ObjectValue[] {
  return value.flatMap((atom) => {
    if (atom.kind === 'object' && isClass(atom)) return [atom];
    if (depth === 0) return [];
    if (atom.kind === 'library')
      return atom.origin ? classesIn([...atom.origin.args.flat(), atom.origin.callee], depth - 1) : [];
    if (atom.kind !== 'object' || atom.inherits.length > 0) return [];
    return classesIn(merge([...atom.properties.values()].map((cell) => cell.value)), depth - 1);
  });
}

/** What start-up bound to a name, in `register(name, x)`, `register({ [name]: x })` or `bind(name).to(x)`. */
function boundTo({ memory }: Machine, root: string, token: string): Value {
  const bindings = memory.events.filter(
    (event): event is LibraryCall =>
      event.kind === 'library' && event.task !== undefined && rootOf(event.callee.path) === root,
  );
  return unionOf(bindings, ({ args: [first = NOTHING, ...rest], uses }) =>
    onlyString(first) === token
      ? merge([...rest, ...uses.flatMap(({ args }) => args)])
      : unionOf(atomsOf(first, 'object'), ({ properties }) => properties.get(token)?.value ?? NOTHING),
  );
}

function resolvedBy(machine: Machine, root: string, key: Value, node: TS.Node): Value {
  const token = onlyString(key);
  const classes =
    token === undefined ? atomsOf(key, 'object').filter(isClass) : classesIn(boundTo(machine, root, token));
  const made = unionOf(classes, (cls) => instancesOfType(machine, nodeOf(cls)));
  const type = ts.isCallExpression(node) ? node.typeArguments?.[0] : undefined;
  if (made.length > 0 || !type) return made;
  return machine.expand({ kind: 'typed', type }).filter((atom) => atom.kind === 'object' && atom.inherits.length > 0);
}

const lettersOf = (name: string | undefined): string => name?.replaceAll('_', '').toLowerCase() ?? '';

/** The classes that are named like the binding or, where none is, all of them. */
function stubsOf(machine: Machine, node: TS.Node): Value {
  const binding = lettersOf(ts.isCallExpression(node) ? referenceOf(node.expression)?.split('.').at(-2) : undefined);
  const all = subtypesOf(machine, DURABLE_OBJECT.base);
  const named = all.filter(({ name }) => lettersOf(name?.text) === binding);
  return unionOf(named.length > 0 ? named : all, (cls) => instancesOfType(machine, cls));
}

/** What a method of something outside the project gives, where that is the project's own. */
export function providedBy(
  machine: Machine,
  receiver: Value,
  name: string,
  args: readonly Value[],
  node: TS.Node,
): Value | undefined {
  const isId = DURABLE_OBJECT.makesId.has(name);
  if (!(isId || name === 'getByName' || HOLDER_WORDS.resolves.has(name))) return undefined;
  const [key = NOTHING] = args;
  if (receiver.some(isReference)) return undefined;
  if (isId) return machine.library(DURABLE_OBJECT.id);
  const container = atomsOf(receiver, 'library').find(({ api }) => api.isContainer);
  const isStub = name === 'getByName' || atomsOf(key, 'library').some(({ path }) => path === DURABLE_OBJECT.id);
  const isAsked = container !== undefined || atomsOf(key, 'object').some(isClass);
  const found = isStub
    ? stubsOf(machine, node)
    : isAsked
      ? resolvedBy(machine, rootOf(container?.path ?? ''), key, node)
      : NOTHING;
  return found.length > 0 ? found : undefined;
}
