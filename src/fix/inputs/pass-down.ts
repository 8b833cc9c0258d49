// Brings the request's cancel signal to a place, through a new parameter of each function on the way.
import { REQUEST_CONTEXT } from '../../catalog/frameworks/sdk.js';
import type { JsModel } from '../../handlers/model.js';
import { childrenOf } from '../../project/tokens.js';
import { ts, type TS } from '../../project/typescript.js';
import { findDeep } from '../../syntax/expressions.js';
import { enclosingFunction, functionName } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import type { Draft } from '../kit/draft.js';
import { addArgument } from '../kit/options.js';
import { placeIn } from '../kit/place.js';
import { Blocked } from '../kit/plan.js';
import { indentOf, isTyped, startsLine } from '../kit/style.js';
import { signalAt } from '../signal.js';

type Fn = TS.FunctionLikeDeclaration;

export interface Signal {
  code: string;
  /** Some callers may give none. */
  isOptional: boolean;
}

const MAX_FUNCTIONS = 12;

/** Whether a parameter is a record with a place for a signal, by its type, its pattern or its use. */
function holdsSignal({ name, type, parent }: TS.ParameterDeclaration): boolean {
  const isMember = (it: TS.Node): boolean =>
    ts.isPropertyAccessExpression(it) && it.name.text === 'signal' && it.expression.getText() === name.getText();
  const named =
    type && ts.isTypeReferenceNode(type) && outlineOf(type.getSourceFile()).types.get(type.typeName.getText());
  return (
    [ts.isIdentifier(name) ? undefined : name, type, named].some(
      (it) => it && /\b(?:signal|AbortSignal)\b/.test(it.getText()),
    ) || findDeep(parent, isMember) !== undefined
  );
}

export class SignalPath {
  /** The functions that have a parameter for it, by its name. */
  readonly #names = new Map<Fn, string>();

  constructor(
    private readonly draft: Draft,
    private readonly model: JsModel,
    private readonly origin: TS.Node,
  ) {}

  get changesSignatures(): boolean {
    return this.#names.size > 0;
  }

  signalAt(node: TS.Node): Signal {
    const { draft, model } = this;
    if (draft.scope === 'file' && node.getSourceFile() !== this.origin.getSourceFile())
      throw new Blocked('the signal must come through another file');
    if (model.eventsAt(node).some(({ summary }) => summary.language.inputs.isCleanUp(node)))
      throw new Blocked(`it is also clean-up at ${this.#place(node)}`);
    const fn = this.#ownerOf(node);
    const code = signalAt(draft, model, node);
    const declared = fn?.parameters.findIndex(({ name }) => name.getText() === code) ?? -1;
    if (code !== undefined && (!fn || declared < 0)) return { code, isOptional: code.includes('?.') };
    if (!fn || model.callsTo(fn).some(({ via }) => via !== 'direct' && via !== 'outside'))
      throw new Blocked(`the request's signal is not in reach at ${this.#place(node)}`);
    if (!this.#names.has(fn)) {
      if (this.#names.size >= MAX_FUNCTIONS)
        throw new Blocked('too many functions would need a parameter for the signal');
      this.#names.set(fn, code ?? this.#addParameter(fn));
      this.#supply(fn, code === undefined ? fn.parameters.length : declared);
    }
    const { type, questionToken } = fn.parameters[declared] ?? {};
    return { code: this.#names.get(fn)!, isOptional: type?.getText() !== 'AbortSignal' || questionToken !== undefined };
  }

  #place(node: TS.Node): string {
    return placeIn(this.model.project, node);
  }

  /** The function around a node, past the callbacks that are written and run in place. */
  #ownerOf(node: TS.Node): Fn | undefined {
    const fn = enclosingFunction(node);
    const calls = fn ? this.model.callsTo(fn) : [];
    const isInPlace =
      fn &&
      functionName(fn) === undefined &&
      calls.length > 0 &&
      calls.every(({ via }) => via === 'inline' || via === 'direct');
    return isInPlace ? this.#ownerOf(fn) : fn;
  }

  #addParameter(fn: Fn): string {
    const { draft } = this;
    const isOpen =
      fn.parameters.some(({ dotDotDotToken }) => dotDotDotToken) ||
      findDeep(fn, (it) => ts.isIdentifier(it) && it.text === 'arguments') !== undefined;
    if (isOpen || ts.isAccessor(fn) || ts.isConstructorDeclaration(fn))
      throw new Blocked(`the function at ${this.#place(fn)} can take no further parameter`);
    if (fn.parameters.some(holdsSignal))
      throw new Blocked(`the function at ${this.#place(fn)} takes a signal among its options`);
    const name = draft.freshName(fn, 'signal', 'cancelSignal');
    const text = isTyped(fn) ? `${name}?: AbortSignal` : name;
    const last = fn.parameters.at(-1);
    const gap = last && startsLine(last) ? draft.styleAt(fn).newline + indentOf(last) : ' ';
    if (!last) draft.replaceRange(fn, { start: fn.parameters.pos, end: fn.parameters.pos }, text);
    else if (childrenOf(fn).some(({ kind }) => kind === ts.SyntaxKind.OpenParenToken))
      draft.wrap(last, '', `,${gap}${text}`);
    else draft.wrap(last, '(', `, ${text})`);
    return name;
  }

  /** Each call that a request makes gives the signal. Start-up code has none to give. */
  #supply(fn: Fn, index: number): void {
    const { draft, model } = this;
    const calls = model.callsTo(fn).filter(({ summary }) => model.reachOf([summary]));
    const position = index - (fn.parameters[0]?.name.getText() === 'this' ? 1 : 0);
    for (const node of new Set(calls.map((call) => nodeOf(call)))) {
      const own = calls.filter((call) => call.node === node);
      const isGiven = own.every(({ args }) =>
        args[position]?.some((it) => it.kind === 'library' && it.path.startsWith(REQUEST_CONTEXT)),
      );
      if (isGiven) continue;
      const isPlain =
        ts.isCallExpression(node) &&
        !node.arguments.some(ts.isSpreadElement) &&
        node.arguments.length <= position &&
        !/\.(?:call|apply)$/.test(node.expression.getText()) &&
        model
          .eventsAt(node)
          .every((it) => it.kind === 'call' && it.callee.node === fn && it.args.length === node.arguments.length);
      if (!isPlain) throw new Blocked(`the call at ${this.#place(node)} cannot be given the signal`);
      addArgument(draft, node, position, this.signalAt(node).code);
    }
  }
}
