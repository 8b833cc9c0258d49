// Keeps an argument inside the folder that it is joined to.
import { concat, HOLE, spellings } from '../../analysis/domain/text.js';
import type { LibraryCall } from '../../analysis/types.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { loosePartsOf } from '../../queries/paths.js';
import { declarationOf } from '../../syntax/declarations.js';
import { unwrap } from '../../syntax/nodes.js';
import { writtenArgumentsOf } from '../../syntax/places.js';
import { bindingsOf } from '../kit/bindings.js';
import { Draft } from '../kit/draft.js';
import type { Helper } from '../kit/helper.js';
import { placeIn } from '../kit/place.js';
import { Blocked, planOf } from '../kit/plan.js';
import { quoted } from '../kit/style.js';
import type { Fix, FixPlan, FixScope } from '../types.js';
import { joinsOf, libraryCallsAt, type Join } from './joins.js';
import { appendInside, joinInside, resolveInside } from './path-helpers.js';

const GUARDED: Readonly<Record<string, Helper>> = { 'path.join': joinInside, 'path.resolve': resolveInside };

/** Whether a callee is of Node's `path` for this platform, which the guard uses. Its look-alikes write other slashes. */
function isNativePath(callee: TS.Expression): boolean {
  let root = unwrap(callee);
  while (ts.isPropertyAccessExpression(root)) root = unwrap(root.expression);
  const declaration = ts.isIdentifier(root) ? declarationOf(root) : undefined;
  const binding = bindingsOf(callee.getSourceFile()).find(({ local }) => local.parent === declaration);
  return /^(?:node:)?path$/.test(binding?.specifier ?? '') && !/posix|win32/.test(binding?.exported + callee.getText());
}

function guardCall(model: JsModel, draft: Draft, call: TS.CallExpression, name: TS.Expression): void {
  const helper = GUARDED[[...new Set(libraryCallsAt(model, call).map(({ callee }) => callee.path))].join()];
  const folder = call.arguments.slice(0, call.arguments.indexOf(name));
  if (!helper || !isNativePath(call.expression) || folder.some(ts.isSpreadElement))
    throw new Blocked(
      `the path at ${placeIn(model.project, call)} is not made by a plain join or resolve of node:path`,
    );
  const guard = draft.helper(call, helper);
  if (folder.length === 1) return draft.replace(call.expression, guard);
  draft.wrap(call, `${guard}(`);
  draft.wrap(folder.at(-1)!, '', ')');
}

/** Makes two arguments of a template, of which the second begins with this span. */
function splitTemplate(draft: Draft, span: TS.TemplateSpan): void {
  const { parent: template, expression, literal } = span;
  const isFirst = template.templateSpans[0] === span;
  const hole = span.pos - '${'.length;
  const start = isFirst ? quoted(template.head.text, draft.styleAt(span)) : '`';
  const from = isFirst ? template.getStart() : hole;
  if (literal.text !== '' || !ts.isTemplateTail(literal))
    return draft.replaceRange(span, { start: from, end: span.pos }, `${start}, \`\${`);
  draft.replaceRange(span, { start: from, end: expression.getStart() }, `${start}, `);
  draft.replaceRange(span, { start: expression.end, end: template.end }, '');
}

function guardText(model: JsModel, draft: Draft, { node, piece }: Join): void {
  // After a part that is not known, only a slash shows where the folder ends.
  const showsFolder = (start: string): boolean =>
    start.lastIndexOf('/') > start.lastIndexOf(HOLE) || !start.includes(HOLE);
  if (!piece.starts.every((start) => spellings(concat(start)).every(showsFolder)))
    throw new Blocked(`no slash shows where the folder ends at ${placeIn(model.project, node)}`);
  const { parent } = piece.node;
  if (ts.isTemplateSpan(parent)) splitTemplate(draft, parent);
  else {
    const { left, operatorToken } = parent as TS.BinaryExpression;
    const isAdjacent = operatorToken.getFullText().trim() === '+';
    draft.replaceRange(node, { start: isAdjacent ? left.end : operatorToken.getStart(), end: operatorToken.end }, ',');
  }
  draft.wrap(node, `${draft.helper(node, appendInside)}(`, ')');
}

function confine(model: JsModel, calls: readonly LibraryCall[], scope: FixScope): Fix {
  const parts = calls.flatMap(loosePartsOf);
  if (parts.some(({ leads }) => leads))
    throw new Blocked('the argument can be a whole path, and not only a name in a folder');
  const written = calls[0] ? writtenArgumentsOf(calls[0]) : [];
  const paths = parts.flatMap(({ position }) => written[position] ?? []);
  const joins = joinsOf(model, [...new Set(paths)], new Set(parts.map(({ input }) => input.subject)));
  if (joins.length === 0) throw new Blocked('the place where it is joined to its folder was not found');

  const draft = new Draft(model.project, scope);
  for (const join of joins) {
    if (ts.isCallExpression(join.node)) guardCall(model, draft, join.node, join.piece.node);
    else guardText(model, draft, join);
  }
  const places = [...new Set(joins.map(({ node }) => placeIn(model.project, node)))].join(', ');
  return {
    safety: 'unsafe',
    title: 'Keep the path inside its folder',
    caveat: `A path that leads out of the folder now throws at ${places}, whoever asks for it. A symbolic link inside the folder is still followed, wherever it leads`,
    edits: draft.edits(),
  };
}

/** Puts a guard where the folder and the argument meet, which may be far from these file calls. */
export function fixTraversal(model: JsModel, calls: readonly LibraryCall[], scope: FixScope): FixPlan {
  return planOf(() => confine(model, calls, scope));
}
