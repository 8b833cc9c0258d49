import { nextId } from '../../analysis/domain/values.js';
import type { LibraryValue, Native, Value } from '../../analysis/types.js';
import type { TS } from '../../project/typescript.js';
import type { Machine } from '../machine.js';

/** A call of one of the language's own functions. */
export interface BuiltinCall {
  readonly machine: Machine;
  readonly callee: LibraryValue;
  readonly args: readonly Value[];
  readonly node: TS.Node;
}

export type Builtins = Readonly<Record<string, (call: BuiltinCall) => Value>>;

/** A call of a method of a string, list, map or function. */
export interface MethodCall {
  readonly machine: Machine;
  readonly receiver: Value;
  readonly name: string;
  readonly args: readonly Value[];
  readonly node: TS.Node;
}

export type Methods = Readonly<Record<string, (call: MethodCall) => Value>>;

/** Gives each of these names, which spaces divide, the same behaviour. */
export function alike<T>(names: string, behaviour: T, prefix = ''): Record<string, T> {
  return Object.fromEntries(names.split(' ').map((name) => [prefix + name, behaviour]));
}

export const native = (target: Value, run: Native['run']): Value => [{ kind: 'native', id: nextId(), target, run }];
