import { lastMemberOf } from '../../catalog/paths.js';
import { originsOf } from '../../flow/library-values.js';
import type { LibraryCall, Value } from '../../flow/types.js';
import { atomsOf } from '../../flow/values.js';
import { perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { membersOf } from './traps.js';

/** All that the methods of something from a library were given. */
const storedIn = perObject(({ uses }: LibraryCall): Value => uses.flatMap(({ args }) => args.flat()));

/** The project's methods that a call may run, where an unknown library hands back what it was given, as a cache does. */
export function storedMethodsAt({ callee }: LibraryCall): TS.Node[] {
  const origins = callee.known ? [] : originsOf(callee);
  const name = lastMemberOf(callee.path);
  return origins
    .slice(1)
    .flatMap((keeper) => atomsOf(membersOf(storedIn(keeper), name), 'function').map(({ node }) => node));
}
