import { itemsOf } from '../analysis/domain/objects.js';
import { concat, spellings } from '../analysis/domain/text.js';
import {
  atomsOf,
  constant,
  isUnknownPrimitive,
  merge,
  NOTHING,
  stringsOf,
  unionOf,
} from '../analysis/domain/values.js';
import { isRecord } from '../analysis/schemas/shapes.js';
import { isAbsent } from '../analysis/taint/guards.js';
import { EXACT, lacking, Sanitizer } from '../analysis/taint/sanitizers.js';
import { hasTag, isNumeric, sanitizationOf } from '../analysis/taint/taints.js';
import type { Atom, InputTaint, LibraryCall, Value } from '../analysis/types.js';
import { isRemoteShell } from '../catalog/programs.js';
import { perObject } from '../util/memo.js';
import { optionInjectionOf, type OptionInjection } from './command-options.js';
import { spawnOptionOf } from './options.js';
import { after, afterValue, START, type Position } from './shell-syntax.js';

const SHELL = /(?:^|[/\\])(?:(?:ba|z|da|k|fi)?sh|cmd|powershell|pwsh)(?:\.exe)?$/i;
const RUNS_NEXT = /^(?:-[a-z]*c|\/[ck]|-command)$/i;

const isOn = (value: Value): boolean =>
  value.some((atom) =>
    atom.kind === 'constant' ? Boolean(atom.value) : atom.kind === 'input' || isUnknownPrimitive(atom),
  );

function mayUseShell(call: LibraryCall): boolean {
  const chosen = call.api.process?.spawnOptions === undefined ? call.chosen : undefined;
  const written = spawnOptionOf(call, 'shell').filter((atom) => !chosen?.copied.includes(atom));
  // A guard that leaves no choice has refused a shell.
  const isFixed = ({ subject }: InputTaint): boolean =>
    ((call.guards.subjects.get(subject)?.sanitizers ?? 0) & EXACT) === EXACT;
  const isRefused = (atom: Atom): boolean =>
    atom.kind === 'input' && (isFixed(atom) || isAbsent(call.guards, atom.subject, sanitizationOf(atom, call.guards)));
  return isOn([...written, ...(chosen?.options.get('shell') ?? NOTHING)].filter((atom) => !isRefused(atom)));
}

const commandLine = (words: readonly Value[]): Value =>
  concat(
    words.filter((word) => word.length > 0).flatMap((word, index) => (index === 0 ? [word] : [constant(' '), word])),
  );

const programsOf = ({ args: [first = NOTHING] }: LibraryCall): Value =>
  first.flatMap((atom) => (atom.kind === 'object' ? (atom.items[0] ?? []) : [atom]));

/** Whether its command is parsed by a shell on another machine. */
export const runsRemotely = (call: LibraryCall): boolean =>
  call.api.process?.remote === true || (!mayUseShell(call) && stringsOf(programsOf(call)).some(isRemoteShell));

/** The strings that a shell will parse for this call. */
function shellStringsOf(call: LibraryCall): Value {
  const { api, args } = call;
  const [first = NOTHING, second = NOTHING] = args;
  if (api.process?.shell === 'always') return first;
  const lists = atomsOf([...first, ...second], 'object').filter(({ shape }) => shape === 'array');
  const program = programsOf(call);
  if (api.process?.shell === 'option' && mayUseShell(call)) {
    const given = atomsOf(second, 'input').filter((input) => !isRecord(input));
    const lines = lists.map((list) => commandLine([program, ...list.items, list.others.value]));
    return merge(given.length > 0 || lists.length === 0 ? [...lines, commandLine([program, given])] : lines);
  }
  const names = stringsOf(program);
  // Of ssh's words, a last one with a space in it is no host, and so is a line for the remote shell.
  if (names.some(isRemoteShell))
    return unionOf(lists, ({ items }) =>
      (items.at(-1) ?? NOTHING).filter((atom) => spellings([atom]).some((it) => it.includes(' '))),
    );
  const isShell = names.length === 0 || names.some((name) => SHELL.test(name));
  return unionOf(isShell ? lists : [], (list) => {
    const isFlag = (item: Value = NOTHING): boolean => stringsOf(item).some((text) => RUNS_NEXT.test(text));
    // The flags of several shells follow each other where a list is spread from any of them.
    const flag = list.items.findIndex((item, index) => isFlag(item) && !isFlag(list.items[index + 1]));
    // With a program that is not known, only a leading `-c` marks it as a shell.
    if (flag < 0 || (names.length === 0 && flag > 0)) return NOTHING;
    // A POSIX shell takes what follows the script as plain values; the Windows shells parse it all.
    const parsesRest = names.some((name) => /cmd|powershell|pwsh/i.test(name));
    return parsesRest ? commandLine(list.items.slice(flag + 1)) : (list.items[flag + 1] ?? NOTHING);
  });
}

/** An argument that a shell will act on. */
export interface Injection extends Position {
  input: InputTaint;
  sanitizers: number;
  /** The first shell hands it on unharmed, to one that acts on it. */
  isInner: boolean;
}

/** The characters that take a shell from each kind of quotes to another command. */
const ESCAPES = { '': ['$`;&|\n'], '"': ['$`"', '$`;&|\n'], "'": ["'", '$`;&|\n'] };

