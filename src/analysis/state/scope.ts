import type { Cell } from '../types.js';

export class Scope {
  readonly variables = new Map<string, Cell>();

  constructor(readonly parent: Scope | undefined) {}

  find(name: string): Cell | undefined {
    let cell = this.variables.get(name);
    for (let scope = this.parent; !cell && scope; scope = scope.parent) cell = scope.variables.get(name);
    return cell;
  }
}
