// Code that an application keeps and never runs, such as an earlier server. It gives no handlers.
import { causedBy } from '../analysis/call-graph.js';
import { SERVER } from '../catalog/heuristics.js';
import type { Machine } from '../javascript/machine.js';
import type { Project } from '../project/types.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationOf } from '../syntax/declarations.js';
import { hasModifier, unwrap } from '../syntax/nodes.js';
import { outlineOf } from '../syntax/outline.js';
import { memo, perObject } from '../util/memo.js';
import { spellingOf } from '../util/words.js';
import { COMPUTED_IMPORT, importersIn } from './sources.js';

/** Whether a name that is declared in this file is spelled anywhere else in the project. */
export function isMentioned(project: Project, name: string, declaredIn: string): boolean {
  const mention = spellingOf(name);
  return project.files.some((file) => {
    const text = project.text(file) ?? '';
    return text.includes(name) && (text.match(mention)?.length ?? 0) > (file === declaredIn ? 1 : 0);
  });
}

const isDecorated = (cls: TS.ClassLikeDeclaration): boolean =>
  [cls, ...cls.members].some((node) => hasModifier(node, ts.SyntaxKind.Decorator));

/** A host takes a function or a record for its entry. A class is exported for another file to construct. */
function exportsEntry(statement: TS.Statement): boolean {
  if (ts.isFunctionDeclaration(statement)) return hasModifier(statement, ts.SyntaxKind.DefaultKeyword);
  if (!ts.isExportAssignment(statement)) return false;
  const value = unwrap(statement.expression);
  return !ts.isClassLike((ts.isIdentifier(value) ? declarationOf(value) : undefined) ?? value);
}

/** Whether a host or a framework may load the file by itself. */
function offersEntry(tree: TS.SourceFile): boolean {
  const exported = tree.text.matchAll(/\bexport\s+(?:(?:async|function|const)\s+)+(\w+)|\bexports\.(\w+)|\bas (\w+)/g);
  return (
    tree.statements.some(exportsEntry) ||
    outlineOf(tree).classes.some(isDecorated) ||
    [...exported].some(([, ...names]) => names.some((name) => name === 'default' || SERVER.hostEntry.test(name ?? '')))
  );
}

/**
 * Tells whether nothing can call a function, once each module's top level has run. `applications` are the packages that
 * have registered a handler by then: in any other, whoever uses the package is the caller.
 */
export function deadCodeIn({ project, memory }: Machine, applications: ReadonlySet<string>): (fn: TS.Node) => boolean {
  const importers = perObject(importersIn);
  const known = new Map<string, { isLoaded: boolean; isPublic: boolean }>();
  const serves = (file: string): boolean => {
    const summary = memory.modules.get(file)?.summary;
    return [...causedBy(summary ? [summary] : [])].some(({ events }) =>
      events.some((it) => it.kind === 'library' && (it.api.registers ?? it.api.servesStdio) !== undefined),
    );
  };
  const isStarted = (file: string): boolean => {
    const { commands, entries } = project.packageOf(file);
    const tree = project.source(file);
    return commands.includes(file) || entries.includes(file) || !tree || offersEntry(tree) || serves(file);
  };
  const isExported = (file: string): boolean => {
    const { commands, entries } = project.packageOf(file);
    return entries.includes(file) && !commands.includes(file);
  };
  const mayLoadAnything = (folder: string): boolean =>
    [...memory.modules.keys()].some(
      (file) => project.packageOf(file).folder === folder && COMPUTED_IMPORT.test(project.text(file) ?? ''),
    );
  return (fn) => {
    const { fileName } = fn.getSourceFile();
    const { folder } = project.packageOf(fileName);
    if (!applications.has(folder)) return false;
    const { isLoaded, isPublic } = memo(known, fileName, () => {
      const all = new Set([fileName]);
      for (const file of all) for (const importer of importers(project).get(file) ?? []) all.add(importer);
      return { isLoaded: [...all].some(isStarted), isPublic: [...all].some(isExported) };
    });
    const cls = ts.findAncestor(fn, ts.isClassDeclaration);
    const isUnusedClass = (): boolean =>
      cls?.name !== undefined &&
      !isDecorated(cls) &&
      !hasModifier(cls, ts.SyntaxKind.DefaultKeyword) &&
      !isMentioned(project, cls.name.text, fileName);
    return (!isLoaded || (!isPublic && isUnusedClass())) && !mayLoadAnything(folder);
  };
}
