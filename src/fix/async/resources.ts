import { effectOfWords, SYSTEM_PATH, type CommandEffect } from '../../catalog/commands.js';
import { lastMemberOf } from '../../catalog/paths.js';
import type { Api } from '../../catalog/types.js';
import { inputsIn } from '../../flow/data.js';
import { peek } from '../../flow/heap.js';
import { HOLE, spellings } from '../../flow/text.js';
import type { Atom, LibraryCall, Value } from '../../flow/types.js';
import { atomsOf, definedPart, merge, NOTHING, onlyConstant, SETTING } from '../../flow/values.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { optionOf } from '../../queries/options.js';
import { findInBody } from '../../syntax/nodes.js';
import { filesInOptions, guessedUseOf, withUnresolved } from './library-files.js';

interface Path {
  /** With `HOLE` for what is not known. */
  spelling: string;
  /** Where the unknown parts come from, so far as that tells two paths to be one. */
  origin: string;
  /** The code that gives it. */
  written: string;
}

/** `tree`: a folder and all in it. `entry`: a look at one name. `folder`: it makes one. `ensure`: unless it is there. */
type Use = 'content' | 'append' | 'tree' | 'entry' | 'folder' | 'ensure';

/** What a call uses outside the process. */
export type Resource =
  | { kind: 'command'; writes: boolean; lines: string[]; words: string[] }
  | { kind: 'file'; writes: boolean; paths: Path[]; use: Use; decides: boolean };

