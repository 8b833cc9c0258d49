// The files and programs that a library call uses, as the model sees them.
import { peek } from '../../analysis/domain/objects.js';
import { spellings } from '../../analysis/domain/text.js';
import { atomsOf, definedPart, NOTHING, onlyConstant } from '../../analysis/domain/values.js';
import type { Atom, LibraryCall, LibraryValue, Text, Value } from '../../analysis/types.js';
import { lockOfCommand } from '../../catalog/commands.js';
import { lastMemberOf } from '../../catalog/paths.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { nodeOf } from '../../syntax/places.js';
import { memo, perObject } from '../../util/memo.js';
import { openerOf } from '../async/calls/sites.js';
import { Use, type Access, type Resource } from './types.js';

const MAX_PATTERNS = 8;

/** The calls that give a name which no other request has. */
const MAKES_NAME = /\.(?:mkdtemp(?:Sync)?|random(?:UUID|Bytes)?)$/;

const PROGRAM_USES = { writes: Use.Write, holds: Use.Read, looks: Use.Named };

const resourcesIn = perObject<JsModel, Map<string, Resource>>(() => new Map());

const resourceOf = (model: JsModel, key: string, resource: Resource): Resource =>
  memo(resourcesIn(model), `${resource.kind} ${key}`, () => resource);

/** Texts share their parts, so each is looked into once. */
function libraryValuesIn(value: Value): LibraryValue[] {
  const atoms = new Set(value);
  for (const atom of atoms) if (atom.kind === 'text') atom.parts.forEach((part) => part.forEach((it) => atoms.add(it)));
  return atomsOf([...atoms], 'library');
}

/** Each text's patterns, by the depth at which it was met. */
const patternsIn = perObject<Text, string[][]>(() => []);

/** The ways in which a path reads, with `<…>` for each part that is not known, and `<$…>` for an argument. */
function patternsOf(value: Value, depth = 0): string[] {
  const of = (atom: Atom): string[] => {
    if (atom.kind === 'constant') return [String(atom.value)];
    if (atom.kind === 'input') return [`<$${atom.path.join('.')}>`];
    if (atom.kind === 'url') return patternsOf(atom.href, depth + 1);
    if (atom.kind !== 'text' || depth > 6) return ['<>'];
    return (patternsIn(atom)[depth] ??= atom.parts
      .map((part) => patternsOf(part, depth + 1))
      .reduce(
        (starts, ends) => starts.flatMap((start) => ends.map((end) => start + end)).slice(0, MAX_PATTERNS),
        [''],
      ));
  };
  const patterns = [...new Set(definedPart(value).flatMap(of))].slice(0, MAX_PATTERNS);
  return patterns.length > 0 ? patterns : ['<>'];
}

const stepsOf = (pattern: string): string[] => pattern.split(/[\\/]+/).filter((it) => it !== '' && it !== '.');

const isSpelled = (step: string | undefined): step is string => step !== undefined && !step.includes('<');

/** A file goes by its own name, since one path to it may be relative and another not. Failing that, by its folder's. */
function familyOf(pattern: string): string {
  const [name, folder] = stepsOf(pattern).reverse();
  return isSpelled(name) ? name : isSpelled(folder) ? `${folder}/*` : 'files';
}

/** `Date.now()` where it names a temporary file, which only the blocking kept two requests from sharing. */
export function clocksInTemporaryName({ args: [path = NOTHING] }: LibraryCall): TS.Node[] {
  const values = libraryValuesIn(path);
  const isTemporary =
    values.some((it) => it.path === 'os.tmpdir()') || patternsOf(path).every((it) => it.startsWith('/tmp/'));
  const clocks = values.flatMap(({ origin }) => (origin?.callee.path === 'Date.now' ? nodeOf(origin) : []));
  return isTemporary ? clocks.filter(({ parent }) => ts.isTemplateSpan(parent)) : [];
}

function useOf({ api, args, callee }: LibraryCall, position: number): number {
  const name = lastMemberOf(callee.path).replace(/Sync$/, '');
  if (api.probes) return api.passes ? 0 : Use.Probe;
  if (name === 'open')
    return spellings(definedPart(args[1] ?? NOTHING)).every((it) => it === 'r') ? Use.Read : Use.Write;
  if (!api.file!.writes) return api.walks ? Use.List : Use.Read;
  // Making a folder that may be there already comes out the same in any order.
  if (api.makesFolder)
    return name === 'mkdir' && !onlyConstant(peek(args[1] ?? NOTHING, 'recursive'))?.value ? Use.Write : 0;
  if (api.file!.puts) return api.file!.puts === 'more' ? Use.Append : Use.Write;
  if (/^(?:copyFile|cp|copy|(?:sym)?link)$/.test(name)) return position === 0 ? Use.Read : Use.Write | Use.Remove;
  if (/^(?:rename|move)$/.test(name) && position === 1) return Use.Write;
  return /^(?:[fl]?(?:ch|utimes|sync|datasync)|mkdtemp)/.test(name) ? 0 : Use.Remove;
}

