import { summarise } from '../../analysis/calls/summarise.js';
import { isExactly, UNDEFINED, UNKNOWN } from '../../analysis/domain/values.js';
import { finish } from '../../analysis/events.js';
import { applyTrust } from '../../analysis/operations/trust.js';
import { newArray } from '../../analysis/state/heap.js';
import type { CallSite } from '../../analysis/state/memory.js';
import type { Closure, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isAsync, isCompiledAwait } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';
import { nodeOf } from '../../syntax/places.js';
import { perObject } from '../../util/memo.js';
import type { Machine } from '../machine.js';
import { annotate, declareAll } from '../objects/variables.js';
import { supportPathOf } from '../support.js';
import { noteAnnotated } from './annotations.js';
import { bind, orDefault } from './bindings.js';

/** Declares a function's variables in the current frame, and gives its parameters their values. */
export function bindParameters(machine: Machine, node: TS.FunctionLikeDeclaration, args: readonly Value[]): void {
  declareAll(machine, node, machine.frame.scope);
  let position = 0;
  for (const parameter of node.parameters) {
    if (ts.isIdentifier(parameter.name) && parameter.name.text === 'this') continue;
    const given = parameter.dotDotDotToken
      ? [newArray(machine, parameter, args.slice(position), { exact: true })]
      : (args[position++] ?? UNDEFINED);
    bind(machine, parameter.name, annotate(machine, orDefault(machine, given, parameter.initializer), parameter.type));
  }
}

export function executeAll(machine: Machine, statements: readonly TS.Statement[]): void {
  const { frame } = machine;
  for (const statement of statements) {
    if (!frame.alive) break;
    machine.execute(statement);
  }
}

function runBody(machine: Machine, node: TS.FunctionLikeDeclaration): void {
  const { body } = node;
  if (!body) return;
  if (!ts.isBlock(body)) return finish(machine, machine.evaluate(body), body);
  executeAll(machine, body.statements);
  if (!node.asteriskToken || isCompiledAwait(node)) return;
  const { frame } = machine;
  frame.summary.result = [];
  finish(machine, [newArray(machine, node, [frame.yielded.length > 0 ? frame.yielded : UNKNOWN])]);
}

const hasMarks = perObject(({ text }: TS.SourceFile) => text.includes('@mcp-lint'));

interface Traits {
  readonly usesThis: boolean;
  readonly support?: string;
  /** The function's comment may say what the settings could. */
  readonly marked?: 'limiter' | 'guard';
}

const [WITH_THIS, WITHOUT_THIS] = [{ usesThis: true }, { usesThis: false }];

/** What is worth knowing of a function on every call. */
const traitsOf = perObject((node: TS.Node): Traits => {
  const source = node.getSourceFile();
  const usesThis = outlineOf(source).usesThis.has(node);
  if (!hasMarks(source)) return usesThis ? WITH_THIS : WITHOUT_THIS;
  const holder = ts.isVariableDeclaration(node.parent) ? node.parent.parent.parent : node;
  const comment = source.text.slice(holder.pos, holder.getStart(source));
  const marked = /@mcp-lint (limiter|guard)\b/.exec(comment)?.[1] as Traits['marked'];
  return { usesThis, support: supportPathOf(node, comment), marked };
});

export function callClosure(
  machine: Machine,
  callee: Closure,
  receiver: Value,
  args: readonly Value[],
  site: CallSite,
): Value {
  const { scope, home } = callee;
  const node = nodeOf(callee);
  const { usesThis, support, marked } = traitsOf(node);
  if (support && machine.catalog.isKnown(support)) return machine.call(machine.library(support), UNDEFINED, args, site);
  if (!machine.request && machine.isLarge && site.via === 'direct' && isAsync(node) && machine.isAside?.()) {
    machine.memory.leftOut.add(node);
    machine.frame.summary.isPartial = true;
    return UNKNOWN;
  }
  const self = usesThis ? receiver : UNDEFINED;
  const run = (given: readonly Value[]): void => {
    if (usesThis) machine.frame.scope.variables.set('this', { value: isExactly(self, undefined) ? UNKNOWN : self });
    bindParameters(machine, node, given);
    runBody(machine, node);
  };
  const result = summarise(machine, { callee, node, scope, home, self, args, run }, site);
  noteAnnotated(machine, node.type, result);
  const trust = machine.memory.trusted.get(node) ?? marked;
  return trust ? applyTrust(machine, trust, args, result) : annotate(machine, result, node.type);
}
