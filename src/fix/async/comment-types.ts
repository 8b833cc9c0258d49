// Types in JSDoc, which count in JavaScript that TypeScript checks.
import { describePlace } from '../../handlers/describe.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isFunctionNode, unwrap } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { Blocked } from '../kit/plan.js';
import { settledStyleOf } from '../kit/shared-module.js';
import type { Range } from '../kit/splices.js';
import { parseTemplate } from '../kit/template.js';
import type { Fn } from './callbacks.js';

interface Tag extends Range {
  type: string;
  /** The word after the type, as the name of a parameter is. */
  name: string | undefined;
}

/** The tags of one kind in a part of a text, each with what stands in its braces. */
function tagsIn(text: string, { pos, end: limit }: TS.TextRange, kind: string): Tag[] {
  return [...text.slice(pos, limit).matchAll(new RegExp(`@(?:${kind})\\s*\\{`, 'g'))].flatMap((match) => {
    const start = pos + match.index + match[0].length;
    for (let end = start, depth = 1; end < limit; end++) {
      depth += Number(text[end] === '{') - Number(text[end] === '}');
      if (depth > 0) continue;
      return { start, end, type: text.slice(start, end), name: /^\}\s*\[?([\w$]+)/.exec(text.slice(end, limit))?.[1] };
    }
    return [];
  });
}

function tagsOf(fn: TS.Node, kind: string): Tag[] {
  const holder = ts.findAncestor(fn, (node) => {
    const isOwn = node === fn || !(isFunctionNode(node) || ts.isCallExpression(node));
    return isOwn ? ts.isStatement(node) || ts.isClassElement(node) || ts.isObjectLiteralElement(node) : 'quit';
  });
  const { text } = fn.getSourceFile();
  const comment = holder && ts.getLeadingCommentRanges(text, holder.pos)?.at(-1);
  return comment ? tagsIn(text, comment, kind) : [];
}

/** The `string` of `{(name: string) => string}`. */
function resultOf(tag: Tag | undefined): Range | undefined {
  if (!tag) return undefined;
  const head = 'type Whole = ';
  const { type } = parseTemplate(head + tag.type).statements[0] as TS.TypeAliasDeclaration;
  const offset = tag.start - head.length;
  return ts.isFunctionTypeNode(type) ? { start: offset + type.type.getStart(), end: offset + type.end } : undefined;
}

/** Makes a function's `@returns`, or the function type of its `@type`, give a promise. */
export function retypeComment(draft: Draft, fn: Fn): void {
  const returned = tagsOf(fn, 'returns?')[0] ?? resultOf(tagsOf(fn, 'type')[0]);
  const written = returned && fn.getSourceFile().text.slice(returned.start, returned.end);
  if (returned && !/^\s*Promise\b/.test(written!)) draft.replaceRange(fn, returned, `Promise<${written}>`);
}

const ANYTHING = /^\s*(?:Function|any|\*)\s*$/;
const ANY_RESULT = /Promise|Awaitable|Thenable|(?:=>|\):)\s*(?:void|any|unknown|\*)\s*$/;

/** The `@type` of an async function must give a promise and nothing else, which a named one did not before. */
const hasNamedType = (fn: Fn): boolean => tagsOf(fn, 'type').some((it) => !resultOf(it) && !ANYTHING.test(it.type));

/** Whether it calls a parameter whose `@param`, or the `@typedef` that this names, does not allow a promise. */
function callsSynchronous(call: TS.CallExpression): boolean {
  const callee = unwrap(call.expression);
  const parameter = ts.isIdentifier(callee) ? declarationOf(callee) : undefined;
  if (!parameter || !ts.isParameter(parameter)) return false;
  const own = tagsOf(parameter.parent, 'param').find(({ name }) => name === callee.getText());
  if (!own) return false;
  const source = call.getSourceFile();
  const { type } = tagsIn(source.text, source, 'typedef').find(({ name }) => name === own.type.trim()) ?? own;
  return !ANYTHING.test(type) && !ANY_RESULT.test(type);
}

/** Throws `Blocked` where a comment that is not rewritten says that a function is synchronous. */
export function checkCommentTypes(project: Project, fn: Fn, calls: Iterable<TS.CallExpression>): void {
  const isChecked = (node: TS.Node): boolean => settledStyleOf(project, node.getSourceFile()).checked;
  const place = hasNamedType(fn) && isChecked(fn) ? fn : [...calls].filter(callsSynchronous).find(isChecked);
  if (place) throw new Blocked(`the JSDoc type at ${describePlace(place)} may not allow an async function`);
}
