// Paths and addresses. A `Path` is the same value as its text, and its methods are known by their names.

import { asConfigured } from '../../analysis/domain/defaults.js';
import { exactList } from '../../analysis/domain/objects.js';
import { concat, onlyString } from '../../analysis/domain/text.js';
import {
  constant,
  definedPart,
  isUnknown,
  PRIMITIVE,
  SETTING,
  unionOf,
  UNKNOWN,
} from '../../analysis/domain/values.js';
import { urlMember } from '../../analysis/operations/data.js';
import { newArray } from '../../analysis/state/heap.js';
import { test, truthOf } from '../../analysis/taint/guards.js';
import { both, NO_GUARDS, Sanitizer } from '../../analysis/taint/sanitizers.js';
import { hasTag, inputsIn, mapTaints, tagged, taintsIn, withGuards } from '../../analysis/taint/taints.js';
import type { Place, Url, Value } from '../../analysis/types.js';
import type { Tag } from '../../catalog/types.js';
import { alike, type BuiltinCall, type Builtins, type Machine } from '../machine.js';
import { asText, textOf } from './formats.js';

/** An absolute part drops those before it, and nothing is folded away. */
export function joinedPath(machine: Machine, parts: readonly Value[], node: Place): Value {
  if (parts.length <= 1) return parts[0] ? definedText(parts[0]) : constant('.');
  const later = (part: Value): Value => part.map((atom) => (atom.kind === 'input' ? tagged(atom, 'resolved') : atom));
  return textOf(
    machine,
    node,
    parts.map(definedText).flatMap((part, index) => (index === 0 ? [part] : [constant('/'), later(part)])),
  );
}

function definedText(value: Value): Value {
  const defined = definedPart(value).map((atom) => (isUnknown(atom, 'any') ? PRIMITIVE[0]! : atom));
  return defined.length > 0 ? asText(defined) : PRIMITIVE;
}

function partOfPath(path: Value, tag: Tag): Value {
  const parts = inputsIn(path).map((input) => tagged(input, tag));
  return parts.length > 0 ? parts : PRIMITIVE;
}

/** The folder keeps what stands before the data. */
const folderPart = (path: Value): Value =>
  unionOf(path, (atom) => (atom.kind === 'constant' ? PRIMITIVE : mapTaints([atom], (data) => tagged(data, 'picked'))));

/** Undefined for a name that is no attribute of a path. */
export function pathAttribute(machine: Machine, path: Value, name: string, node: Place): Value | undefined {
  if (/^(?:name|stem|suffix)$/.test(name)) return partOfPath(path, 'basename');
  if (name === 'parent') return folderPart(path);
  if (name === 'parents') return [newArray(machine, node, [partOfPath(path, 'picked')])];
  return name === 'parts' ? [newArray(machine, node, [partOfPath(path, 'item')])] : undefined;
}

/** Only a path whose `..` has been folded away lies where it seems to. */
function insideTest(path: Value, folder: Value): Value {
  const inFolder = new Set(taintsIn(folder).map(({ subject }) => subject));
  const tested = taintsIn(path).filter(({ subject }) => !inFolder.has(subject));
  return test(tested, (data) => [
    hasTag(data, 'normalised') ? Sanitizer.contained | Sanitizer.fenced : Sanitizer.folder,
    0,
  ]);
}

export const PATH_METHODS: Builtins<{ receiver: Value }> = {
  ...alike('expanduser absolute as_posix', ({ receiver }: { receiver: Value }) => receiver),
  with_suffix: ({ receiver }) => concat([receiver, PRIMITIVE]),
  ...alike('joinpath with_name with_stem', ({ machine, receiver, args, node }: BuiltinCall & { receiver: Value }) =>
    joinedPath(machine, [receiver, ...args.positional], node),
  ),
  is_absolute: ({ receiver }) => test(receiver, () => [Sanitizer.rooted, Sanitizer.unrooted]),
  is_relative_to: ({ receiver, first }) => insideTest(receiver, first),
  relative_to({ machine: { frame }, receiver, first }) {
    frame.guards = both(frame.guards, truthOf(insideTest(receiver, first)).whenTrue ?? NO_GUARDS);
    return partOfPath(withGuards(receiver, frame.guards), 'relative');
  },
};

const URL_PARTS: Readonly<Record<string, string>> = {
  hostname: 'hostname',
  host: 'hostname',
  netloc: 'hostname',
  scheme: 'protocol',
};

export const isUrlPart = (name: string): boolean => Object.hasOwn(URL_PARTS, name);

export const partOfUrl = (machine: Machine, url: Url, name: string): Value =>
  urlMember(machine, url, isUrlPart(name) ? URL_PARTS[name]! : 'pathname');

export const urlOf = (href: Value, base?: Value): Url => ({ kind: 'url', href, base });

export const PATH_FUNCTIONS: Builtins = {
  ...alike(
    'pathlib.{Path,PurePath,PosixPath,PurePosixPath} anyio.Path os.path.join',
    ({ machine, args, node }: BuiltinCall) =>
      joinedPath(machine, args.rest.length > 0 ? [...args.positional, args.rest] : args.positional, node),
  ),
  'pathlib.Path.home': () => asConfigured(SETTING),
  'os.path.expanduser': ({ first }) => (onlyString(first) === '~' ? asConfigured(SETTING) : definedText(first)),
  ...alike('os.{fspath,path.expandvars,path.normcase}', ({ first }: BuiltinCall) => definedText(first)),
  'os.path.dirname': ({ first }) => folderPart(first),
  'os.path.basename': ({ first }) => partOfPath(first, 'basename'),
  'os.path.split': ({ machine, first, node }) => [
    newArray(machine, node, [folderPart(first), partOfPath(first, 'basename')], { exact: true }),
  ],
  'os.path.splitext': ({ machine, first, node }) => [
    newArray(machine, node, [definedText(first), partOfPath(first, 'basename')], { exact: true }),
  ],
  'os.path.commonpath': ({ first }) => partOfPath(first, 'picked'),
  'os.path.relpath': ({ first }) => partOfPath(first, 'relative'),
  ...alike('urllib.parse.{urlparse,urlsplit} {httpx,yarl}.URL', ({ first }: BuiltinCall) => [urlOf(first)]),
  'urllib.parse.urljoin': ({ first, second = UNKNOWN }) => [urlOf(second, first)],
  ...alike('urllib.parse.{urlunparse,urlunsplit}', ({ machine, first, node }: BuiltinCall) => {
    const [scheme, host, ...rest] = exactList(first)?.items ?? [];
    return scheme && host
      ? textOf(machine, node, [scheme, constant('://'), host, constant('/'), ...rest])
      : asText(first);
  }),
};
