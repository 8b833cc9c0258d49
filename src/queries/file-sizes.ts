import { HOLE } from '../analysis/domain/text.js';
import { atomsOf, isUnknown, merge, NOTHING, stringsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { hasTag, isNumeric, sizeTaintsIn, taintsIn } from '../analysis/taint/taints.js';
import type { Atom, LibraryCall, Value } from '../analysis/types.js';
import { SIZE } from '../catalog/heuristics.js';
import { perObject } from '../util/memo.js';
import { hrefsOf, lineageOf, methodOf, packageAt } from './calls.js';
import { startupSummariesOf } from './dispatchers.js';
import { optionOf } from './options.js';

/** Whether a path starts in a folder that its user picks, as by a setting, and not in the package. */
const startsElsewhere = (path: Value = NOTHING): boolean =>
  path.some((atom) => {
    if (atom.kind === 'text') return startsElsewhere(atom.parts[0]);
    if (atom.kind === 'url') return startsElsewhere(atom.base ?? atom.href);
    if (atom.kind === 'constant') return /^(?:[/~]|\w:)/.test(String(atom.value));
    if (atom.kind === 'library') return !atom.origin?.api.passes || startsElsewhere(atom.origin.args[0]);
    return isUnknown(atom, 'setting') || isUnknown(atom, 'any');
  });

const allCallsIn: (model: Model) => readonly LibraryCall[] = perObject((model) => [
  ...model.libraryCalls,
  ...[...startupSummariesOf(model)].flatMap(({ events }) => events.filter((event) => event.kind === 'library')),
]);

interface Write {
  call: LibraryCall;
  path: Value;
  spellings: string[];
}

const ADDS_NOTHING = /^(?:rm|unlink|remove|del|empty|truncate|l?ch(?:mod|own)|l?utime|(?:un)?lock)/;

/** The calls that fill a file, a copy or a move among them. */
const writesIn: (model: Model) => readonly Write[] = perObject((model) =>
  allCallsIn(model).flatMap((call) => {
    const { file } = call.api;
    if (!file?.writes || call.api.makesFolder || ADDS_NOTHING.test(methodOf(call))) return [];
    const path = call.args.at(file.paths.at(-1) ?? 0) ?? NOTHING;
    return { call, path, spellings: hrefsOf(path) };
  }),
);

const appends = (call: LibraryCall): boolean =>
  call.api.file?.puts === 'more' ||
  optionOf(call, 'append').some((atom) => atom.kind === 'constant' && atom.value) ||
  stringsOf(optionOf(call, 'flag')).some((flag) => flag.startsWith('a'));

/** Whether the package has the file or folder that a path names, with nothing large in it, and the server adds nothing. */
function isShipped(model: Model, read: LibraryCall, spelling: string, limit: number): boolean {
  const [tail] = SIZE.shippedFolder.exec(spelling) ?? [];
  if (tail === undefined || startsElsewhere(read.args[0])) return false;
  const isInside = (written: string): boolean => `/${written}/`.includes(`/${tail}/`);
  const fills = ({ path, spellings }: Write): boolean => spellings.some(isInside) && !startsElsewhere(path);
  if (writesIn(model).some(fills)) return false;
  return (model.project.largestFileAt(packageAt(model, read.node).folder, tail) ?? Infinity) <= limit;
}

const MAX_NESTING = 3;

/** Whether it is no more than constants, the arguments of one request, identifiers and times. */
function isBrief(value: Value, write: LibraryCall, depth = 0): boolean {
  const isBriefAtom = (atom: Atom): boolean => {
    const inner = (part: Value): boolean => isBrief(part, write, depth + 1);
    switch (atom.kind) {
      case 'constant':
        return true;
      case 'input':
      case 'size':
        return atom.kind === 'input' || isNumeric(atom);
      case 'library':
        return atom.origin !== undefined && lineageOf(atom.origin).some(({ api }) => api.makesId ?? api.clock);
      case 'object': {
        const isTime = (name: string): boolean =>
          SIZE.time.test(write.summary.language.propertyOf(atom, name)?.getText() ?? '');
        const cells = [...atom.properties]
          .flatMap(([name, cell]) => (!cell.first && isTime(name) ? [] : [cell.value]))
          .concat([atom.others.value]);
        const isFresh = !atom.shared && atom.shape === 'plain' && atom.fallback.length === 0;
        return isFresh && cells.every((cell) => cell.length === 0 || inner(cell));
      }
      case 'text': {
        if (!atom.data.some((data) => hasTag(data, 'json'))) return atom.parts.every(inner);
        // Serialised text keeps only its data, so the record is judged where it was serialised.
        const records = write.summary.events.flatMap((event) =>
          event.kind === 'library' && event.callee.path === 'JSON.stringify' ? event.args.slice(0, 1) : [],
        );
        return sizeTaintsIn([atom]).length === 0 && inner(merge(records));
      }
      default:
        return false;
    }
  };
  return depth <= MAX_NESTING && value.length > 0 && value.every(isBriefAtom);
}

/** Whether it may have a file filled by other means, as a command, a logger or a descriptor may. */
const mayFill = ({ api, callee }: LibraryCall): boolean =>
  api.file
    ? !api.file.writes && !api.yields && !api.probes
    : !api.passes && !api.prints && !api.registers && !/^(?:console\.|Promise|JSON\.|\w*Error$)/.test(callee.path);

/** What the server's own writes show of the file at a path: that it stays short, or that it grows. */
function writtenSize(model: Model, spelling: string): 'short' | 'grows' | undefined {
  const name = spelling.slice(spelling.lastIndexOf('/') + 1);
  if (name === '' || name.includes(HOLE)) return undefined;
  const writes = writesIn(model).filter(({ spellings }) => spellings.some((one) => `/${one}`.endsWith(`/${name}`)));
  const own = writes.filter(({ spellings }) => spellings.includes(spelling)).map(({ call }) => call);
  if (own.some(appends)) return 'grows';
  const isShort = ({ call }: Write): boolean =>
    call.api.file?.puts === 'whole' && !appends(call) && isBrief(call.args[1] ?? NOTHING, call);
  // A file that is only emptied is there for something else to fill.
  const hasContent = ({ args: [, content = NOTHING] }: LibraryCall): boolean =>
    content.some((atom) => atom.kind !== 'constant' || atom.value !== '');
  if (!own.some(hasContent) || !writes.every(isShort)) return undefined;
  return isHandedOn(model, name) ? undefined : 'short';
}

/** The constant strings in the arguments of the calls that may fill a file. */
const handedOnIn: (model: Model) => readonly string[] = perObject((model) => {
  const strings = new Set<string>();
  const seen = new Set<Atom>();
  const visit = (value: Value, depth: number): void => {
    for (const atom of value) {
      if (atom.kind === 'constant') strings.add(String(atom.value));
      else if (atom.kind === 'url') visit(atom.href, depth);
      else if (atom.kind === 'text' && seen.size < seen.add(atom).size) atom.parts.forEach((part) => visit(part, 2));
      else if (atom.kind === 'object' && depth < 2)
        for (const inner of [...atom.items, ...Array.from(atom.properties.values(), (cell) => cell.value)])
          visit(inner, depth + 1);
    }
  };
  for (const call of allCallsIn(model)) if (mayFill(call)) for (const value of call.args) visit(value, 0);
  return [...strings];
});

const isHandedOn = (model: Model, name: string): boolean => handedOnIn(model).some((text) => text.includes(name));

/** Whether only the package's author writes it: it lies beside the code, and neither the server nor what it runs fills it. */
function isAuthored(model: Model, read: LibraryCall, spelling: string, limit: number): boolean {
  const [path = NOTHING] = read.args;
  const segments = spelling.split('/').filter((it) => it !== '.' && it !== '..');
  if (startsElsewhere(path) || segments.includes('') || spelling === HOLE) return false;
  const isBesideCode = segments[0] === HOLE || atomsOf(path, 'url').some(({ base }) => base);
  const writes = writesIn(model);
  const start = segments.findIndex((it) => !it.includes(HOLE));
  // Nothing says which of the package's files it is, so any that the server writes may be it.
  if (start < 0) return isBesideCode && writes.every((write) => startsElsewhere(write.path));
  // Whatever lies in a folder may have been put there by anyone.
  if (segments.at(-1) === HOLE) return false;
  const end = segments.findIndex((it, index) => index > start && it.includes(HOLE));
  const spelled = segments.slice(start, end < 0 ? undefined : end);
  const name = spelled.at(-1)!;
  const isWritten = writes.some(({ spellings }) => spellings.some((one) => `/${one}/`.includes(`/${name}/`)));
  if (isWritten || isHandedOn(model, name)) return false;
  const bytes = model.project.largestFileAt(packageAt(model, read.node).folder, spelled.join('/'));
  // What is missing beside the code is made by its build.
  return bytes === undefined ? isBesideCode : bytes <= limit;
}

/** Whether an argument only picks one of the small files in a folder beside the code. */
function isAmongShipped(model: Model, read: LibraryCall, limit: number): boolean {
  const [path = NOTHING] = read.args;
  const isSmall = (spelling: string): boolean => {
    const folder = /^\0\/([^\0]+)\/[^/]*\0[^/]*\.\w+$/.exec(spelling)?.[1];
    const bytes = folder && model.project.largestFileAt(packageAt(model, read.node).folder, folder);
    return !!bytes && isAuthored(model, read, spelling, limit);
  };
  const startsFixed = (atom: Atom): boolean => atom.kind === 'text' && taintsIn(atom.parts[0]!).length === 0;
  return path.every(startsFixed) && hrefsOf(path).every(isSmall);
}

/** Whether the file that a call reads may be larger than `limit` bytes. */
export function isOpenFile(model: Model, read: LibraryCall, limit: number): boolean {
  const [path = NOTHING, ...options] = read.args;
  if (atomsOf(merge(options), 'object').some(({ properties }) => properties.has('end'))) return false;
  const isSmall = (spelling: string): boolean => {
    const written = writtenSize(model, spelling);
    return written
      ? written === 'short'
      : SIZE.systemFile.test(spelling) ||
          isShipped(model, read, spelling, limit) ||
          isAuthored(model, read, spelling, limit);
  };
  if (taintsIn(path).length > 0) return !isAmongShipped(model, read, limit);
  return path.length === 0 || !hrefsOf(path).every(isSmall);
}
