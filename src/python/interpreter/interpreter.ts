import { newProbe } from '../../analysis/calls/insensitive.js';
import { Engine } from '../../analysis/engine.js';
import { newLibraryValue } from '../../analysis/operations/libraries.js';
import type { LibraryValue, Place, Value } from '../../analysis/types.js';
import type { Catalog } from '../../catalog/catalog.js';
import { memo } from '../../util/memo.js';
import { builtinOf } from '../builtins/functions.js';
import { PYTHON } from '../language/index.js';
import { given, PythonMemory, type Arguments, type Machine, type Site } from '../machine.js';
import type { PythonProject } from '../project.js';
import type { Expression, Statement } from '../syntax/nodes.js';
import { valuesOfType } from './annotations.js';
import { attribute } from './attributes.js';
import { call, callMethod } from './calls.js';
import { evaluate } from './expressions.js';
import { importModule } from './modules.js';
import { execute } from './statements.js';

/** Ties the parts of the machine together. */
export class PythonInterpreter extends Engine implements Machine {
  readonly memory = new PythonMemory(newProbe());
  readonly language = PYTHON;

  constructor(
    readonly project: PythonProject,
    readonly catalog: Catalog,
  ) {
    super();
  }

  evaluate(node: Expression): Value {
    this.enter();
    const value = evaluate(this, node);
    this.depth--;
    return value;
  }

  execute(statements: readonly Statement[]): void {
    const { frame } = this;
    for (const statement of statements) {
      if (!frame.alive) break;
      this.enter();
      execute(this, statement);
      this.depth--;
    }
  }

  call(callee: Value, args: Arguments, site: Site): Value {
    return call(this, callee, args, site);
  }

  callMethod(receiver: Value, name: string, args: Arguments, site: Site): Value {
    return callMethod(this, receiver, name, args, site);
  }

  isBuiltin(path: string): boolean {
    return builtinOf(path) !== undefined;
  }

  callBack(callee: Value, args: readonly Value[], node: Place): Value {
    return call(this, callee, given(...args), { node, via: 'callback' });
  }

  attribute(value: Value, name: string, node: Place): Value {
    return attribute(this, value, name, node);
  }

  importModule(name: string, node: Place): Value {
    return importModule(this, name, node);
  }

  library(path: string): readonly [LibraryValue] {
    return memo(this.memory.libraries, path, () => {
      const canonical = this.catalog.modulePath(path);
      return canonical === path ? [newLibraryValue(this, path, undefined)] : this.library(canonical);
    });
  }

  expand(annotation: Place): Value {
    return valuesOfType(this, annotation);
  }
}
