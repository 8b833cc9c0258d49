// The last resort in a large program: a costly function has one summary for each set of code and taints that it is given.

import { TIMEOUT_OPTION } from '../../catalog/heuristics.js';
import { perObject } from '../../util/memo.js';
import { idOf } from '../domain/code.js';
import { isExactly, isInstance, isTaint, merge, NOTHING, PRIMITIVE } from '../domain/values.js';
import type { Engine } from '../engine.js';
import { LIMITS } from '../limits.js';
import type { CacheEntry, Invocation, Request } from '../state/memory.js';
import { inputsIn, sizeTaintsIn } from '../taint/taints.js';
import type { Atom, Summary, Taint, Value } from '../types.js';
import { isToolName } from './context-key.js';
import { guardsAnything, isReachedByInput } from './insensitive.js';

const MAX_ATOMS = 200;
/** More inputs than this come from one record that went everywhere, and are not told apart within a request. */
const MAX_INPUTS = 6;

/** The code, the clients and the taints that a call is given, with what has been checked of those. */
export function signatureOf(engine: Engine, request: Request, { callee, self, args }: Invocation): string {
  const { language, frame } = engine;
  const marks = new Set<number | string>();
  const taints = new Set<Taint>();
  const atoms = new Set<Atom>();
  const look = (value: Value): void => {
    for (const atom of value) {
      if (isTaint(atom)) taints.add(atom);
      else if (atom.kind === 'text') for (const taint of atom.data) taints.add(taint);
      else if (isToolName(engine, atom)) marks.add(request.name!);
      else if (atom.kind !== 'unknown' && atom.kind !== 'constant' && atoms.size < MAX_ATOMS) atoms.add(atom);
    }
  };
  [[callee], self, ...args].forEach(look);
  for (const atom of atoms) {
    const isOld = 'id' in atom && atom.id < request.firstId;
    if (atom.kind === 'url') look(atom.href);
    else if (atom.kind === 'native') look(atom.target);
    else if (atom.kind === 'library' && atom.known && !atom.api.schema) marks.add(isOld ? atom.id : atom.path);
    else if (atom.kind === 'function') {
      marks.add(isOld ? atom.id : idOf(atom.node));
      const cells = isOld ? [] : [...language.freeNamesIn(atom.node)].flatMap((name) => atom.scope.find(name) ?? []);
      for (const cell of cells) if (!cell.shared) look(cell.value);
    } else if (atom.kind === 'object') {
      if (isInstance(atom) || atom.shape === 'class' || atom.shape === 'module') marks.add(idOf(atom.node));
      if (atom.shared && atom.shape !== 'array' && (atom.shape !== 'plain' || isInstance(atom))) continue;
      atom.properties.forEach(({ value }, name) => {
        if (!isExactly(value, undefined) && TIMEOUT_OPTION.test(name)) marks.add(name);
        look(value);
      });
      [...atom.items, atom.others.value, atom.fallback].forEach(look);
    }
  }
  const inputs = [...taints].filter(({ kind }) => kind === 'input');
  if (inputs.length > MAX_INPUTS) marks.add(`request ${request.firstId}`);
  for (const taint of taints) {
    if (taint.kind === 'size') marks.add(`${idOf(taint.source.node)} ${taint.sanitized !== undefined}`);
    else if (inputs.length <= MAX_INPUTS) marks.add(taint.id);
  }
  if (inputs.length <= MAX_INPUTS) {
    for (const [subject, { sanitizers }] of frame.guards.subjects)
      if (inputs.some((input) => subject.startsWith(input.subject))) marks.add(`${subject} ${sanitizers}`);
  }
  return [...marks].sort().join();
}

/** The code that a call is made on, or is handed as an argument or a member of one. */
export function shapeOfCall(engine: Engine, { callee, self, args }: Invocation): string {
  const { firstId, name } = engine.request!;
  const marks = new Set<number | string>();
  const look = (value: Value, depth: number): void => {
    for (const atom of value) {
      if (atom.kind === 'function') marks.add(atom.id < firstId ? atom.id : idOf(atom.node));
      else if (atom.kind === 'native') look(atom.target, depth);
      else if (atom.kind === 'library' && atom.known && !atom.api.schema) marks.add(atom.path);
      else if (isToolName(engine, atom)) marks.add(name!);
      else if (atom.kind !== 'object' || depth > 0) continue;
      else if (isInstance(atom) || atom.shape === 'class') marks.add(idOf(atom.node));
      else for (const cell of atom.properties.values()) look(cell.value, depth + 1);
    }
  };
  for (const value of [[callee], self, ...args]) look(value, 0);
  return `~${[...marks].sort().join()}`;
}

const hadInput = perObject(({ args }: Summary) => inputsIn(merge(args)).length > 0);

/** Whether a summary may stand for a call with the same code and other taints, given how many its function has. */
export function standsForOtherTaints({ summary, establishes, running }: CacheEntry, count: number): boolean {
  if (running) return true;
  if (count >= LIMITS.signatures) return true;
  const judges = guardsAnything(establishes) || summary.result.some((atom) => atom.kind === 'guard');
  return count > LIMITS.idleSignatures && hadInput(summary) && !judges && !isReachedByInput(summary);
}

/** A result with these arguments' inputs in place of those that it was worked out for. */
export function withTaintsOf(args: readonly Value[], result: Value): Value {
  const isForeign = (atom: Atom): boolean =>
    atom.kind === 'input' || (atom.kind === 'text' && inputsIn([atom]).length > 0);
  if (!result.some(isForeign)) return result;
  const passes = result.some(
    (atom) => atom.kind === 'input' && !atom.sanitized && atom.tags.every((tag) => tag === 'converted'),
  );
  const sizes = sizeTaintsIn(result.filter(isForeign));
  return merge([
    result.filter((atom) => !isForeign(atom)),
    PRIMITIVE,
    sizes,
    passes ? merge(args).filter(isForeign) : NOTHING,
  ]);
}
