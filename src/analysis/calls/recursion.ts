import { holdsCode } from '../domain/code.js';
import { atomsOf, isReference, isString, LATER, mayBeUnknown, merge, UNDEFINED, union } from '../domain/values.js';
import type { Engine } from '../engine.js';
import type { Frame } from '../state/frame.js';
import type { Invocation } from '../state/memory.js';
import { taintsIn } from '../taint/taints.js';
import type { Atom, Place, Summary, Value } from '../types.js';

/** The frames of this function on the stack, the innermost first. */
export function framesOf(engine: Engine, node: Place): Frame[] {
  const frames: Frame[] = [];
  for (let frame: Frame | undefined = engine.frame; frame; frame = frame.parent)
    if (frame.summary.node === node) frames.push(frame);
  return frames;
}

/** Notes that the running code has come back to the function of this summary. */
export function noteRecursion(engine: Engine, summary: Summary): void {
  for (let frame: Frame | undefined = engine.frame; frame; frame = frame.parent) {
    frame.summary.recursive = true;
    if (frame.summary === summary) break;
  }
}

/** Whether a call from within itself brings the function no code, and no data from a source that it does not have. */
export function repeats({ callee, self, args }: Invocation, frame: Frame): boolean {
  if (frame.callee !== callee || frame.self[0] !== self[0] || args.some((value) => holdsCode(value))) return false;
  const known = taintsIn(merge(frame.summary.args));
  return taintsIn(merge(args)).every(({ subject }) => known.some((data) => subject.startsWith(data.subject)));
}

const mayDecideBranch = (atom: Atom): boolean =>
  atom.kind === 'constant' || atom.kind === 'text' || atom.kind === 'url' || isReference(atom);

/** Whether an analysis with the old value has taken every branch that the new one may take. */
function covers(old: Value, value: Value): boolean {
  if (!old.every(mayDecideBranch) || union(old, value) === old) return true;
  return value.every(isString) && old.some((atom) => atom.kind === 'text');
}

/**
 * The arguments with which a repeating call must be analysed once more, as `load(true)` must within `load(false)`.
 * Undefined where the innermost frame stands for it. Each round leaves more of them open, so that few are needed.
 */
export function reentryWith({ args }: Invocation, frames: readonly Frame[]): Value[] | undefined {
  const before = frames[0]!.summary.args;
  const pairs = Array.from({ length: Math.max(args.length, before.length) }, (_, index) => {
    const [old = UNDEFINED, value = UNDEFINED] = [before[index], args[index]];
    return { old, value, isCovered: covers(old, value) };
  });
  if (pairs.every(({ isCovered }) => isCovered)) return undefined;
  return pairs.map(({ old, value, isCovered }) => {
    const isCounter = value.some((atom) => atom.kind === 'constant' && typeof atom.value === 'number');
    const wasOpen = mayBeUnknown(old, 'later');
    const opens = wasOpen || frames.length > 2 || (!isCovered && (isCounter || frames.length > 1));
    // A shared analysis tells flags apart, and overlooks what is unknown.
    const flags = atomsOf(old, 'constant').filter((atom) => typeof atom.value === 'boolean');
    return opens ? merge([value, flags, LATER]) : value;
  });
}
