import { ts, type TS } from '../../../project/typescript.js';
import { hasModifier } from '../../../syntax/nodes.js';
import { perObject } from '../../../util/memo.js';
import type { Draft } from '../../kit/draft.js';
import { globalAt } from '../../kit/names.js';
import { rangeOf } from '../../kit/splices.js';
import { statementsAround } from '../../kit/statements.js';
import type { Fn } from './callbacks.js';
import { retypeComment } from './comment-types.js';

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
export function retype(draft: Draft, signature: TS.SignatureDeclaration, { isShared }: { isShared: boolean }): void {
  const { type } = signature;
  if (!type || /Promise|Awaitable|Thenable|^(?:any|unknown)$/.test(type.getText())) return;
  if (!isShared) return promise(draft, type);
  const promised = `${globalAt(type, 'Promise')}<${type.getText()}>`;
  if (ts.isFunctionTypeNode(type) || ts.isConditionalTypeNode(type)) draft.wrap(type, '(', `) | ${promised}`);
  else draft.wrap(type, '', ` | ${promised}`);
}

export function makeAsync(draft: Draft, fn: Fn): void {
  const { text } = fn.getSourceFile();
  if (ts.isMethodDeclaration(fn)) draft.wrap(fn.name, 'async ');
  else if (hasModifier(fn, ts.SyntaxKind.ExportKeyword)) {
    const start = text.indexOf('function', fn.modifiers!.end);
    draft.replaceRange(fn, { start, end: start }, 'async ');
  } else {
    const { start } = rangeOf(fn);
    // Inside whatever is put around the function, and outside the brackets that a lone parameter may gain.
    const isBare = fn.parameters[0]?.getStart() === start;
    if (isBare) draft.wrapRange(fn, { start, end: fn.end - 1 }, 'async ', '');
    draft.replaceRange(fn, { start, end: start + 1 }, `${isBare ? '' : 'async '}${text[start]}`);
  }
  if (fn.type) promise(draft, fn.type);
  retypeComment(draft, fn);
}
