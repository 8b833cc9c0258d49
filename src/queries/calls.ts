import { originsOf } from '../analysis/domain/objects.js';
import { spellings } from '../analysis/domain/text.js';
import { atomsOf, NOTHING } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import type { LibraryCall, Place, Value } from '../analysis/types.js';
import { REQUEST } from '../catalog/libraries/fetch.js';
import { lastMemberOf } from '../catalog/paths.js';
import type { Package } from '../project/facts.js';

export const methodOf = ({ callee }: LibraryCall): string => lastMemberOf(callee.path);

/** The call and those that made its receiver, the nearest first. */
export const lineageOf = (call: LibraryCall): LibraryCall[] => [call, ...originsOf(call.callee)];

/** The `new Request(…)` calls that a value may come from. */
export const requestsIn = (value: Value = NOTHING): LibraryCall[] =>
  atomsOf(value, 'library').flatMap(({ path, origin }) => (path === REQUEST && origin ? origin : []));

/** The ways in which a string or a URL may read. */
export const hrefsOf = (value: Value): string[] =>
  spellings(value.flatMap((atom) => (atom.kind === 'url' ? atom.href : [atom])));

export const packageAt = ({ project }: Model, node: Place): Package => project.packageOf(node.getSourceFile().fileName);
