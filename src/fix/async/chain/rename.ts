// A function that turns async loses the `Sync` in its name.
import { asyncNameFor } from '../../../catalog/heuristics.js';
import type { Project } from '../../../project/types.js';
import { ts, type TS } from '../../../project/typescript.js';
import { functionName, isFunctionNode } from '../../../syntax/nodes.js';
import { spellingOf } from '../../../util/words.js';
import type { Draft } from '../../kit/draft.js';
import { walkMatches } from '../../kit/names.js';
import { exportAt, isFromLibrary } from '../../references/mentions.js';
import { allFilesOf, isTestFile } from '../../references/modules.js';
import type { Fn } from './callbacks.js';
import { functionIn } from './members.js';

/** Whether a mention of the name may be data, as a tool's name or a table's key is, or means something else. */
function pinsName(project: Project, node: TS.Node, name: string, functions: ReadonlySet<Fn>): boolean {
  if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) return node.text.includes(name);
  if (!ts.isIdentifier(node) || node.text !== name) return false;
  const { parent } = node;
  const isUse = ts.isImportSpecifier(parent) || ts.isBindingElement(parent) || ts.isPropertyAccessExpression(parent);
  const used = ts.isPropertyAccessExpression(parent) ? parent : (parent as TS.ImportSpecifier).name;
  if (isUse && isFromLibrary(project, used)) return true;
  if ((parent as TS.NamedDeclaration).name !== node) return false;
  if (ts.isObjectLiteralElement(parent) && ts.isObjectLiteralExpression(parent.parent))
    return (
      exportAt(
        ts.isPropertyAssignment(parent) ? parent.initializer : ts.isMethodDeclaration(parent) ? parent : node,
      ) === undefined
    );
  const other = isFunctionNode(parent) || ts.isVariableDeclaration(parent) ? functionIn(parent) : undefined;
  return other?.body !== undefined && !functions.has(other);
}

export interface Renaming {
  from: string;
  to: string;
  /** The files that spell the old name. */
  sources: TS.SourceFile[];
}

/** Undefined where the name stays: it has no `Sync`, the new one is taken, or more than these functions go by it. */
export function renamingOf(project: Project, fn: Fn, functions: ReadonlySet<Fn>): Renaming | undefined {
  const from = functionName(fn)?.replace(/^.*\./, '') ?? '';
  const to = asyncNameFor(from);
  if (to === undefined) return undefined;
  const files = allFilesOf(project).filter((file) => (project.text(file) ?? '').search(spellingOf(from)) >= 0);
  const sources = files.flatMap((file) => project.source(file) ?? []);
  let isPinned = sources.length < files.length;
  for (const source of sources) {
    walkMatches(source, spellingOf(to), (node) => (isPinned ||= ts.isIdentifier(node) && node.text === to));
    if (!isTestFile(project, source.fileName))
      walkMatches(source, spellingOf(from), (node) => (isPinned ||= pinsName(project, node, from, functions)));
  }
  return isPinned ? undefined : { from, to, sources };
}

/** Comments and the titles of tests follow too. */
export function writeRenaming(draft: Draft, { from, to, sources }: Renaming): void {
  for (const source of sources) {
    for (const { index } of source.text.matchAll(spellingOf(from)))
      draft.retouch(source, { start: index, end: index + from.length }, to);
  }
}
