import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { hasModifier, isFunctionNode } from '../../syntax/nodes.js';
import type { Draft } from '../kit/draft.js';
import { globalAt } from '../kit/names.js';
import { rangeOf, statementsAround } from '../kit/splices.js';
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

/** `@returns {string}` is a type too, in JavaScript that is checked. */
function retypeComment(draft: Draft, fn: Fn): void {
  const holder = ts.findAncestor(fn, (node) => {
    const isOwn = node === fn || !(isFunctionNode(node) || ts.isCallExpression(node));
    return isOwn ? ts.isStatement(node) || ts.isClassElement(node) || ts.isObjectLiteralElement(node) : 'quit';
  });
  const { text } = fn.getSourceFile();
  const comment = holder && ts.getLeadingCommentRanges(text, holder.pos)?.at(-1);
  const tag = comment && /@returns?\s*\{(?!\s*Promise\b)/.exec(text.slice(comment.pos, comment.end));
  if (!tag) return;
  const start = comment.pos + tag.index + tag[0].length;
  let end = start;
  for (let depth = 1; end < comment.end; end++) {
    depth += Number(text[end] === '{') - Number(text[end] === '}');
    if (depth === 0) return draft.replaceRange(fn, { start, end }, `Promise<${text.slice(start, end)}>`);
  }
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
