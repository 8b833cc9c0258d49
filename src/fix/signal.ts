// How a fix names the request's cancel signal, and where work must not be cancelled.
import { causedBy } from '../analysis/call-graph.js';
import type { Handler } from '../analysis/model.js';
import type { Summary } from '../analysis/types.js';
import { REQUEST_CONTEXT } from '../catalog/frameworks/sdk.js';
import { LOCK } from '../catalog/libraries/support.js';
import type { JsModel } from '../handlers/model.js';
import { childrenOf } from '../project/tokens.js';
import { ts, type TS } from '../project/typescript.js';
import { declarationAt } from '../syntax/declarations.js';
import { enclosingFunction, isFunctionNode, literalName } from '../syntax/nodes.js';
import { memo, perObject } from '../util/memo.js';
import { testsWithFakeServer } from './async/calls/mocks.js';
import type { Draft } from './kit/draft.js';
import { isMentioned } from './kit/names.js';
import { braced } from './kit/style.js';

type Fn = TS.FunctionLikeDeclaration;
type Place = NonNullable<Handler['signal']>;

/** What an unsafe fix says once it has passed the signal on. */
export const CANCEL_CAVEAT = 'A cancelled request now stops it, and skips the steps that follow';

/** `signal`, or `signal: extra.signal`. */
export const signalProperty = (signal: string): string => (signal === 'signal' ? signal : `signal: ${signal}`);

const lockedIn = perObject((model: JsModel): ReadonlySet<Summary> => {
  const calls = model.summaries.flatMap(({ events }) => events.filter((event) => event.kind === 'call'));
  return causedBy(calls.filter(({ library }) => library?.callee.path === LOCK).map(({ callee }) => callee));
});

const isUnderLock = (model: JsModel, node: TS.Node): boolean =>
  model.eventsAt(node).some(({ summary }) => lockedIn(model).has(summary));

/** Clean-up must also run for a cancelled request, whose signal would stop it at once. */
const isCleanUp = (node: TS.Node, fn: Fn): boolean =>
  ts.findAncestor(node, (it) =>
    it === fn ? 'quit' : ts.isCatchClause(it) || (it.parent as Partial<TS.TryStatement>).finallyBlock === it,
  ) !== undefined;

/** How a parameter's dotted path is spelled where its names are in scope. */
function spell(name: TS.BindingName, path: readonly string[]): { root: TS.Identifier; text: string } | undefined {
  if (ts.isIdentifier(name)) return { root: name, text: [name.text, ...path].join('.') };
  if (!ts.isObjectBindingPattern(name)) return undefined;
  const element = name.elements.find((it) => literalName(it.propertyName ?? it.name) === path[0]);
  return element && spell(element.name, path.slice(1));
}

const isVisible = (root: TS.Identifier, at: TS.Node): boolean => declarationAt(at, root.text) === root.parent;

/** A parameter that is declared as a signal, or that every caller gives the request's. */
function givenSignal(model: JsModel, fn: Fn, at: TS.Node): string | undefined {
  const calls = model.callsTo(fn);
  const isSignal = ({ type }: TS.ParameterDeclaration, index: number): boolean =>
    type
      ? /^AbortSignal(?: \| undefined)?$/.test(type.getText())
      : calls.length > 0 &&
        calls.every(({ args }) =>
          args[index]?.some(
            (it) => it.kind === 'library' && it.path.startsWith(`${REQUEST_CONTEXT}.`) && /ignal$/.test(it.path),
          ),
        );
  const name = fn.parameters.find(isSignal)?.name;
  return name && ts.isIdentifier(name) && isVisible(name, at) ? name.text : undefined;
}

/** Gives a handler the context parameter that it lacks. */
function addContext(draft: Draft, model: JsModel, fn: Fn, { parameter, path }: Place): string {
  // A test that takes handlers from a fake server mostly calls them with no context.
  const isOptional = testsWithFakeServer(model.project, fn.getSourceFile().fileName).length > 0;
  const isUnpacked = path === 'signal' && !isOptional && !isMentioned(fn, 'signal');
  const name = isUnpacked ? braced(['signal'], draft.styleAt(fn)) : draft.freshName(fn, 'extra', 'context');
  const skipped = Array.from({ length: parameter - fn.parameters.length }, () => draft.freshName(fn, '_args'));
  const added = [...skipped, name].join(', ');
  const last = fn.parameters.at(-1);
  const end = last?.end ?? fn.parameters.pos;
  if (last && !childrenOf(fn).some(({ kind }) => kind === ts.SyntaxKind.OpenParenToken)) {
    draft.wrap(last, '(', `, ${added})`);
  } else draft.replaceRange(fn, { start: end, end }, last ? `, ${added}` : added);
  return isUnpacked ? 'signal' : `${name}${isOptional ? '?.' : '.'}${path}`;
}

/** For each handler that has gained a parameter, the signal's spelling. Several calls in one handler share it. */
const addedIn = perObject<Draft, Map<TS.Node, string>>(() => new Map());

function signalOfHandler(draft: Draft, model: JsModel, fn: Fn, at: TS.Node): string | undefined {
  const places = model.handlers.filter(({ roots }) => roots.some(({ node }) => node === fn)).map((it) => it.signal);
  const [place] = places;
  const isAgreed = places.every((other) => other?.parameter === place?.parameter && other?.path === place?.path);
  if (!place || !isAgreed || fn.parameters.some(({ dotDotDotToken }) => dotDotDotToken)) return undefined;
  // A handler with a name may also be called directly, and with no context.
  const holder = ts.isPropertyAssignment(fn.parent) ? fn.parent.parent.parent : fn.parent;
  const isHandedOn = model.eventsAt(holder).some((it) => it.kind === 'library' && it.api.returnsArgument === 0);
  const taker = isHandedOn ? holder.parent : holder;
  const isInPlace = model.eventsAt(taker).some((it) => it.kind === 'library' && it.api.registers);

  const parameter = fn.parameters[place.parameter];
  if (parameter) {
    const found = spell(parameter.name, place.path.split('.'));
    const isUnpacked = found !== undefined && found.text === found.root.text;
    const isSure = isUnpacked || (isInPlace && !parameter.type && !found?.root.text.startsWith('_'));
    return found && isSure && isVisible(found.root, at) ? found.text : undefined;
  }
  if (!isInPlace || place.parameter > fn.parameters.length + 1) return undefined;
  return memo(addedIn(draft), fn, () => addContext(draft, model, fn, place));
}

/** Whether the code around a callback runs it before going on, as `map` does, so that it is part of the same work. */
const runsInPlace = (model: JsModel, fn: Fn): boolean =>
  model.callsTo(fn).every(({ via }) => via === 'inline' || via === 'direct');

/**
 * The request's cancel signal, as code, for work that the request waits for at a node. A handler that is written in
 * place gains the parameter for it. Undefined where it is not in scope, in clean-up, and under a lock.
 */
export function signalAt(draft: Draft, model: JsModel, node: TS.Node): string | undefined {
  if (isUnderLock(model, node)) return undefined;
  for (let fn = enclosingFunction(node); fn && !isCleanUp(node, fn); fn = ts.findAncestor(fn.parent, isFunctionNode)) {
    const signal = givenSignal(model, fn, node) ?? signalOfHandler(draft, model, fn, node);
    if (signal !== undefined || !runsInPlace(model, fn)) return signal;
  }
  return undefined;
}
