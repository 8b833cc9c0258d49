import { FRAMEWORK_PACKAGES, type Catalog } from '../catalog/catalog.js';
import { SERVER } from '../catalog/heuristics.js';
import type { Machine } from '../javascript/machine.js';
import { MCP_WORD } from '../project/conventions.js';
import type { FunctionName, Settings } from '../project/facts.js';
import { skipped } from '../project/parse.js';
import { REGISTRY_PREFIX } from '../project/specifiers.js';
import type { Project } from '../project/types.js';
import { ts, type TS } from '../project/typescript.js';
import { functionName, isFunctionNode } from '../syntax/nodes.js';
import { outlineOf, type Outline } from '../syntax/outline.js';
import { append } from '../util/memo.js';
import { escapePattern } from '../util/words.js';

export interface Source {
  readonly file: string;
  readonly tree: TS.SourceFile;
  readonly outline: Outline;
}

function sourceOf({ project, memory }: Machine, file: string): Source[] {
  const tree = project.source(file);
  try {
    return tree ? [{ file, tree, outline: outlineOf(tree) }] : [];
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    memory.notices.push(skipped(file, 'its code is nested too deeply'));
    return [];
  }
}

function sourcesOf(machine: Machine, files: readonly string[]): Source[] {
  machine.project.prepare(files);
  return files.flatMap((file) => sourceOf(machine, file));
}

/** Names such as `use` and `update` are everywhere, and are found by following values alone. */
export const distinctNamesOf = ({ registrationNames }: Catalog): string[] =>
  [...registrationNames].filter((name) => SERVER.registration.test(name));

/** The words in the names of the functions that the settings speak of. */
const namesInSettings = ({ guards, limiters, handlers, registrars }: Settings): string[] =>
  [...guards, ...limiters, ...handlers, ...registrars].flatMap(({ name }) => name.split('.'));

const anyOf = (words: readonly string[]): string => words.map(escapePattern).join('|');

/** A project none of whose files matches this has no handlers, unless its settings name some. */
export const mayServeMcp = new RegExp(
  `${MCP_WORD.source}|(?:from|import|require)[ (]*['"]${REGISTRY_PREFIX}?(?:${anyOf(FRAMEWORK_PACKAGES)})[/@?'"]`,
  'i',
);

/** The files whose text says that they may register or dispatch, or that the settings may name. */
export function suspectFilesOf(project: Project, catalog: Catalog): readonly string[] {
  const frameworks = [...FRAMEWORK_PACKAGES, ...project.aliasesOf(FRAMEWORK_PACKAGES)];
  const hints = [
    `['"\`](?:${REGISTRY_PREFIX}|[./]+node_modules/)?(?:${anyOf([...frameworks, 'tools/call'])})[/@?'"\`]`,
    `\\b(?:${anyOf(distinctNamesOf(catalog))})(?:\\s*[(<!?)/]|\\s+as\\b)`,
    ...namesInSettings(project.settings).map(escapePattern),
  ];
  return project.filesMatching(new RegExp(hints.join('|')));
}

export const suspectsOf = (machine: Machine): Source[] =>
  sourcesOf(machine, suspectFilesOf(machine.project, machine.catalog));

/** The functions that a name in the settings stands for. */
export function functionsNamed(sources: readonly Source[], { file, name }: FunctionName): TS.FunctionLikeDeclaration[] {
  const found: TS.FunctionLikeDeclaration[] = [];
  const visit = (node: TS.Node): void => {
    if (isFunctionNode(node) && node.body && functionName(node) === name) found.push(node);
    ts.forEachChild(node, visit);
  };
  const lastName = name.slice(name.lastIndexOf('.') + 1);
  for (const source of sources)
    if ((file ?? source.file) === source.file && source.tree.text.includes(lastName)) visit(source.tree);
  return found;
}

const targetsOf = (project: Project, { file, outline }: Source): string[] => [
  ...outline.specifiers.flatMap((specifier) => project.resolve(specifier, file) ?? []),
  ...project.autoImportedBy(file),
];

export const COMPUTED_IMPORT =
  /\b(?:import|require)\s*\((?!\s*(?:'[^']*'|"[^"]*"|`[^`$]*`)\s*[,)])|\bimport\.meta\.glob\b/;

/** The files that may import each file, by their text alone. */
export function importersIn(project: Project): Map<string, string[]> {
  const importers = new Map<string, string[]>();
  for (const file of project.files) for (const target of project.importsOf(file)) append(importers, target, file);
  return importers;
}

/** The files among `seeds` and all that import them, those that nothing imports first, as a real start would take them. */
export function withImporters(machine: Machine, seeds: readonly Source[]): Source[] {
  const { project } = machine;
  const mayImport = importersIn(project);
  const all = new Map(seeds.map((source) => [source.file, source]));
  const imported = new Set<string>();
  for (const file of all.keys()) {
    for (const importer of sourcesOf(machine, mayImport.get(file) ?? [])) {
      if (!targetsOf(project, importer).includes(file)) continue;
      imported.add(file);
      all.set(importer.file, importer);
    }
  }
  const rank = ({ file }: Source): number =>
    project.packageOf(file).commands.includes(file) ? 0 : imported.has(file) ? 2 : 1;
  return project.files.flatMap((file) => all.get(file) ?? []).sort((a, b) => rank(a) - rank(b));
}

/** These files and all that they import. The rest of a project, such as its web pages, need not even be parsed. */
export function withImports(machine: Machine, entries: readonly Source[]): Source[] {
  const { project } = machine;
  const all = new Map(entries.map((source) => [source.file, source]));
  const seen = new Set(all.keys());
  for (let latest = entries; latest.length > 0;) {
    const targets = latest.flatMap((source) => targetsOf(project, source));
    latest = sourcesOf(
      machine,
      targets.filter((file) => !seen.has(file) && seen.add(file)),
    );
    for (const source of latest) all.set(source.file, source);
  }
  return project.files.flatMap((file) => all.get(file) ?? []);
}
