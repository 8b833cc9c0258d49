import { Verdict } from '../flow/checks.js';
import { bulksIn, dataIn, hasTag, inputsIn, isNumeric } from '../flow/data.js';
import { limitOf } from '../flow/guards.js';
import type { Bulk, LibraryCall, Value } from '../flow/types.js';
import { atomsOf, isFunction, merge, NOTHING, SETTING } from '../flow/values.js';
import { perObject } from '../project/memo.js';
import { ts, type TS } from '../project/typescript.js';
import { isOperation, unwrap } from '../syntax/nodes.js';
import { outwardFrom } from './branches.js';
import { hrefsOf, lineageOf } from './calls.js';
import { isFirstRow, mayGiveManyRows } from './database-queries.js';
import { optionOf } from './options.js';
import { isNegation, lastNameOf, testsEquality } from './syntax.js';
import { choosersOf } from './urls.js';

/** The request whose reply this is. */
export const requestOf = (bulk: Bulk): LibraryCall | undefined => lineageOf(bulk.source).find(({ api }) => api.request);

const isWithin = (cap: Value, limit: number): boolean =>
  cap.length > 0 && limitOf(cap) <= limit && !cap.some((atom) => atom.kind === 'constant' && atom.value === -1);

/** A fixed document beside the code is as small as its author keeps it, and so are the system's settings. */
const SMALL_FILE = /\.(?:md|html|json|ya?ml|js|css|svg|png)$|^\/(?:proc|sys|etc|(?:var\/)?run)\//i;
const SHIPPED_FOLDER = /(?:^|\/)(?:docs?|guides|prompts|templates|assets)\//;

/** Whether a path starts in a folder that its user picks, as by a setting, and not in the package. */
const startsElsewhere = (path: Value): boolean =>
  path.some((atom) => {
    if (atom.kind === 'text') return startsElsewhere(atom.parts[0] ?? NOTHING);
    if (atom.kind === 'constant') return /^(?:[/~]|\w:)/.test(String(atom.value));
    return atom === SETTING[0] || (atom.kind === 'library' && !atom.origin?.api.passes);
  });

function isOpenFile({ source }: Bulk): boolean {
  const [path = NOTHING] = source.args;
  if (
    source.args.slice(1).some((options) => atomsOf(options, 'object').some(({ properties }) => properties.has('end')))
  )
    return false;
  const isShipped = (spelling: string): boolean =>
    SMALL_FILE.test(spelling) || (SHIPPED_FOLDER.test(spelling) && !startsElsewhere(path));
  return dataIn(path).length > 0 || path.length === 0 || !hrefsOf(path).every(isShipped);
}

/** Whether a condition that comes out this way shows that a request failed. */
function showsFailure(condition: TS.Expression, outcome: boolean): boolean {
  const node = unwrap(condition);
  if (isNegation(node)) return showsFailure(node.operand, !outcome);
  if (!ts.isBinaryExpression(node)) return !outcome && lastNameOf(node) === 'ok';
  if (!ts.isNumericLiteral(node.right) || !/status(?:Code)?$/i.test(lastNameOf(unwrap(node.left)))) {
    const isLogical =
      isOperation(node, ts.SyntaxKind.AmpersandAmpersandToken) || isOperation(node, ts.SyntaxKind.BarBarToken);
    return isLogical && (showsFailure(node.left, outcome) || showsFailure(node.right, outcome));
  }
  const [status, equality] = [Number(node.right.text), testsEquality(node)];
  if (equality !== undefined) return equality === outcome ? status >= 400 : status < 300;
  return status >= 299 && node.operatorToken.getText().startsWith(outcome ? '>' : '<');
}

/** `if (!response.ok) { … await response.text() }` reads an error message. */
export const isErrorBody = (node: TS.Node): boolean =>
  [...outwardFrom(node)].some((inner) => {
    const { parent } = inner;
    return (
      ts.isIfStatement(parent) &&
      inner !== parent.expression &&
      showsFailure(parent.expression, inner === parent.thenStatement)
    );
  });

const WHOLE_DOCUMENT =
  /\b(?:body|documentElement)\b[^;\n]*\.(?:innerText|textContent|innerHTML|outerHTML|cloneNode)|TreeWalker|outerHTML/;

function isOpenBody(bulk: Bulk, limit: number): boolean {
  const { source } = bulk;
  const request = requestOf(bulk);
  const sizeOption = request?.api.request?.client.sizeOption;
  if (isErrorBody(source.node) || (request && sizeOption && isWithin(optionOf(request, sizeOption), limit)))
    return false;
  if (source.api.callbacks === 'never') {
    const scripts = source.args.flat().filter(isFunction);
    return (
      inputsIn(source.args[0] ?? NOTHING).length > 0 ||
      scripts.some((script) => script.kind === 'function' && WHOLE_DOCUMENT.test(script.node.getText()))
    );
  }
  const isParsed = bulk.what === 'reply' || hasTag(bulk, 'parsed');
  if (!request) return !isParsed && !source.api.readsElement;
  if (choosersOf(request).length > 0) return true;
  // A service that is sent an address answers with the page at that address.
  const isProxy = inputsIn(merge(request.args)).some(({ path }) =>
    /^urls?$/i.test(path.findLast((name) => name !== '*') ?? ''),
  );
  return isProxy || (!isParsed && inputsIn(merge(request.args)).length > 0);
}

function isOpenOutput(bulk: Bulk, limit: number): boolean {
  const call = lineageOf(bulk.source).find(({ api }) => api.process);
  const fallback = call?.api.process?.maxBuffer;
  if (!call || (call.api.process?.streams ?? false)) return true;
  const cap = optionOf(call, 'maxBuffer');
  return cap.length > 0 ? !isWithin(cap, limit + 1) : fallback === undefined || fallback > limit;
}

function isOpen(bulk: Bulk, limit: number): boolean {
  switch (bulk.what) {
    case 'file':
      return isOpenFile(bulk);
    case 'output':
      return isOpenOutput(bulk, limit);
    case 'rows':
      return mayGiveManyRows(bulk.source);
    default:
      return isOpenBody(bulk, limit);
  }
}

const judged: (source: LibraryCall) => Map<string, boolean> = perObject(() => new Map());

/** One source has many views, and only being parsed changes the answer. */
function isOpenSource(bulk: Bulk, limit: number): boolean {
  // A page's script is judged by its text, which an edit may change while the call stays.
  if (bulk.source.api.callbacks === 'never') return isOpen(bulk, limit);
  const [answers, key] = [judged(bulk.source), `${bulk.what} ${hasTag(bulk, 'parsed')}`];
  if (!answers.has(key)) answers.set(key, isOpen(bulk, limit));
  return answers.get(key)!;
}

/** Whether it still has the size of its source, or was cut to no less than the limit. */
function exceeds(bulk: Bulk, limit: number): boolean {
  if (isNumeric(bulk) || hasTag(bulk, 'encoded') || isFirstRow(bulk)) return false;
  return !((bulk.cleared?.verdicts ?? 0) & Verdict.short) || bulk.cleared!.limit > limit;
}

/** The data in a value that may take more than `limit` bytes. */
export const oversizedIn = (value: Value, limit: number): Bulk[] =>
  bulksIn(value).filter((bulk) => exceeds(bulk, limit) && isOpenSource(bulk, limit));
