import { HOLE, onlyString, spellings } from '../../analysis/domain/text.js';
import { atomsOf, isReference, NOTHING, unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { isSelector } from '../../analysis/operations/comparisons.js';
import { taintsIn } from '../../analysis/taint/taints.js';
import type { Atom, Guess, Value } from '../../analysis/types.js';
import { SERVER } from '../../catalog/heuristics.js';
import type { TS } from '../../project/typescript.js';
import { memo } from '../../util/memo.js';
import type { Machine, Module } from '../machine.js';
import { anyMember } from '../objects/members.js';

const BUILD_FOLDER = /^(?:dist|build|out|lib|src|file:|\.{0,2})$/;

/** The modules that a computed specifier may name: those of the package that lie in the folders that it spells out. */
export function guessModule(machine: Machine, specifier: Value, node: TS.Node): Value {
  const { project } = machine;
  const importer = node.getSourceFile().fileName;
  const { folder } = project.packageOf(importer);
  const hints = spellings(specifier).map((spelling) =>
    spelling
      .split('/')
      .slice(0, -1)
      .filter((segment) => !segment.includes(HOLE) && !BUILD_FOLDER.test(segment)),
  );
  const narrowed = hints.every((hint) => hint.length > 0);
  const candidates = memo(machine.memory.candidates, JSON.stringify([importer, hints]), () =>
    project.files.filter((file) => {
      if (file === importer || project.packageOf(file).folder !== folder) return false;
      return hints.some((segments) => segments.every((segment) => file.includes(`/${segment}/`, folder.length)));
    }),
  );
  const name = machine.request?.name;
  const isNamed =
    isSelector(taintsIn(specifier)) || (name !== undefined && spellings(specifier).some((it) => it.includes(name)));
  return candidates.length > 0 ? [{ kind: 'guess', candidates, narrowed, isNamed, path: [] }] : UNKNOWN;
}

const exportOf = ([name]: Guess['path']): string | undefined => (name === '*' ? undefined : name);

/** Loads a module to read one of its exports, or any, where no import names it. */
export function readExport(machine: Machine, file: string, name?: string): Module | undefined {
  machine.memory.exportReads.push({ files: [file], name });
  return machine.load(file);
}

/** What the guess is, if the import loaded this file. */
export function guessedIn(machine: Machine, { path }: Pick<Guess, 'path'>, file: string, node: TS.Node): Value {
  const module = readExport(machine, file, exportOf(path));
  if (!module) return NOTHING;
  const exports =
    module.namespace.properties.size > 0 ? [module.namespace] : machine.member([module.holder], 'exports', node);
  return path.reduce(
    (value, name) => (name === '*' ? anyMember(machine, value, node) : machine.member(value, name, node)),
    exports,
  );
}

/** The files in which the guess is code. */
function filesOf(machine: Machine, guess: Guess, node: TS.Node): string[] {
  const names = guess.path.filter((name) => name !== 'default' && name !== '*');
  if (names.length === 0 && !guess.narrowed) return [];
  machine.memory.exportReads.push({ files: guess.candidates, name: exportOf(guess.path) });
  return guess.candidates.filter((file) => {
    const text = machine.project.text(file) ?? '';
    const mayExport = guess.narrowed || text.includes(names[0]!);
    return mayExport && guessedIn(machine, guess, file, node).some(isReference);
  });
}

/** Whether start-up hands a module something to register with, or calls a member that is named for tools. */
function mayLoadTools({ request, memory }: Machine, { path }: Guess, args: readonly Value[]): boolean {
  const isServer = (atom: Atom): boolean =>
    (atom.kind === 'library' && atom.origin !== undefined && atom.known) || isReference(atom);
  return (
    !request &&
    memory.serverPackages.size > 0 &&
    (args.flat().some(isServer) || path.some((it) => SERVER.registration.test(it)))
  );
}

/** Whether a value is the tool's whole input, or a record that has it as a member. */
function isWholeInput(value: Value): boolean {
  const members = atomsOf(value, 'object').flatMap(({ properties }) =>
    [...properties.values()].flatMap((cell) => cell.value),
  );
  return atomsOf([...value, ...members], 'input').some(({ path }) => path.length === 0);
}

/** The name that stands beside the guessed function in this file. */
function nameIn(machine: Machine, { path }: Guess, file: string, node: TS.Node): string | undefined {
  const beside = path.length > 0 ? guessedIn(machine, { path: [...path.slice(0, -1), 'name'] }, file, node) : NOTHING;
  return onlyString(beside);
}

/**
 * Where a dispatcher hands a module the tool's input, or picks it by the tool's name, each module that fits is analysed
 * as a tool of its own. Other code uses every module in a folder that it spells out. Any other import may load anything.
 */
export function resolveGuess(machine: Machine, guess: Guess, args: readonly Value[], node: TS.Node): Value {
  const { frame } = machine;
  const isHandlerItself =
    (machine.request?.name === undefined || machine.request.module !== undefined) &&
    frame.summary.callers[0]?.via === 'handler';
  const isDispatch = guess.isNamed || isHandlerItself || args.some(isWholeInput);
  const request = isDispatch ? machine.request : undefined;
  if (!request && !guess.narrowed && !mayLoadTools(machine, guess, args)) return UNKNOWN;
  const codeIn = (file: string): Value => guessedIn(machine, guess, file, node).filter(isReference);
  const chosen =
    request?.module !== undefined && guess.candidates.includes(request.module) ? codeIn(request.module) : NOTHING;
  const files = chosen.length > 0 ? undefined : filesOf(machine, guess, node);
  if (files?.length === 0) return UNKNOWN;
  if (!request) return unionOf(files ?? [], codeIn);
  frame.guesses = true;
  if (request.module === undefined)
    for (const file of files ?? []) request.modules.set(file, nameIn(machine, guess, file, node));
  return chosen;
}
