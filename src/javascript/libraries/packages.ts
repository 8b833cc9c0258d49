import { isBuiltin } from 'node:module';
import type { LibraryCall } from '../../analysis/types.js';
import { packageNameOf, prefixesOf } from '../../catalog/paths.js';
import { memo } from '../../util/memo.js';
import type { Machine } from '../machine.js';

/** The path of a module that the project does not have, given its names. */
export function packagePath({ catalog, memory }: Machine, names: readonly string[]): string {
  const path = catalog.libraryPath(names);
  memory.packages.set(path, names[0]!.includes('://') ? names[0]! : packageNameOf(names[0]!));
  return path;
}

/** Tells for each call which package hides its work, if one does. */
export function packageHidingIn({ catalog, memory: { packages } }: Machine): (call: LibraryCall) => string | undefined {
  const hiding = new Map<string, boolean>();
  return ({ callee }) => {
    const module = prefixesOf(callee.path).findLast((prefix) => packages.has(prefix));
    const name = module && packages.get(module);
    return name && memo(hiding, module, () => !isBuiltin(name) && catalog.hides(module, name)) ? name : undefined;
  };
}
