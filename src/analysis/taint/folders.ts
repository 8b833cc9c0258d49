// What a folder check does not cover: the argument that chooses the folder, and links that are resolved afterwards.
import { NOTHING, union, unionOf } from '../domain/values.js';
import type { LibraryCall, Taint, Value } from '../types.js';
import { Sanitizer } from './sanitizers.js';
import { hasTag, mapTaints, newInput, passed, tagged, taintsIn } from './taints.js';

/** The data in a call that compares a path with a folder, without what is in the folder too. */
export function comparedWithFolder({ api: { folderAt = 0 }, args }: LibraryCall): Value {
  const inFolder = new Set(taintsIn(args[folderAt] ?? NOTHING).map(({ subject }) => subject));
  return taintsIn(args[1 - folderAt] ?? NOTHING).filter(({ subject }) => !inFolder.has(subject));
}

/** A path once its links are resolved. One that was checked only as it was written is new data, and unchecked. */
export function withLinksResolved(path: Value, { guards }: LibraryCall): Value {
  const relinked = (data: Taint): Value => {
    if (data.kind !== 'input' || hasTag(data, 'real') || !passed(data, guards, Sanitizer.fenced)) return NOTHING;
    if (!data.views.has('relinked')) data.views.set('relinked', newInput(`${data.subject} real`, data.path, NOTHING));
    return [(['normalised', 'real', 'relinked'] as const).reduce(tagged, data.views.get('relinked')!)];
  };
  return unionOf(path, (atom) => {
    const fresh = unionOf(taintsIn([atom]), relinked);
    const real = mapTaints([atom], (data) => (data.kind === 'input' ? tagged(data, 'real') : data));
    // What was never checked is still reported as itself.
    const isChecked = taintsIn([atom]).every((data) => passed(data, guards, Sanitizer.contained));
    return fresh.length > 0 && isChecked ? fresh : union(real, fresh);
  });
}
