// What a file call does with its paths: whether it changes them, or sends what they hold to another machine.
import { itemsOf, peek } from '../analysis/domain/objects.js';
import { atomsOf, NOTHING, stringsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { hasTag, isNumeric, sizeTaintsIn } from '../analysis/taint/taints.js';
import type { Atom, LibraryCall, Value } from '../analysis/types.js';

export function pathAt({ api, args }: LibraryCall, position: number): Value {
  const [argument, option] = [args.at(position) ?? NOTHING, api.file?.option];
  return option === undefined ? argument : peek(atomsOf(argument, 'object'), option);
}

export function writesAt({ api: { file }, args }: LibraryCall, position: number): boolean {
  if (file?.flags !== undefined) return stringsOf(args[file.flags] ?? NOTHING).some((flags) => /[wa+]/.test(flags));
  return file?.writes === true && file.source !== position;
}

/** As deep as a file in a blob in a form in a request's options lies. */
const MAX_DEPTH = 5;

/** The reads whose content leaves the machine: in a request, or in a form or the like that a request is given. */
export function uploadsOf(model: Model): Set<LibraryCall> {
  const uploads = new Set(model.libraryCalls.filter(({ api }) => api.file?.uploads));
  const seen = new Set<Atom>();
  const look = (value: Value, depth: number): void => {
    for (const atom of depth < MAX_DEPTH ? value : NOTHING) {
      if (seen.has(atom)) continue;
      seen.add(atom);
      if (atom.kind === 'object' && !atom.shared) {
        for (const cell of atom.properties.values()) look(cell.value, depth + 1);
        look(itemsOf(atom), depth + 1);
      } else if (atom.kind === 'library' && atom.origin && !atom.origin.task) {
        const { origin } = atom;
        // A reply or a parsed file is not what its call was given.
        if (origin.api.request ?? origin.api.vendor ?? origin.api.file ?? origin.api.passes) continue;
        for (const { args } of [origin, ...origin.uses]) for (const argument of args) look(argument, depth + 1);
      } else if (atom.kind === 'size' || atom.kind === 'text') {
        for (const taint of sizeTaintsIn([atom])) {
          const isContent = !isNumeric(taint) && !hasTag(taint, 'picked') && !hasTag(taint, 'encoded');
          if (taint.what === 'file' && isContent) uploads.add(taint.source);
        }
      }
    }
  };
  for (const { api, args } of model.libraryCalls)
    if (api.request ?? api.vendor) for (const argument of args) look(argument, 0);
  return uploads;
}
