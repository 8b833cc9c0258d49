// What one library call does to files and programs, as far as its own text and the catalog show.
import { HOLE } from '../../analysis/domain/text.js';
import { readOnlyCommand, type ReadOnlyCommand } from '../../catalog/commands.js';
import type { Api } from '../../catalog/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { isFunctionNode, literalName, unwrap } from '../../syntax/nodes.js';
import { declarationBehind, valueOf } from '../references/definitions.js';
import { isSpelled, listsOf, spellingsOf } from './spellings.js';

/** A file, or with `isTree` perhaps a folder and all in it. */
export interface Target {
  path: string;
  isTree: boolean;
}

export interface Effect {
  reads: Target[];
  writes: Target[];
  /** It reads state that is no file, and that a command may change. */
  observes?: boolean;
  mayReadStdin?: boolean;
}

/** The keys of options that are written out in place or in a constant; undefined where there may be others. */
export function keysOf(model: JsModel, options: TS.Expression | undefined): string[] | undefined {
  if (!options) return [];
  const declaration = declarationBehind(model, options);
  const isLocal = declaration && ts.findAncestor(declaration, isFunctionNode) !== undefined;
  const literal = declaration && !isLocal ? valueOf(model.project, declaration) : unwrap(options);
  if (literal && ts.isStringLiteralLike(literal)) return [];
  const keys =
    literal && ts.isObjectLiteralExpression(literal) ? literal.properties.map((it) => literalName(it.name)) : undefined;
  return keys?.every((key) => key !== undefined) ? keys : undefined;
}

const DISCARDED_OUTPUT = /\s[12]?>\s*(?:&[12]|\/dev\/null)(?=$|[\s;|&])/g;
/** A word with nothing that a shell would expand or obey, other than a wildcard. */
const WORD = /^(?:[\w@%+=:,./*?^\uE000-]|'[^'\0]*'|"[^"$`\\!\0]*")+/;

/** The simple commands of a line that holds nothing but plain words, pipes and lists. */
function commandsIn(line: string): string[][] | undefined {
  const commands: string[][] = [[]];
  for (let rest = line.replace(DISCARDED_OUTPUT, ''); (rest = rest.replace(/^[ \t]+/, '')) !== '';) {
    const [operator] = /^(?:&&|\|\|?|;)/.exec(rest) ?? [];
    const [word] = operator ? [operator] : (WORD.exec(rest) ?? []);
    if (word === undefined) return undefined;
    if (operator) commands.push([]);
    else
      commands.at(-1)!.push(word.replace(/'([^']*)'|"([^"]*)"|[*?]/g, (_, a?: string, b?: string) => a ?? b ?? HOLE));
    rest = rest.slice(word.length);
  }
  return commands;
}

function effectOfCommand(
  model: JsModel,
  call: TS.CallExpression,
  { shell, remote }: NonNullable<Api['process']>,
): Effect | undefined {
  const [program, second, third] = call.arguments;
  const list = shell !== 'always' && second && !ts.isObjectLiteralExpression(unwrap(second)) ? second : undefined;
  const keys = keysOf(model, list ? third : second);
  const tails = list ? listsOf(model, list) : [[]];
  if (!program || !keys || !tails || remote || keys.includes('shell')) return undefined;
  const heads = spellingsOf(model, program);
  const lines =
    shell === 'always' ? heads.map(commandsIn) : heads.flatMap((it) => tails.map((tail) => [[it, ...tail]]));
  const commands = lines.flatMap((line) => line?.map((words) => readOnlyCommand(words, isSpelled)) ?? [undefined]);
  if (!commands.every((it): it is ReadOnlyCommand => it !== undefined)) return undefined;
  const inFolder = (path: string): string => (keys.includes('cwd') && path !== '.git' ? `${HOLE}/${path}` : path);
  return {
    reads: commands.flatMap(({ paths }) => paths.map((path) => ({ path: inFolder(path), isTree: true }))),
    writes: [],
    observes: commands.some((it) => it.observes),
    mayReadStdin: commands.some((it) => it.mayReadStdin),
  };
}

/** Undefined where the call may do anything, as an unknown command may. */
export function effectOf(model: JsModel, call: TS.CallExpression, path: string): Effect | undefined {
  const { file, process, probes, yields } = model.catalog.api(path);
  if (call.arguments.some(ts.isSpreadElement)) return undefined;
  if (process) return effectOfCommand(model, call, process);
  if (!file) return undefined;
  const isTree = !(file.puts ?? probes ?? (yields === 'file' || undefined));
  const targets = (file.paths.length > 0 ? file.paths : [-1]).flatMap((index) => {
    const argument = call.arguments[index];
    return (argument ? spellingsOf(model, argument) : [HOLE]).map((it) => ({ path: it, isTree }));
  });
  // A flag can make a read create or empty its file, and what `open` gives can write.
  const mayWrite =
    /\.open(?:Sync)?$/.test(path) ||
    (yields === 'file' && keysOf(model, call.arguments[1])?.includes('flag') !== false);
  return file.writes || mayWrite ? { reads: [], writes: targets } : { reads: targets, writes: [] };
}
