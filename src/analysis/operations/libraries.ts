// Calls of libraries: their events, and the data that they give or hand on.

import { concat, onlyString } from '../domain/text.js';
import { atomsOf, constant, isFunction, merge, NOTHING, PRIMITIVE } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { keep, RecordedLibraryCall } from '../events.js';
import { comparedWithFolder, withLinksResolved } from '../taint/folders.js';
import { Sanitizer } from '../taint/sanitizers.js';
import { mapTaints, newSizeTaint, sanitized, tagged, taintsIn } from '../taint/taints.js';
import type { LibraryCall, LibraryValue, Place, SizeTaint, Taint, Value } from '../types.js';
import { builtFrom } from './growth.js';

export { newLibraryValue } from './library-values.js';

/** The subject of a size that was looked up before reading: a file's from `stat`, a body's from its header. */
export const DECLARED_SIZE = { file: 'size of the file', body: 'size of the body' } as const;

export function declaredSize(subject: string, source: LibraryCall): SizeTaint {
  return tagged(tagged(newSizeTaint('file', source, subject), 'length'), 'number');
}

export function yielded(engine: Engine, call: LibraryCall): Value {
  const { yields, allocates } = call.api;
  if (allocates) return builtFrom(engine, call.node, call.args[0]);
  if (!yields || !engine.request) return NOTHING;
  const sizeCheck = call.guards.subjects.get(yields === 'file' ? DECLARED_SIZE.file : DECLARED_SIZE.body);
  return [
    sanitized(
      newSizeTaint(yields, call),
      yields === 'rows' || yields === 'output' || yields === 'picture' ? undefined : sizeCheck,
    ),
  ];
}

/** The data that a call hands on from its arguments. */
export function passedOn({ memory }: Engine, call: LibraryCall): Value {
  const { api, args } = call;
  const { passes } = api;
  if (!passes) return NOTHING;
  if (api.folderAt !== undefined) return mapTaints(comparedWithFolder(call), (data) => tagged(data, passes));
  if (passes === 'normalised' && args.length > 1 && !api.file) {
    const later = (part: Value): Value =>
      api.restartsAtRoot ? part.map((atom) => (atom.kind === 'input' ? tagged(atom, 'resolved') : atom)) : part;
    const joined = concat(args.flatMap((part, index) => (index === 0 ? [part] : [constant('/'), later(part)])));
    // Nothing lies above the root, so every `..` is folded away.
    const cleaned = onlyString(args[0]) === '/' ? { sanitizers: Sanitizer.descending, limit: 0 } : undefined;
    return mapTaints(
      joined,
      (data) => sanitized(tagged(data, passes), cleaned),
      memory.changedBy(cleaned ? 'rooted' : passes),
    );
  }
  const [href] = atomsOf(args[0] ?? NOTHING, 'url').map((url) => onlyString(url.href));
  if (href?.endsWith('/') && api.keepsSlash) return concat([PRIMITIVE, constant('/')]);
  if (passes === 'normalised' || api.keepsFolder) {
    const holding = (args[0] ?? NOTHING).flatMap((atom): Value =>
      atom.kind === 'text' && atom.data.length > 0 ? [atom] : taintsIn([atom]),
    );
    const path = mapTaints(holding, (data) => tagged(data, passes), memory.changedBy(passes));
    return api.links === 'resolves' ? withLinksResolved(path, call) : path;
  }
  // The length that a library measures is in bytes.
  const counted = (data: Taint): Taint => (passes === 'length' && data.kind === 'size' ? tagged(data, 'number') : data);
  return taintsIn(merge(args)).map((data) => counted(tagged(data, passes)));
}

/** A path that is known to lie in a folder. What also chooses the folder is not confined by that. */
export function confinedTo(folder: Value, path: Value): Value {
  const inFolder = new Set(taintsIn(folder).map(({ subject }) => subject));
  const sanitization = { sanitizers: Sanitizer.contained, limit: 0 };
  return mapTaints(path, (data) =>
    data.kind === 'size' || inFolder.has(data.subject) ? data : sanitized(data, sanitization),
  );
}

export function recordLibraryCall(
  engine: Engine,
  callee: LibraryValue,
  args: readonly Value[],
  node: Place,
): LibraryCall {
  const call = keep(engine, new RecordedLibraryCall(engine, callee, args, node));
  callee.origin?.uses.push(call);
  // An emitter keeps its listeners.
  if (call.task && callee.origin && !call.api.registers && args.some((value) => value.some(isFunction)))
    engine.memory.tasks.noteChange(callee.origin.task);
  return call;
}