const isPlain = (input: InputTaint, sanitizers: number): boolean =>
  isNumeric(input) || hasTag(input, 'encoded') || hasTag(input, 'scheme') || (sanitizers & Sanitizer.plain) !== 0;

function isHarmless(input: InputTaint, sanitizers: number, { quote }: Position): boolean {
  if (isPlain(input, sanitizers)) return true;
  // Quotes that a library adds are ordinary characters between other quotes.
  if (hasTag(input, 'quoted') && quote === '') return true;
  return ESCAPES[quote].some((characters) => (lacking(characters) & ~sanitizers) === 0);
}

/** For an argument that the outer shell leaves alone. An escape is used up by the first shell that reads it. */
function isHarmlessWithin(input: InputTaint, sanitizers: number, { quote, inner }: Position): boolean {
  // What a library quoted is no longer seen in the line that it stood in.
  if (!inner || isPlain(input, sanitizers) || (hasTag(input, 'quoted') && quote === '')) return true;
  const isUsedUp = inner.quote === quote && hasTag(input, 'converted') && !hasTag(input, 'requoted');
  return !isUsedUp && isHarmless(input, sanitizers, inner);
}

/** A character that a filter of shell characters still lets through; undefined where there is no such filter. */
export function missedBy({ sanitizers, quote }: Injection): string | undefined {
  if (quote !== '' || !(sanitizers & lacking(';&|'))) return undefined;
  return [...ESCAPES[''].join('')].find((character) => !(sanitizers & lacking(character)));
}

/** `text.split("'").join("'\\''")` shows as a piece with the escape after it. */
const isJoinedByEscape = (input: InputTaint, next: Value | undefined): boolean =>
  hasTag(input, 'item') && stringsOf(next ?? NOTHING).some((text) => /^'(?:\\'|"'")'$/.test(text));

interface ShellFaults {
  injections: Injection[];
  /** The arguments that are safe from the shell, and may still be options of its program. */
  options: OptionInjection[];
  /** The arguments that the shell hands on as they are, each with the command up to it. */
  handedOn: (Position & { input: InputTaint })[];
}

export const shellFaultsOf: (call: LibraryCall) => ShellFaults = perObject((call) => {
  const found: ShellFaults = { injections: [], options: [], handedOn: [] };
  const visited = new Map<Atom, Position>();
  const read = (value: Value, position: Position, next?: Value): Position => {
    const ends = value.map((atom): Position => {
      if (atom.kind === 'constant') return after(String(atom.value), position);
      if (atom.kind === 'text') {
        // `JSON.stringify` is recorded with its opening quote only.
        const isJson =
          atom.parts.length === 2 && atom.data.length > 0 && atom.data.every((data) => hasTag(data, 'json'));
        const end =
          visited.get(atom) ?? atom.parts.reduce((at, part, index) => read(part, at, atom.parts[index + 1]), position);
        visited.set(atom, end);
        return isJson ? afterValue(position) : end;
      }
      if (atom.kind === 'url') read(atom.href, position);
      if (atom.kind === 'object' && atom.shape === 'array' && !visited.has(atom)) {
        visited.set(atom, position);
        read(itemsOf(atom), position);
      }
      if (atom.kind === 'input' && !isJoinedByEscape(atom, next)) {
        const sanitizers = sanitizationOf(atom, call.guards)?.sanitizers ?? 0;
        if (!isHarmless(atom, sanitizers, position))
          found.injections.push({ input: atom, sanitizers, isInner: false, ...position });
        else if (!isHarmlessWithin(atom, sanitizers, position))
          found.injections.push({ input: atom, sanitizers, isInner: true, ...position.inner! });
        else if (position.word === '' && !hasTag(atom, 'quoted'))
          found.options.push(...optionInjectionOf(call, atom, position.words));
        if (isHarmless(atom, sanitizers, position)) found.handedOn.push({ input: atom, ...position });
      }
      return afterValue(position);
    });
    return ends[0] ?? position;
  };
  read(shellStringsOf(call), START);
  return found;
});

/** The argument, where a program goes, or as a shell's script, with no fixed word to end that command. */
const WHOLE_COMMAND =
  /(?:^|[;&|\n(])\s*(?:\S*(?:sh|cmd|powershell|[\0\uE000])(?:\.exe)? (?:-\w+ )*(?:-\w*c|\/c|-command) ["']?)?\uE000(?:(?: [-/]\w+)*[\s"']*[\0\uE000])*[\s"']*(?:$|[;&|\n)<]|\d?>)/i;

/** Whether the caller is meant to write the command: nothing narrows it, and the server adds no word of its own. */
export function isAnyCommand(call: LibraryCall, { input, sanitizers, starts, isInner }: Injection): boolean {
  if (sanitizers & (Sanitizer.piece | Sanitizer.prefix)) return false;
  if (isInner) return starts;
  const texts = spellings(shellStringsOf(call), new Map([[input, ['\uE000']]])).filter((it) => it.includes('\uE000'));
  return texts.length > 0 ? texts.some((text) => WHOLE_COMMAND.test(text)) : starts;
}
