import { atomsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { NO_GUARDS, Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, isNumeric, passed, sanitizationOf } from '../analysis/taint/taints.js';
import type { Atom, Call, InputTaint, LibraryCall, Summary, Taint, Text, Value } from '../analysis/types.js';
import { append, memo, perObject } from '../util/memo.js';
import { packageAt } from './calls.js';
import { pathAt, uploadsOf, writesAt } from './file-uses.js';
import { unawaitedChecksOf } from './unawaited-checks.js';

/** An argument within a path. */
interface PathPart {
  input: InputTaint;
  sanitizers: number;
  /** It is the start of the path, or follows only the working folder, the home folder or another such argument. */
  leads: boolean;
}

/** It starts the path, and nothing even tries to keep it in a folder. */
const choosesFolder = (part: PathPart): boolean =>
  part.leads &&
  !isConfined(part) &&
  !(part.sanitizers & (Sanitizer.folder | Sanitizer.sibling)) &&
  !hasTag(part.input, 'relinked');

/** Whether it names no folder that the server means to keep its caller in. */
function isNoFolder(atom: Atom, { data }: Text): boolean {
  if (atom.kind === 'constant') return /^(?:file:)?[./]*$/.test(String(atom.value ?? ''));
  // `resolve(process.cwd(), x)` is how a path that may be relative is read.
  const isResolved = data.some((one) => hasTag(one, 'resolved'));
  return isResolved && atom.kind === 'library' && atom.api.isUserFolder === true;
}

const sanitizersOf = (input: InputTaint, { guards }: LibraryCall): number =>
  sanitizationOf(input, guards)?.sanitizers ?? 0;

/** The arguments in each of a file call's paths. */
const partsOf: (call: LibraryCall) => PathPart[][] = perObject((call) =>
  (call.api.file?.paths ?? []).map((position) => {
    const parts: PathPart[] = [];
    const visited = new Set<Atom>();
    let isChosen = false;
    const add = (part: PathPart): void => {
      parts.push(part);
      isChosen ||= choosesFolder(part);
    };
    const read = (value: Value, { leads }: { leads: boolean }): void => {
      for (const atom of value) {
        if (atom.kind === 'input') add({ input: atom, sanitizers: sanitizersOf(atom, call), leads });
        else if (atom.kind === 'url') read(atom.href, { leads: leads && !atom.base });
        if (atom.kind !== 'text' || atom.data.length === 0 || visited.has(atom)) continue;
        visited.add(atom);
        let isOpen = leads;
        for (const part of atom.parts) {
          read(part, { leads: isOpen });
          // Past an argument that chooses the folder, nothing is fixed any more.
          if (isChosen) continue;
          isOpen &&= part.every((inner) => isNoFolder(inner, atom));
        }
      }
    };
    read(pathAt(call, position), { leads: true });
    return parts;
  }),
);

/** Whether an absolute path in it would be taken as it is. */
const mayBeAbsolute = ({ input, leads }: PathPart): boolean => leads || hasTag(input, 'resolved');

function isConfined(part: PathPart): boolean {
  const { input, sanitizers } = part;
  if (isNumeric(input) || (['basename', 'encoded', 'host', 'scheme'] as const).some((tag) => hasTag(input, tag)))
    return true;
  if (sanitizers & (Sanitizer.contained | Sanitizer.word)) return true;
  const isPrefixed = (sanitizers & Sanitizer.folder) !== 0;
  const isAnchored = !mayBeAbsolute(part) || isPrefixed || (sanitizers & Sanitizer.unrooted) !== 0;
  return (sanitizers & Sanitizer.descending) !== 0 && isAnchored;
}

/** The arguments in a file call's paths that nothing confines, and the position of each one's path. */
export const loosePartsOf = (call: LibraryCall): (PathPart & { position: number })[] =>
  (call.api.file?.paths ?? []).flatMap((position, index) =>
    partsOf(call)[index]!.flatMap((part) => (isConfined(part) ? [] : { ...part, position })),
  );

/** Whether an argument could leave a folder that it is joined to, by what it carries with it. */
export const canLeaveFolder = (input: InputTaint): boolean =>
  !isConfined({ input, sanitizers: input.sanitized?.sanitizers ?? 0, leads: true });

/**
 * How an argument gets out. `anywhere`: it is the whole path, and nothing tries to keep it in a folder. `root`: it is the
 * folder that the rest of the path is kept in.
 */
export type Escape = 'anywhere' | 'root' | 'joined' | 'separator' | 'unresolved' | 'absolute' | 'link';

function escapeOf({ input, sanitizers }: PathPart): Escape {
  if (sanitizers & (Sanitizer.folder | Sanitizer.sibling))
    return sanitizers & Sanitizer.sibling ? 'separator' : 'unresolved';
  if (hasTag(input, 'relinked')) return 'link';
  return sanitizers & Sanitizer.descending ? 'absolute' : 'joined';
}

export interface Traversal {
  input: InputTaint;
  escape: Escape;
  /** What the call does with this path. */
  use: 'reads' | 'writes' | 'uploads';
  /** With `anywhere`: a call in the same server whose path is kept in a folder. */
  precedent?: LibraryCall;
  /** A check of the argument that nothing waits for. */
  unawaited?: Call;
}

/** The arguments that can take a file call out of its folder. */
const traversalsOf: (call: LibraryCall) => Traversal[] = perObject((call) =>
  partsOf(call).flatMap((parts, index): Traversal[] => {
    const position = call.api.file!.paths[index]!;
    const use = writesAt(call, position) ? 'writes' : 'reads';
    const loose = parts.filter((part) => !isConfined(part));
    // Where the caller may choose the folder, as in `isAbsolute(x) ? x : join(root, x)`, no other check matters.
    const chooser = loose.find(choosesFolder);
    if (!chooser) return loose.map((part) => ({ input: part.input, escape: escapeOf(part), use }));
    const isFenced = (data: Taint): boolean =>
      data.subject !== chooser.input.subject && passed(data, call.guards, Sanitizer.fenced);
    const isRoot = atomsOf(pathAt(call, position), 'text').some(
      ({ data }) => data.includes(chooser.input) && data.some(isFenced),
    );
    const escape = isRoot && use === 'writes' ? 'root' : 'anywhere';
    return [chooser, ...loose.filter((part) => part !== chooser)].map(({ input }) => ({ input, escape, use }));
  }),
);

/** The arguments that are checked, before this call, to lie in a folder that the server chose. */
const fencedInputsOf = (call: LibraryCall): InputTaint[] =>
  partsOf(call)
    .filter((parts) => parts.every(isConfined))
    .flatMap((parts) => parts.flatMap(({ input, sanitizers }) => (sanitizers & Sanitizer.fenced ? input : [])));

function bySubject(
  calls: readonly LibraryCall[],
  inputsOf: (call: LibraryCall) => InputTaint[],
): Map<string, Set<LibraryCall>> {
  const groups = new Map<string, Set<LibraryCall>>();
  for (const call of calls) for (const { subject } of inputsOf(call)) memo(groups, subject, () => new Set()).add(call);
  return groups;
}

/** The file calls that an argument can take out of their folder. `anywhere`: also the reads that never had one. */
export function pathFaultsOf(model: Model, { anywhere }: { anywhere: boolean }): Map<LibraryCall, Traversal> {
  const calls = model.libraryCalls.filter(({ api }) => api.file && !api.probes);
  const folderOf = ({ node }: LibraryCall): string => packageAt(model, node).folder;
  const fenced = bySubject(calls, fencedInputsOf);
  const used = bySubject(calls, (call) => (call.api.makesFolder ? [] : traversalsOf(call).map(({ input }) => input)));
  // A server that confines one path does not mean to hand out the rest of the disk through another.
  const precedents = new Map([...fenced.values()].flatMap(([call]) => (call ? [[folderOf(call), call]] : [])));
  /** Whether every handler that makes the call also makes one of the others. */
  const goesWith = (call: LibraryCall, others: Iterable<{ summary: Summary }> | undefined): boolean =>
    others !== undefined &&
    !model.reachOf(
      [call.summary],
      (handler) => ![...others].some(({ summary }) => model.summariesOf(handler).has(summary)),
    );

  // A dispatcher may confine arguments in place, under names that it works out, before the tool sees them.
  const confiners = new Map<string, { summary: Summary }[]>();
  for (const summary of precedents.size > 0 ? model.summaries : []) {
    const inputs = inputsIn(summary.result.filter((atom) => atom.kind !== 'object')).filter((input) =>
      passed(input, NO_GUARDS, Sanitizer.contained),
    );
    for (const path of new Set(inputs.map((input) => input.path.join()))) append(confiners, path, { summary });
  }
  const guardsOf = ({ subject, path }: InputTaint): { summary: Summary }[] => [
    ...(fenced.get(subject) ?? []),
    ...(confiners.get(path.join()) ?? []),
    ...(confiners.get('*') ?? []),
  ];

  const linkTests = model.libraryCalls.filter(({ api }) => api.links === 'detects');
  const unawaited = unawaitedChecksOf(model);
  const uploads = uploadsOf(model);

  const faultOf = (call: LibraryCall, traversal: Traversal): Traversal | undefined => {
    const { input, escape } = traversal;
    // Making the folder for a file is part of writing the file.
    if (call.api.makesFolder && goesWith(call, used.get(input.subject))) return undefined;
    if (escape === 'link' && refusesLinks(call, input)) return undefined;
    const check = unawaited.get(input.subject)?.find((one) => goesWith(call, [one]));
    if (check) return { ...traversal, unawaited: check };
    if (escape !== 'anywhere') return traversal;
    const precedent = precedents.get(folderOf(call));
    // A handler that confines the argument somewhere may have done so in a way that is lost on the way here.
    if (precedent && goesWith(call, guardsOf(input))) return anywhere ? traversal : undefined;
    if (precedent) return { ...traversal, precedent };
    const use = uploads.has(call) ? 'uploads' : traversal.use;
    return anywhere || use !== 'reads' ? { ...traversal, use } : undefined;
  };
  const refusesLinks = (call: LibraryCall, { path }: InputTaint): boolean =>
    goesWith(
      call,
      linkTests.filter(({ args }) => inputsIn(args[0] ?? []).some((input) => input.path.join() === path.join())),
    );

  const faults = new Map<LibraryCall, Traversal>();
  for (const call of calls) {
    const found = traversalsOf(call).flatMap((traversal) => faultOf(call, traversal) ?? []);
    const fault = found.find(({ escape, use }) => escape !== 'anywhere' || use !== 'reads') ?? found[0];
    if (fault) faults.set(call, fault);
  }
  return faults;
}
