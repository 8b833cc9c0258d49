import { packageNameOf } from '../catalog/paths.js';
import type { Machine } from '../flow/machine.js';
import { outlineOf, type Outline } from '../flow/outline.js';
import { functionName, isFunctionNode } from '../flow/syntax.js';
import { append } from '../project/memo.js';
import type { FunctionName } from '../project/types.js';
import { ts, type TS } from '../project/typescript.js';

export interface Source {
  readonly file: string;
  readonly tree: TS.SourceFile;
  readonly outline: Outline;
}

/** Parses and outlines the project, and tells the machine what holds across its files. */
export function readSources(machine: Machine): Source[] {
  const { project, memory, catalog } = machine;
  const isFramework = (name: string): boolean => catalog.frameworkSpecifiers.includes(name);
  return project.files.flatMap((file) => {
    const tree = project.source(file);
    if (!tree) return [];
    try {
      const outline = outlineOf(tree);
      for (const name of outline.assignedProperties) memory.assignedProperties.add(name);
      for (const name of outline.methodNames) memory.methodNames.add(name);
      const { folder, dependencies } = project.packageOf(file);
      const isKnown = memory.serverPackages.has(folder);
      if (!isKnown && [...outline.specifiers.map(packageNameOf), ...dependencies.keys()].some(isFramework))
        memory.serverPackages.add(folder);
      return [{ file, tree, outline }];
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      memory.notices.push({
        file,
        position: 0,
        kind: 'skipped',
        message: 'This file was skipped: its code is nested too deeply.',
      });
      return [];
    }
  });
}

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

/** The files among `seeds` and all that import them, those that nothing imports first, as a real start would take them. */
export function withImporters(machine: Machine, sources: readonly Source[], seeds: readonly Source[]): Source[] {
  const importers = new Map<string, Source[]>();
  for (const source of sources) {
    for (const specifier of source.outline.specifiers) {
      const target = machine.project.resolve(specifier, source.file);
      if (target !== undefined) append(importers, target, source);
    }
  }
  const all = new Set(seeds);
  for (const { file } of all) for (const importer of importers.get(file) ?? []) all.add(importer);
  const rank = ({ file }: Source): number =>
    machine.project.packageOf(file).commands.includes(file) ? 0 : importers.has(file) ? 2 : 1;
  return sources.filter((source) => all.has(source)).sort((a, b) => rank(a) - rank(b));
}
