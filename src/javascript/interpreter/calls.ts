import {
  atomsOf,
  isFunction,
  isMissing,
  isNullish,
  isUnknown,
  mayBeUnknown,
  merge,
  NOTHING,
  UNDEFINED,
  union,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { record } from '../../analysis/events.js';
import { LIMITS } from '../../analysis/limits.js';
import { eachOf } from '../../analysis/operations/branches.js';
import type { CallSite } from '../../analysis/state/memory.js';
import type { Atom, LibraryValue, Unfollowed, Value } from '../../analysis/types.js';
import { ANY_SERVER } from '../../catalog/frameworks/sdk.js';
import { ts, type TS } from '../../project/typescript.js';
import { nodeOf } from '../../syntax/places.js';
import { grown } from '../../util/memo.js';
import { builtinOf } from '../builtins/globals.js';
import { builtinMethod, isBuiltinMethod } from '../builtins/methods.js';
import { continuation } from '../builtins/promises.js';
import { selectedFrom } from '../builtins/strings.js';
import { callLibrary, runCallbacks } from '../libraries/calls.js';
import { isFedBy } from '../libraries/held.js';
import { providedBy } from '../libraries/providers.js';
import type { Machine } from '../machine.js';
import { findMethod, patchedPrototype } from '../objects/methods.js';
import { instantiate, instantiateFunction } from './classes.js';
import { callClosure } from './functions.js';
import { resolveGuess } from './guesses.js';

/** What the types and computed imports in a value stand for, in their place. */
function concrete(machine: Machine, value: Value, args: readonly Value[], node: TS.Node): Value {
  if (!value.some((atom) => atom.kind === 'typed' || atom.kind === 'guess')) return value;
  return value.reduce((all: Value, atom) => {
    if (atom.kind === 'guess') return union(all, resolveGuess(machine, atom, args, node));
    return union(all, atom.kind === 'typed' ? machine.expand(atom) : [atom]);
  }, NOTHING);
}

function callOutside(machine: Machine, callee: LibraryValue, args: readonly Value[], node: TS.Node): Value {
  const builtin = builtinOf(callee.path);
  return builtin ? builtin({ machine, callee, args, node }) : callLibrary(machine, callee, args, node);
}

/** `from` is what is known of the callee or its receiver. */
function callUnknown(
  machine: Machine,
  from: Value,
  args: readonly Value[],
  node: TS.Node,
  { isWorthSaying }: { isWorthSaying: boolean },
): Value {
  const lost = from.find(isMissing);
  if (isWorthSaying || lost) record<Unfollowed>(machine, { kind: 'unfollowed', node, missing: lost?.missing });
  const returned = runCallbacks(machine, args, [], { node, via: 'callback' });
  return union(
    lost ? [lost] : UNKNOWN,
    returned.filter((atom) => atom.kind !== 'constant'),
  );
}

const isCallable = (atom: Atom): boolean => isFunction(atom) || atom.kind === 'library' || atom.kind === 'size';

export function call(machine: Machine, callee: Value, self: Value, args: readonly Value[], site: CallSite): Value {
  if (callee.length >= LIMITS.references) {
    const count = LIMITS.references.toLocaleString('en');
    machine.noteGap(site.node, `This call was analysed only in part: it has over ${count} possible targets.`);
  }
  const resolved = concrete(machine, callee, args, nodeOf(site));
  const targets = resolved.every(isCallable) ? resolved : resolved.filter(isCallable);
  if (targets.length === 0) {
    if (site.via !== 'direct' || callee.length === 0) return NOTHING;
    const isLost =
      mayBeUnknown(callee, 'any') || (callee.some((atom) => atom.kind === 'guess') && mayBeUnknown(resolved, 'any'));
    return isLost
      ? callUnknown(machine, callee, args, nodeOf(site), { isWorthSaying: true })
      : callee.every(isNullish)
        ? UNDEFINED
        : UNKNOWN;
  }
  return eachOf(machine, targets, (atom) => {
    if (atom.kind === 'function') return callClosure(machine, atom, self, args, site);
    if (atom.kind === 'native') return atom.run(args, site.node, site.via);
    if (atom.kind === 'library') return callOutside(machine, atom, args, nodeOf(site));
    return atom.kind === 'size' ? selectedFrom(atom, args) : UNKNOWN;
  });
}

export function construct(machine: Machine, callee: Value, args: readonly Value[], node: TS.Node): Value {
  const targets = concrete(machine, callee, args, node).filter(
    (atom) => isCallable(atom) || (atom.kind === 'object' && atom.shape === 'class'),
  );
  if (targets.length === 0)
    return callUnknown(machine, callee, args, node, { isWorthSaying: mayBeUnknown(callee, 'any') });
  return eachOf(machine, targets, (atom) => {
    if (atom.kind === 'object') return instantiate(machine, atom, args, node);
    if (atom.kind === 'function') return instantiateFunction(machine, atom, args, node);
    return atom.kind === 'library' ? callOutside(machine, atom, args, node) : UNKNOWN;
  });
}

/** Whether the method is looked up on this value, and is no method of a string, list or function. */
function hasOwnMethod(machine: Machine, atom: Atom, name: string, node: TS.Node): boolean {
  switch (atom.kind) {
    case 'object':
      if (atom.shape === 'array' || atom.shape === 'set') return atom.properties.has(name);
      if (atom.shape === 'map') return false;
      return (
        !isBuiltinMethod(name) ||
        atom.properties.has(name) ||
        atom.traps?.has('get') === true ||
        (findMethod(atom.inherits, name) ?? patchedPrototype(atom.inherits, name)) !== undefined ||
        (atom.fallback.length > 0 && machine.member([atom], name, node).some(isFunction)) ||
        atom.fallback.some((inner) => inner.kind === 'library' && hasOwnMethod(machine, inner, name, node))
      );
    case 'library': {
      if (!isBuiltinMethod(name) || isFedBy(atom, name) || atom.members?.get(name)?.some(isFunction)) return true;
      const path = machine.catalog.canonical(`${atom.path}.${name}`);
      const { schema, vendor } = machine.catalog.api(path);
      return machine.catalog.isKnown(path) || builtinOf(path) !== undefined || schema === true || vendor !== undefined;
    }
    case 'function':
      return atom.statics?.properties.has(name) === true;
    default:
      return atom.kind === 'guess' && !isBuiltinMethod(name);
  }
}

/** A receiver that nothing is known of, given a name and a handler, in a package that serves MCP, is the SDK's server. */
function assumedServer(machine: Machine, name: string, args: readonly Value[], node: TS.Node): Value | undefined {
  if (machine.request || args.length < 2 || !machine.catalog.registrationNames.has(name)) return undefined;
  const { folder } = machine.project.packageOf(node.getSourceFile().fileName);
  if (!machine.memory.serverPackages.has(folder)) return undefined;
  const owners = [ANY_SERVER, machine.catalog.canonical(`${ANY_SERVER}.server`)];
  const path = owners.map((owner) => `${owner}.${name}`).find((candidate) => machine.catalog.api(candidate).registers);
  return path === undefined ? undefined : machine.library(path);
}

const isTyped = (atom: Atom): boolean => atom.kind === 'typed';

function withTypesExpanded(machine: Machine, value: Value, node: TS.Node): Value {
  if (!value.some(isTyped)) return value;
  return union(
    value.filter((atom) => !isTyped(atom)),
    concrete(machine, value.filter(isTyped), [], node),
  );
}

export function callMethod(machine: Machine, value: Value, name: string, args: readonly Value[], node: TS.Node): Value {
  if (
    (name === 'then' || name === 'catch' || name === 'finally') &&
    !value.some((atom) => atom.kind === 'object' && hasOwnMethod(machine, atom, name, node)) &&
    // A schema's `catch` gives a fallback for the input that it would refuse.
    !(
      name === 'catch' &&
      value.some((atom) => atom.kind === 'library' && atom.path.endsWith('.schema') && atom.api.schema)
    )
  ) {
    return continuation(machine, value, name, args, node);
  }
  const provided = providedBy(machine, value, name, args, node);
  if (provided) return provided;
  let owners: Atom[] = [];
  let rest: Atom[] = [];
  const receivers = withTypesExpanded(machine, value, node);
  for (let index = 0; index < receivers.length; index++) {
    const atom = receivers[index]!;
    if (hasOwnMethod(machine, atom, name, node)) owners = grown(owners, atom);
    else if (!isNullish(atom)) rest = grown(rest, atom);
  }
  if (owners.length > 0) return callOwnMethod(machine, owners, rest, name, args, node);
  const builtin = rest.length > 0 ? builtinMethod(machine, rest, name, args, node) : undefined;
  return (
    builtin ??
    callMissing(machine, rest, name, args, node, {
      isLost: mayBeUnknown(rest, 'any') || rest.every((atom) => isUnknown(atom, 'later')),
    })
  );
}

/** `owners` have the method themselves, if at all, and the `rest` of the receivers may have it from the language. */
function callOwnMethod(
  machine: Machine,
  owners: Value,
  rest: Value,
  name: string,
  args: readonly Value[],
  node: TS.Node,
): Value {
  const site: CallSite = { node, via: 'direct' };
  const place = ts.isCallExpression(node) ? node.expression : node;

  let calls: (() => Value)[] = [];
  let isLost = mayBeUnknown(rest, 'any');
  let intercepted: Value | undefined;
  for (const owner of owners) {
    if (intercepted?.includes(owner)) continue;
    const method = machine.member([owner], name, place);
    // A proxy comes before its target, whose method it may have wrapped.
    if (owner.kind === 'object' && owner.proxied && method.every(isFunction)) intercepted = owner.proxied;
    if (
      method.some(
        (atom) =>
          isCallable(atom) || atom.kind === 'guess' || (atom.kind === 'typed' && machine.expand(atom).some(isCallable)),
      )
    )
      calls = grown(calls, () => call(machine, method, [owner], args, site));
    else isLost ||= !method.every(isNullish);
  }
  // An unknown alternative says nothing new beside one that has the method.
  const plain = calls.length > 0 ? rest.filter((atom) => atom.kind !== 'unknown') : rest;
  const builtin = plain.length > 0 ? builtinMethod(machine, plain, name, args, node) : undefined;
  if (calls.length > 0)
    return union(
      builtin ?? NOTHING,
      eachOf(machine, calls, (run) => run()),
    );
  return (
    builtin ??
    callMissing(
      machine,
      merge([rest, ...atomsOf(owners, 'object').map(({ fallback }) => fallback)]),
      name,
      args,
      node,
      { isLost },
    )
  );
}

/** A call of a method that was not found. `isLost`: the receiver may be one that could not be followed. */
function callMissing(
  machine: Machine,
  receiver: Value,
  name: string,
  args: readonly Value[],
  node: TS.Node,
  { isLost }: { isLost: boolean },
): Value {
  const server = isLost ? assumedServer(machine, name, args, node) : undefined;
  if (server) return call(machine, server, UNKNOWN, args, { node, via: 'direct' });
  // Other methods of an unknown value are mostly those of plain data.
  const mayDoWork = (): boolean =>
    machine.memory.methodNames.has(name) ||
    (machine.request !== undefined && machine.language.fateOf(node) === 'awaited');
  return callUnknown(machine, receiver, args, node, { isWorthSaying: isLost && mayDoWork() });
}