const INPUT = 'input';
const DOTTED_NAME = /[#\w]+(?:\.[#\w]+)*/g;
const SHELL_NOISE = /\d?>\s*(?:&\d|\/dev\/null|nul\b)/g;

function effectOfLine(line: string): CommandEffect[] {
  const plain = line.replace(SHELL_NOISE, '');
  if (/[>`]|\$\(/.test(plain)) return ['writes'];
  const parts = plain.split(/[|&;\n]+/).filter((part) => part.trim());
  return parts.map((part) => effectOfWords(part.replace(/["']/g, '').trim().split(/\s+/)));
}

/** The ways in which a command may read. A list that is not known stands as two unknown words. */
function linesOf({ api, args: [program = NOTHING, list = NOTHING] }: LibraryCall): string[] {
  const arrays = api.process?.shell === 'always' ? NOTHING : definedPart(list);
  const tails = arrays.flatMap((atom) => {
    if (atom.kind === 'object' && atom.shape === 'plain') return '';
    if (atom.kind !== 'object' || !atom.exact) return `${HOLE} ${HOLE}`;
    const [first = [''], ...rest] = atom.items.map((item) => spellings(item));
    return first.map((word) => [word, ...rest.map((words) => words.join(' '))].join(' '));
  });
  const heads = program.length > 0 ? spellings(program) : [HOLE];
  return heads.flatMap((head) => (tails.length > 0 ? tails : ['']).map((tail) => `${head} ${tail}`));
}

/** The call that opened a descriptor. */
export const openerOf = (value: Value | undefined): LibraryCall | undefined =>
  atomsOf(value ?? NOTHING, 'library').find(({ origin }) => origin && /\.open(?:Sync)?$/.test(origin.callee.path))
    ?.origin;

function pathsOf(call: LibraryCall, known: Map<Atom, string[]>): Path[] {
  const opener = openerOf(call.args[0]);
  if (opener && opener !== call) return pathsOf(opener, known);
  const options = call.api.file ? [] : filesInOptions(call);
  const spelled = options.flatMap(({ option, file }) =>
    spellings(file, known).map((spelling) => ({ spelling, origin: option, written: '' })),
  );
  const positions = call.api.file?.paths.length ? call.api.file.paths : [0];
  const given = positions.flatMap((position) => {
    const value = definedPart(call.args.at(position) ?? NOTHING);
    if (options.length > 0 && atomsOf(value, 'object').length > 0) return [];
    const written = ts.isCallExpression(call.node) ? (call.node.arguments.at(position)?.getText() ?? '') : '';
    const origin = inputsIn(value).length > 0 ? INPUT : value.includes(SETTING[0]!) ? 'setting' : written;
    return (value.length > 0 ? spellings(withUnresolved(value), known) : [HOLE]).map((spelling) => ({
      spelling,
      origin,
      written,
    }));
  });
  return [...given, ...spelled];
}

/** As in `if (!exists(folder)) makeFolder()`, after which the code goes on alike whatever the answer was. */
function onlyPrepares(probe: TS.Node): boolean {
  const statement = ts.findAncestor(probe, ts.isStatement);
  if (!statement || !ts.isIfStatement(statement) || statement.elseStatement) return false;
  return !findInBody(statement, (it) => ts.isReturnStatement(it) || ts.isThrowStatement(it));
}

const nameOf = (calls: readonly LibraryCall[]): string => lastMemberOf(calls[0]!.callee.path).replace(/Sync$/, '');

const flagsOf = (calls: readonly LibraryCall[]): Value => merge(calls.flatMap(({ args }) => args.slice(1, 2)));

/** What a file call does, which is far cheaper to tell than to which file. */
export const useOf = (calls: readonly LibraryCall[]): Use =>
  useByName(nameOf(calls), calls[0]!.api, () => onlyConstant(peek(flagsOf(calls), 'recursive'))?.value === true);

export function useByName(name: string, api: Api, isRecursive: () => boolean): Use {
  if (api.probes) return 'entry';
  if (!api.file) return 'content';
  if (/^(?:mkdirp|mkdirs|ensureDir|mkdtemp)$/.test(name)) return 'ensure';
  if (name === 'mkdir') return isRecursive() ? 'ensure' : 'folder';
  if (name === 'appendFile') return 'append';
  const isContent = /File$|Json$|JSON$|^f|^(?:read|write)v?$|^(?:open|close|truncate|unlink|chmod|utimes)$/.test(name);
  return isContent ? 'content' : 'tree';
}

/** Undefined for a command that is harmless. */
export function commandOf(lines: string[], call: TS.Node): Resource | undefined {
  const effects = lines.flatMap(effectOfLine).filter((effect) => effect !== 'none');
  if (effects.length === 0) return undefined;
  return { kind: 'command', writes: effects.includes('writes'), lines, words: call.getText().match(DOTTED_NAME) ?? [] };
}

/** `known` keeps spellings from one call of this to the next. */
export function resourceOf(calls: readonly LibraryCall[], known: Map<Atom, string[]>): Resource | undefined {
  const [{ api, node }] = calls as [LibraryCall];
  if (api.process) return commandOf([...new Set(calls.flatMap(linesOf))], node);
  const guess = api.file ? undefined : guessedUseOf(calls[0]!);
  if (!api.file && !guess) return undefined;
  const paths = [
    ...new Map(
      calls.flatMap((call) => pathsOf(call, known)).map((path) => [path.spelling + path.origin, path]),
    ).values(),
  ];
  const writes =
    (api.file?.writes ?? guess === 'writes') ||
    (nameOf(calls) === 'open' && spellings(definedPart(flagsOf(calls))).some((flag) => flag !== 'r'));
  if (!writes && paths.every(({ spelling }) => SYSTEM_PATH.test(spelling))) return undefined;
  const use = useOf(calls);
  return { kind: 'file', writes, paths, use, decides: use === 'entry' && !onlyPrepares(node) };
}

export const hasOption = (call: LibraryCall, name: string): boolean =>
  optionOf(call, name).some((atom) =>
    atom.kind === 'constant' ? Boolean(atom.value) : atom.kind !== 'unknown' || atom.primitive,
  );

const partsOf = perObject(({ spelling }: Path) => spelling.replace(/[\\/]+$/, '').split(/[\\/]/));
const baseOf = (path: Path): string => partsOf(path).at(-1)!;
const endOf = (name: string): string => name.slice(name.lastIndexOf(HOLE) + 1);
const startOf = (name: string): string => name.split(HOLE)[0]!;

/** Paths are compared by their last names, since one may be relative and the other absolute. */
function maySpellSame(a: Path, b: Path): boolean {
  const [first, second] = [baseOf(a), baseOf(b)];
  if (!first.includes(HOLE) && !second.includes(HOLE)) return first === second;
  const agree = (part: (name: string) => string, test: 'startsWith' | 'endsWith'): boolean =>
    (first.includes(HOLE) && part(second)[test](part(first))) ||
    (second.includes(HOLE) && part(first)[test](part(second)));
  // What a caller chose may have a slash in it.
  return agree(endOf, 'endsWith') && (a.origin === INPUT || b.origin === INPUT || agree(startOf, 'startsWith'));
}

function mayHold(folder: Path, file: Path): boolean {
  const name = endOf(baseOf(folder));
  return /^\.*$|[*?]/.test(name) || file.spelling.includes(`${name}/`) || (file.origin === INPUT && !parentOf(file));
}

/** The name of the folder that it is in, where the code spells that. */
const parentOf = perObject((path: Path): string | undefined => {
  const name = partsOf(path).at(-2);
  return name?.includes(HOLE) || /^\.*$/.test(name ?? '') ? undefined : name;
});

/** The code points two paths at different places, and only an odd argument or setting could make them one. */
function seemApart(a: Path, b: Path): boolean {
  if (parentOf(a) && parentOf(b)) return parentOf(a) !== parentOf(b) && !mayHold(a, b) && !mayHold(b, a);
  const isOwn = (path: Path): boolean =>
    path.origin === 'setting' || (path.origin !== INPUT && endOf(baseOf(path)) !== '');
  return (a.origin === INPUT && isOwn(b)) || (b.origin === INPUT && isOwn(a));
}

type Command = Extract<Resource, { kind: 'command' }>;
export type File = Extract<Resource, { kind: 'file' }>;

/** Whether the code shows two calls to use one file. */
export const isSameFile = (a: File, b: File): boolean =>
  a.paths.some((one) =>
    b.paths.some(
      (other) => baseOf(one) === baseOf(other) && (endOf(baseOf(one)) !== '' || one.origin === other.origin),
    ),
  );

/** `sure`: the code shows that they must not overlap. `likely`: they should not, if that can be arranged. */
export type Conflict = 'sure' | 'likely' | undefined;

function meeting(a: File, b: File): Conflict {
  const holds = ({ use }: File, one: Path, other: Path): boolean =>
    use !== 'content' && use !== 'append' && mayHold(one, other);
  let conflict: Conflict;
  for (const one of a.paths) {
    for (const other of b.paths) {
      if (!maySpellSame(one, other) && !holds(a, one, other) && !holds(b, other, one)) continue;
      if (!seemApart(one, other)) return 'sure';
      conflict = 'likely';
    }
  }
  return conflict;
}

/** Whether two calls use one file, or may do so by names that are worked out, as those of a listing are. */
export const mayBeSameFile = (a: File, b: File): boolean => isSameFile(a, b) || meeting(a, b) === 'sure';

/** Whether the code shows two calls to use one file, or files in one folder whose names may be the same. */
export const mayMeetInFolder = (a: File, b: File): boolean =>
  isSameFile(a, b) ||
  a.paths.some((one) =>
    b.paths.some(
      (other) => parentOf(one) !== undefined && parentOf(one) === parentOf(other) && maySpellSame(one, other),
    ),
  );

/** Whether a command has a file's name in it, or the variable that holds the name. */
export function namesFile({ lines, words }: Command, { paths }: File): boolean {
  return paths.some((path) => {
    const name = endOf(baseOf(path));
    return words.includes(path.written) || (/\w{2}/.test(name) && lines.some((line) => line.includes(name)));
  });
}

/** Whether a command has the name of a file's folder in it, as `rm notes/*.md` has. */
const namesFolder = ({ lines }: Command, { paths }: File): boolean =>
  paths.some((path) => lines.some((line) => line.split(/[\s"'=/\\;&|<>]+/).includes(parentOf(path) ?? '/')));

export const isChosen = ({ paths }: File): boolean => paths.some(({ origin }) => origin === INPUT);

/** Whether it is one system call that touches no content, so that nothing can find it half done. */
export const isLight = ({ use }: Pick<File, 'use'>): boolean => use === 'entry' || use === 'folder' || use === 'ensure';

export interface Party {
  resource: Resource | undefined;
  /** It only adds to a file of the server's own, which nothing reads. */
  isLog: boolean;
}

function conflictOfFiles(a: File, b: File, together: boolean): Conflict {
  const removes = ({ use, writes }: File): boolean => use === 'tree' && writes;
  if (a.use === 'ensure' || b.use === 'ensure') {
    const claims = (a.decides || b.decides) && isSameFile(a, b);
    if (together && (claims || removes(a) || removes(b))) return meeting(a, b);
    if (isLight(a) && isLight(b) && !a.decides && !b.decides) return undefined;
  } else if (together || !(isLight(a) || isLight(b))) return meeting(a, b);
  // Nothing is found half done, but out of turn the later request could overtake the earlier.
  return mayBeSameFile(a, b) ? 'likely' : undefined;
}

/** `together`: they may run in one stretch. */
export function conflictOf(first: Party, second: Party, together: boolean): Conflict {
  const [a, b] = [first.resource, second.resource];
  if (!a || !b || !(a.writes || b.writes)) return undefined;
  if (a.kind === 'file') {
    if (b.kind === 'command') return conflictOf(second, first, together);
    if (first.isLog || second.isLog) return mayMeetInFolder(a, b) ? 'sure' : undefined;
    return conflictOfFiles(a, b, together);
  }
  if (b.kind === 'command') return 'sure';
  const isNamed = namesFile(a, b);
  if (second.isLog || b.use === 'ensure' || (isLight(b) && !together)) return isNamed ? 'likely' : undefined;
  return together || isNamed || namesFolder(a, b) || isChosen(b) ? 'sure' : 'likely';
}
