import type { TS } from '../project/typescript.js';
import type { Activation } from './trace.js';
import type { Value } from './values.js';

/** A variable or a property. */
export interface Cell {
  value: Value;
  /** For a property that has been assigned since: what its object was made with. */
  first?: Value;
  /** Works the value out on first read: an import, a function declaration. */
  lazy?: () => Value;
  /** For a variable that only its own function assigns: that function's run, within which assignments replace it. */
  owner?: object;
  /** Code that has not run yet may change it, so its value never decides a branch for other functions. */
  mutable?: boolean;
  /** Its annotation, which stands in where nothing better is known. */
  type?: TS.TypeNode;
  /** It outlives a request. */
  shared?: boolean;
  /** The activations that have read it since it last changed in a way that matters. */
  readers?: Activation[];
}

export class Scope {
  readonly variables = new Map<string, Cell>();

  constructor(readonly parent: Scope | undefined) {}

  find(name: string): Cell | undefined {
    let cell = this.variables.get(name);
    for (let scope = this.parent; !cell && scope; scope = scope.parent) cell = scope.variables.get(name);
    return cell;
  }
}
