// Changes to a call's arguments, broken into lines as Black would.

import { contains } from '../../analysis/places.js';
import type { Place } from '../../analysis/types.js';
import { Blocked } from '../../fix/kit/plan.js';
import { is, ownAncestorsOf, type Node, type Of, type Statement } from '../syntax/nodes.js';
import type { Draft } from './draft.js';
import { indentAt, lineEndAt, lineStartAt, styleOf } from './style.js';

const writtenArguments = ({ args, keywords }: Of<'Call'>): Node[] =>
  [...args, ...keywords].sort((a, b) => a.pos - b.pos);

/** The offset of a call's opening parenthesis. */
export const openingOf = (call: Of<'Call'>): number => call.getSourceFile().text.indexOf('(', call.func.end);

/** `f(x for x in xs)` has one pair of parentheses for both. */
const hasBareGenerator = (call: Of<'Call'>): boolean =>
  is(call.args[0], 'GeneratorExp') && call.args[0].end === call.end;

interface Change {
  /** What replaces the call up to its opening parenthesis, and a new first argument. */
  opening?: { text: string; first: string };
  /** A new last argument. */
  last?: string;
  /** The call goes in parentheses of its own. */
  isWrapped?: boolean;
}

export function changeArguments(draft: Draft, call: Of<'Call'>, { opening, last, isWrapped }: Change): void {
  const source = call.getSourceFile();
  const { text } = source;
  const { unit, width } = styleOf(source);
  const [open, close] = [openingOf(call), call.end - 1];
  if (hasBareGenerator(call)) throw new Blocked('its only argument is a generator');
  const [before, after] = isWrapped ? ['(', ')'] : ['', ''];
  const all = writtenArguments(call);
  const inner = text.slice(open + 1, close);
  const head = opening ? `${before}${opening.text}(` : text.slice(call.pos, open + 1);
  const indent = indentAt(call, open);
  const isSimple = !/[\r\n#]/.test(inner.replace(/^\s+|\s+$/g, '')) && !/,\s*$/.test(inner);
  const hasParentheses = all.some((it, index) =>
    /[()]/.test(text.slice(index === 0 ? open + 1 : all[index - 1]!.end, it.pos)),
  );
  if (isSimple && !hasParentheses) {
    const items = [opening?.first, ...all.map((it) => it.getText()), last].filter((it) => it !== undefined);
    const lead = `${text.slice(lineStartAt(text, call.pos), call.pos)}${head}`.split(/\r?\n/).at(-1)!;
    const tail = text.slice(call.end, lineEndAt(text, call.end)).replace(/\s*#.*/, '');
    const line = items.join(', ');
    // Black breaks a line at its outermost bracket, so a call within an expression is left on its line.
    const statement = is(call.parent, 'Await') ? call.parent.parent : call.parent;
    const fits =
      `${lead}${line})${after}${tail}`.length <= width ||
      !is(statement, 'Expr', 'Assign', 'AnnAssign', 'Return', 'WithItem') ||
      /#/.test(text.slice(call.end, lineEndAt(text, call.end)));
    const body =
      fits && !/[\r\n]/.test(inner)
        ? line
        : `${indent}${unit}${line}`.length <= width
          ? `\n${indent}${unit}${line}\n${indent}`
          : `\n${items.map((it) => `${indent}${unit}${it},\n`).join('')}${indent}`;
    return draft.replace(call, opening ? call.pos : open + 1, call.end, `${opening ? head : ''}${body})${after}`);
  }
  const isOnePerLine = /^[ \t]*(?:#.*)?[\r\n]/.test(inner) && all.length > 0;
  if (opening) {
    const separator = all.length === 0 ? '' : isOnePerLine ? ',' : ', ';
    draft.replace(
      call,
      call.pos,
      open + 1,
      `${head}${isOnePerLine ? `\n${indentAt(all[0]!)}` : ''}${opening.first}${separator}`,
    );
    if (after) draft.insert(call, call.end, after);
  }
  if (last === undefined) return;
  const final = all.at(-1);
  // Parentheses around the last argument, and a comma, come before the place for a new one.
  const [gap = '', comma] = /^(?:\s*\))*(\s*,)?/.exec(text.slice(final?.end ?? close, close)) ?? [];
  const end = (final?.end ?? close) + gap.length;
  const lineEnd = lineEndAt(text, end);
  if (!final || lineEnd > close || !isOnePerLine)
    return draft.insert(call, end, `${!final ? '' : comma ? ' ' : ', '}${last}`);
  draft.replace(
    call,
    end,
    lineEnd,
    `${comma ? '' : ','}${text.slice(end, lineEnd)}\n${indentAt(all[0]!)}${last}${comma ? ',' : ''}`,
  );
}

export const hasSpread = ({ keywords }: Of<'Call'>): boolean => keywords.some(({ arg }) => !arg);

/** The statement that a node is part of, where code put before that statement runs just before the node, and only then. */
export function statementRunning(node: Place): Statement {
  const ancestors = ownAncestorsOf(node);
  const index = ancestors.findIndex((it) => is(it, 'Expr', 'Assign', 'AnnAssign', 'Return', 'With', 'AsyncWith'));
  const statement = ancestors[index] as Statement | undefined;
  const isDirect = ancestors
    .slice(0, index)
    .every((it) => is(it, 'Await', 'Attribute', 'Call', 'Subscript', 'WithItem', 'Keyword'));
  const isFirst = !is(statement, 'With', 'AsyncWith') || contains(statement.items[0]!.context_expr, node);
  const { text } = node.getSourceFile();
  if (!statement || !isDirect || !isFirst || text.slice(lineStartAt(text, statement.pos), statement.pos).trim() !== '')
    throw new Blocked('it is not a statement of its own');
  return statement;
}
