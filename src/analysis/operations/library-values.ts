// The value that stands for something from a library.

import { nextId } from '../domain/values.js';
import type { Engine } from '../engine.js';
import type { LibraryCall, LibraryValue } from '../types.js';

const MAX_PATH_LENGTH = 100;

export function newLibraryValue(engine: Engine, spelling: string, origin: LibraryCall | undefined): LibraryValue {
  // A long chain keeps its root and its end, so that a loop cannot make paths without end.
  const short =
    spelling.length > MAX_PATH_LENGTH
      ? spelling.replace(/^([^.(]*).*(\.[^.]*)$/s, '$1.…$2').slice(0, MAX_PATH_LENGTH)
      : spelling;
  const path = engine.catalog.canonical(short);
  return {
    kind: 'library',
    id: nextId(),
    path,
    api: engine.catalog.api(path),
    known: engine.catalog.isKnown(path),
    origin,
    promisified: false,
    members: undefined,
  };
}