/** The folders in which requests write files by names that are not known. Any file there may be one of those. */
const openFoldersIn = perObject((model: JsModel): ReadonlySet<string> => {
  const paths = model.libraryCalls.flatMap(({ api, args }) => (api.file?.puts ? patternsOf(args[0] ?? NOTHING) : []));
  return new Set(paths.map(familyOf).filter((it) => it.endsWith('/*')));
});

/** Whether a path is made of something random, here or in the constants that it names. */
function isRandom(argument: TS.Node | undefined, depth = 0): boolean {
  if (!argument || depth > 2) return false;
  const named = [...mentionsIn(argument).values()].map(([name]) => declarationOf(name!));
  return (
    argument.getText().includes('Math.random(') ||
    named.some((it) => it && ts.isVariableDeclaration(it) && isRandom(it.initializer, depth + 1))
  );
}

function fileAt(model: JsModel, pattern: string): Resource {
  const [own, folder] = [familyOf(pattern), familyOf(pattern.replace(/[^\\/]*$/, '<>'))];
  const family = openFoldersIn(model).has(folder) ? folder : own;
  // One request may use several files of a family, and only uses of the same one conflict.
  const key = family.endsWith('/*') || family === 'files' ? stepsOf(pattern).slice(-2).join('/') : family;
  return resourceOf(model, key, {
    kind: 'file',
    family,
    shape: family === 'files' ? key.replace(/^.*\/|<[^>]*>/g, '') : '',
    isFixed: !pattern.includes('<$'),
  });
}

function fileAccessesOf(model: JsModel, call: LibraryCall): Access[] {
  const opener = openerOf(call.args[0]);
  if (opener && opener !== call) return fileAccessesOf(model, opener).map((it) => ({ ...it, node: nodeOf(call) }));
  return call.api.file!.paths.flatMap((position): Access[] => {
    const path = call.args[position] ?? NOTHING;
    const use = useOf(call, position);
    const isPrivate = libraryValuesIn(path).some(
      ({ origin }) => origin?.api.makesId ?? MAKES_NAME.test(origin?.callee.path ?? ''),
    );
    if (
      use === 0 ||
      isPrivate ||
      isRandom((call.node as Partial<TS.CallExpression>).arguments?.[position]) ||
      (position === 0 && clocksInTemporaryName(call).length > 0)
    )
      return [];
    const files = patternsOf(path).map((it) => fileAt(model, use === Use.List ? `${it}/<>` : it));
    // A path that a setting may replace goes by its default.
    const named = files.filter(({ family }) => family !== 'files');
    return (named.length > 0 ? named : files).map((resource) => ({ node: nodeOf(call), use, resource }));
  });
}

function programAccessesOf(model: JsModel, call: LibraryCall): Access[] {
  const [node, { api }] = [nodeOf(call), call];
  const [program = NOTHING, list = NOTHING] = call.args;
  const lists = api.process!.shell === 'always' ? [] : atomsOf(list, 'object').filter(({ shape }) => shape === 'array');
  const tails = lists.length > 0 ? lists.map(({ items }) => items.map((item) => patternsOf(item).join('|'))) : [[]];
  const commands = patternsOf(program)
    .flatMap((line) => line.split(/&&|[;|\n]+/))
    .flatMap((command) => tails.map((tail) => [...command.trim().split(/\s+/), ...tail]));
  return commands.flatMap((words) => {
    const lock = lockOfCommand(words);
    // A command is taken to read the files that it names.
    const named = words
      .slice(1)
      .flatMap((word) => word.split(/(?:^|[\s;|&])+>*/))
      .map((word) => word.replace(/^-[\w-]*=|["']/g, ''))
      .filter((word) => /[./]/.test(word) && familyOf(word) !== 'files');
    const files = named.map((word) => ({ node, resource: fileAt(model, word), use: Use.Named }));
    if (!lock) return files;
    const resource = resourceOf(model, lock.name, { kind: 'program', family: lock.name, isFixed: true });
    return [...files, { node, resource, use: PROGRAM_USES[lock.use] }];
  });
}

export function accessesOf(model: JsModel, call: LibraryCall): Access[] {
  if (call.api.process) return programAccessesOf(model, call);
  return call.api.file ? fileAccessesOf(model, call) : [];
}
