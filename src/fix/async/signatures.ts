import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { hasModifier, isFunctionNode } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { globalAt } from '../kit/names.js';
import { rangeOf, type Range } from '../kit/splices.js';
import { statementsAround } from '../kit/statements.js';
import { parseTemplate } from '../kit/template.js';
import type { Fn } from './callbacks.js';

const PROMISE = /Promise|Awaitable|Thenable|^(?:any|unknown|void)$/;

/** Whether a function of this type may already be async. */
export const admitsPromise = ({ type }: TS.SignatureDeclaration): boolean => !type || PROMISE.test(type.getText());

const bodilessIn = perObject(({ statements }: TS.Block) =>
  statements.filter(ts.isFunctionDeclaration).filter(({ body }) => !body),
);

export const overloadsOf = (fn: Fn): TS.FunctionDeclaration[] =>
  ts.isFunctionDeclaration(fn) && statementsAround(fn)
    ? bodilessIn(fn.parent as TS.Block).filter(({ name }) => name?.text === fn.name?.text)
    : [];

const isPromise = (type: TS.TypeNode): boolean => ts.isTypeReferenceNode(type) && type.typeName.getText() === 'Promise';

/** The type of an async function that gives what a function of this type gave. */
function promise(draft: Draft, type: TS.TypeNode): void {
  if (isPromise(type)) return;
  const parts = ts.isUnionTypeNode(type) ? type.types : [type];
  const whole = parts.find(
    (part) => isPromise(part) && parts.every((it) => it === part || part.getText() === `Promise<${it.getText()}>`),
  );
  const name = globalAt(type, 'Promise');
  if (whole) draft.replace(type, whole.getText());
  else if (parts.some(isPromise) || /^\w*(?:Promise|Awaitable)\w*</.test(type.getText())) {
    draft.wrap(type, `${name}<${globalAt(type, 'Awaited')}<`, '>>');
  } else draft.wrap(type, `${name}<`, '>');
}

/** Makes a type that describes a function give a promise: instead, or where it is shared, as well. */
export function retype(draft: Draft, signature: TS.SignatureDeclaration, isShared: boolean): void {
  const { type } = signature;
  if (!type || /Promise|Awaitable|Thenable|^(?:any|unknown)$/.test(type.getText())) return;
  if (!isShared) return promise(draft, type);
  const promised = `${globalAt(type, 'Promise')}<${type.getText()}>`;
  if (ts.isFunctionTypeNode(type) || ts.isConditionalTypeNode(type)) draft.wrap(type, '(', `) | ${promised}`);
  else draft.wrap(type, '', ` | ${promised}`);
}

/** What stands in the braces that a tag of a comment opens. */
function typeUnder(tag: RegExp, text: string, comment: TS.CommentRange): Range | undefined {
  const match = tag.exec(text.slice(comment.pos, comment.end));
  if (!match) return undefined;
  const start = comment.pos + match.index + match[0].length;
  for (let end = start, depth = 1; end < comment.end; end++) {
    depth += Number(text[end] === '{') - Number(text[end] === '}');
    if (depth === 0) return { start, end };
  }
  return undefined;
}

/** The `string` of `@type {(name: string) => string}`. */
function resultIn(text: string, comment: TS.CommentRange): Range | undefined {
  const whole = typeUnder(/@type\s*\{/, text, comment);
  if (!whole) return undefined;
  const head = 'type Whole = ';
  const { type } = parseTemplate(head + text.slice(whole.start, whole.end)).statements[0] as TS.TypeAliasDeclaration;
  const offset = whole.start - head.length;
  return ts.isFunctionTypeNode(type) ? { start: offset + type.type.getStart(), end: offset + type.end } : undefined;
}

/** `@returns {string}` is a type too, in JavaScript that is checked. */
function retypeComment(draft: Draft, fn: Fn): void {
  const holder = ts.findAncestor(fn, (node) => {
    const isOwn = node === fn || !(isFunctionNode(node) || ts.isCallExpression(node));
    return isOwn ? ts.isStatement(node) || ts.isClassElement(node) || ts.isObjectLiteralElement(node) : 'quit';
  });
  const { text } = fn.getSourceFile();
  const comment = holder && ts.getLeadingCommentRanges(text, holder.pos)?.at(-1);
  const returned = comment && (typeUnder(/@returns?\s*\{/, text, comment) ?? resultIn(text, comment));
  const written = returned && text.slice(returned.start, returned.end);
  if (returned && !/^\s*Promise\b/.test(written!)) draft.replaceRange(fn, returned, `Promise<${written}>`);
}

export function makeAsync(draft: Draft, fn: Fn): void {
  const { text } = fn.getSourceFile();
  if (ts.isMethodDeclaration(fn)) draft.wrap(fn.name, 'async ');
  else if (hasModifier(fn, ts.SyntaxKind.ExportKeyword)) {
    const start = text.indexOf('function', fn.modifiers!.end);
    draft.replaceRange(fn, { start, end: start }, 'async ');
  } else {
    const { start } = rangeOf(fn);
    // As the innermost wrapper, so that whatever is put around the function stays outside.
    draft.replaceRange(fn, { start, end: start + 1 }, `async ${text[start]}`);
  }
  if (fn.type) promise(draft, fn.type);
  retypeComment(draft, fn);
}
