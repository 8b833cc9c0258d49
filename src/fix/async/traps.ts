import { peek } from '../../flow/heap.js';
import { findMethod } from '../../flow/methods.js';
import type { Event, Value } from '../../flow/types.js';
import { atomsOf } from '../../flow/values.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { functionName, literalName } from '../../syntax/nodes.js';
import { Blocked } from '../kit/plan.js';
import { methodOf } from './changes.js';

const ACCESSORS = ['get', 'set'];
const TRAPS = Object.getOwnPropertyNames(Reflect);

/** The calls that take a proxy's handler, a property's descriptor or a table of descriptors, and at which position. */
const TAKERS: Readonly<Record<string, { position: number; names: readonly string[]; isTable?: true }>> = {
  Proxy: { position: 1, names: TRAPS },
  'Proxy.revocable': { position: 1, names: TRAPS },
  'Object.defineProperty': { position: 2, names: ACCESSORS },
  'Reflect.defineProperty': { position: 2, names: ACCESSORS },
  'Object.defineProperties': { position: 1, names: ACCESSORS, isTable: true },
};

const valuesIn = (table: Value): Value =>
  atomsOf(table, 'object').flatMap(({ properties }) => [...properties.values()].flatMap(({ value }) => value));

export const membersOf = (holder: Value, name: string): Value =>
  atomsOf(holder, 'object').flatMap((object) => findMethod(object.inherits, name) ?? peek([object], name));

/** The functions that the language itself calls, each with the call that installs it. */
const trapsIn = perObject((model: Model) => {
  const traps = new Map<TS.Node, TS.Node>();
  for (const [path, { position, names, isTable }] of Object.entries(TAKERS)) {
    for (const use of model.usesOf(path)) {
      const given = (use.kind === 'library' && use.args[position]) || [];
      const members = names.flatMap((name) => membersOf(isTable ? valuesIn(given) : given, name));
      for (const { node } of atomsOf(members, 'function')) traps.set(node, use.node);
    }
  }
  return traps;
});

const refusal = (place: TS.Node): Blocked => new Blocked(`used as an accessor or a trap at ${describePlace(place)}`);

/** Throws `Blocked` where the model has seen a function become a getter, a setter or a proxy's trap. */
export function checkTrap(model: Model, fn: TS.Node): void {
  const place = trapsIn(model).get(fn);
  if (place) throw refusal(place);
}

/** A wrapper that a loop puts in the place of each method has callers under other names than those it is known by. */
export function checkStandIn(model: Model, fn: TS.Node, names: ReadonlySet<string>): void {
  const calledAs = (call: TS.Node): string | undefined =>
    ts.isCallExpression(call) ? methodOf(call)?.name : undefined;
  const ownNameOf = (it: TS.Node): string | undefined => functionName(it)?.split('.').at(-1);
  for (const { node, callee } of model.callsTo(fn)) {
    const name = calledAs(node);
    if (!name || names.has(name) || name === ownNameOf(fn)) continue;
    // Code that merely hands a call on spells the name.
    const callsOriginal = (event: Event): boolean =>
      event.kind === 'call' && ownNameOf(event.callee.node) === name && calledAs(event.node) !== name;
    if (callee.events.some(callsOriginal))
      throw new Blocked(`the function at ${describePlace(fn)} wraps methods of any name`);
  }
}

/** Whether it is the `get` or `set` of a descriptor that is written out in its call, which need not have run. */
export function isDescribedAccessor(member: TS.Node): boolean {
  if (!ts.isObjectLiteralElement(member) || !ACCESSORS.includes(literalName(member.name) ?? '')) return false;
  const taker = ts.findAncestor(member, (it) => !ts.isObjectLiteralElement(it) && !ts.isObjectLiteralExpression(it))!;
  return ts.isCallExpression(taker) && /^Object\.(?:definePropert|create)/.test(taker.getText());
}

export function checkDescriptor(member: TS.Node): void {
  if (isDescribedAccessor(member)) throw refusal(member);
}

/** The property that a function is the getter of, in a class, a literal or a descriptor. */
export function getterNameOf(fn: TS.Node): string | undefined {
  if (ts.isGetAccessor(fn)) return literalName(fn.name);
  const member = ts.isMethodDeclaration(fn) ? fn : fn.parent;
  if (!isDescribedAccessor(member)) return undefined;
  const holder = member.parent.parent;
  return literalName(ts.isCallExpression(holder) ? holder.arguments[1] : (holder as TS.PropertyAssignment).name);
}
