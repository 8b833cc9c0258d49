import type { Model } from '../../handlers/types.js';
import { memo, perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationAt } from '../../syntax/declarations.js';
import { enclosingFunction, literalName } from '../../syntax/nodes.js';
import { isPartOfUpdate } from '../async/aborts.js';
import type { Draft } from '../kit/draft.js';

/** How a parameter's dotted path is spelled where its names are in scope. */
function spell(name: TS.BindingName, path: readonly string[]): { root: TS.Identifier; text: string } | undefined {
  if (ts.isIdentifier(name)) return { root: name, text: [name.text, ...path].join('.') };
  if (!ts.isObjectBindingPattern(name)) return undefined;
  const element = name.elements.find((it) => literalName(it.propertyName ?? it.name) === path[0]);
  return element && spell(element.name, path.slice(1));
}

/** For each handler that has gained a parameter, its name. Several calls in one handler share it. */
const addedParameters = perObject<Draft, Map<TS.Node, string>>(() => new Map());

/** The request's cancel signal at a node, as code. A handler that is written in place gains the parameter for it. */
export function signalAt(draft: Draft, model: Model, node: TS.Node): string | undefined {
  const fn = enclosingFunction(node);
  // An update always ran to its end, and still must when stdin closes, which aborts every signal.
  if (!fn || isPartOfUpdate(model, fn)) return undefined;
  const isVisible = (root: TS.Identifier): boolean => declarationAt(node, root.text) === root.parent;
  const typed = fn.parameters.find(({ type }) => /^AbortSignal(?: \| undefined)?$/.test(type?.getText() ?? ''));
  if (typed && ts.isIdentifier(typed.name) && isVisible(typed.name)) return typed.name.text;

  const signals = model.handlers
    .filter(({ roots }) => roots.some((root) => root.node === fn))
    .map(({ signal }) => signal);
  const [signal] = signals;
  const isAgreed = signals.every((other) => other?.parameter === signal?.parameter && other?.path === signal?.path);
  // Called directly, as by a test, it may be given no context.
  const taker = ts.isPropertyAssignment(fn.parent) ? fn.parent.parent.parent : fn.parent;
  const isInPlace = model.eventsAt(taker).some((it) => it.kind === 'library' && it.api.registers);
  if (!signal || !isAgreed || !isInPlace || fn.parameters.some(({ dotDotDotToken }) => dotDotDotToken))
    return undefined;

  const parameter = fn.parameters[signal.parameter];
  if (parameter) {
    const found = parameter.type ? undefined : spell(parameter.name, signal.path.split('.'));
    return found && isVisible(found.root) ? found.text : undefined;
  }
  const last = fn.parameters.at(-1);
  const hasParentheses = fn.getChildren().some(({ kind }) => kind === ts.SyntaxKind.OpenParenToken);
  if (!last || fn.parameters.length !== signal.parameter || !hasParentheses) return undefined;
  const name = memo(addedParameters(draft), fn, () => {
    const fresh = draft.freshName(fn, 'context', 'extra');
    draft.replaceRange(last, { start: last.end, end: last.end }, `, ${fresh}`);
    return fresh;
  });
  return `${name}.${signal.path}`;
}
