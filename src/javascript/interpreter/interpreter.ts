import { newProbe } from '../../analysis/calls/insensitive.js';
import { UNDEFINED } from '../../analysis/domain/values.js';
import { Engine } from '../../analysis/engine.js';
import { newLibraryValue } from '../../analysis/operations/libraries.js';
import type { CallSite } from '../../analysis/state/memory.js';
import type { LibraryValue, Place, Typed, Value } from '../../analysis/types.js';
import type { Catalog } from '../../catalog/catalog.js';
import type { Project } from '../../project/types.js';
import type { TS } from '../../project/typescript.js';
import { asType } from '../../syntax/places.js';
import { javascriptOf } from '../language/index.js';
import { JsMemory, type Machine, type Module } from '../machine.js';
import { member } from '../objects/members.js';
import { expand } from './annotations.js';
import { call, callMethod, construct } from './calls.js';
import { evaluate } from './expressions.js';
import { importValue, load } from './modules.js';
import { execute } from './statements.js';

/** Ties the parts of the machine together. */
export class Interpreter extends Engine implements Machine {
  readonly memory = new JsMemory(newProbe());
  readonly language = javascriptOf(this.memory);

  constructor(
    public project: Project,
    readonly catalog: Catalog,
  ) {
    super();
  }

  evaluate(node: TS.Expression): Value {
    this.enter();
    const value = evaluate(this, node);
    this.depth--;
    return value;
  }

  execute(node: TS.Statement): void {
    this.enter();
    execute(this, node);
    this.depth--;
  }

  call(callee: Value, self: Value, args: readonly Value[], site: CallSite): Value {
    return call(this, callee, self, args, site);
  }

  callBack(callee: Value, args: readonly Value[], node: Place): Value {
    return call(this, callee, UNDEFINED, args, { node, via: 'callback' });
  }

  callMethod(receiver: Value, name: string, args: readonly Value[], node: TS.Node): Value {
    return callMethod(this, receiver, name, args, node);
  }

  construct(callee: Value, args: readonly Value[], node: TS.Node): Value {
    return construct(this, callee, args, node);
  }

  member(value: Value, name: string, node: TS.Node): Value {
    return member(this, value, name, node);
  }

  importValue(specifier: Value, node: TS.Node): Value {
    return importValue(this, specifier, node);
  }

  load(file: string): Module | undefined {
    return load(this, file);
  }

  library(path: string): readonly [LibraryValue] {
    const { libraries } = this.memory;
    let value = libraries.get(path) as readonly [LibraryValue] | undefined;
    if (value) return value;
    const canonical = this.catalog.canonical(path);
    value = canonical === path ? [newLibraryValue(this, path, undefined)] : this.library(canonical);
    libraries.set(path, value);
    return value;
  }

  expand(typed: Typed): Value {
    return expand(this, asType(typed.type));
  }
}
