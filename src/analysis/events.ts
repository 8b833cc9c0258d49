import type { Machine, Site } from '../javascript/machine.js';
import { grown } from '../project/memo.js';
import type { TS } from '../project/typescript.js';
import { stampResult } from './calls/results.js';
import { concat } from './domain/text.js';
import { UNDEFINED, union } from './domain/values.js';
import type { Activation, Call, Event, Value } from './types.js';

type EventDetail<E extends Event> = Omit<E, 'activation' | 'loop' | 'checks' | 'task'>;

export function record<E extends Event>(machine: Machine, detail: EventDetail<E>): E {
  const { activation, loop, checks } = machine.frame;
  const event = Object.assign(detail, { activation, loop, checks, task: machine.memory.tasks.current }) as unknown as E;
  return keep(machine, event);
}

/** Records an event that is written out in full, which takes less time and room. */
export function keep<E extends Event>({ memory }: Machine, event: E): E {
  event.activation.events = grown(event.activation.events, event);
  memory.events.push(event);
  return event;
}

export function link(machine: Machine, callee: Activation, args: readonly Value[], { node, via, library }: Site): void {
  const { activation, loop, checks } = machine.frame;
  const task = machine.memory.tasks.current;
  const call: Call = { kind: 'call', node, callee, args, via, library, activation, loop, checks, task };
  callee.callers = grown(callee.callers, keep(machine, call));
}

/** Puts a string together, and notes where an input goes into it, so that a fix can guard that place. */
export function concatAt({ frame: { activation } }: Machine, node: TS.Expression, parts: readonly Value[]): Value {
  const value = concat(parts);
  const [text] = value;
  if (text?.kind === 'text' && text.data.some(({ kind }) => kind === 'input'))
    activation.texts = grown(activation.texts ?? [], { node, parts });
  return value;
}

/** Ends the current path with a value. */
export function finish(machine: Machine, value: Value, node?: TS.Expression): void {
  const { frame } = machine;
  const { activation, checks, entry } = frame;
  if (checks.subjects !== entry.subjects) {
    value = stampResult(value, checks, entry, frame.firstId);
  }
  if (node) activation.returns = grown(activation.returns, { node, value });
  activation.result = union(activation.result, value);
  if (!frame.doomed) frame.exits = grown(frame.exits, checks);
  frame.alive = false;
}

/** Runs what was put off to the end of the function, and returns from it if it has not. */
export function leave(machine: Machine): void {
  const { frame } = machine;
  if (frame.alive) finish(machine, UNDEFINED);
  for (let finisher = frame.finishers?.shift(); finisher; finisher = frame.finishers?.shift()) {
    frame.alive = true;
    finisher();
  }
}

/** Says that the analysis stopped short here, so that silence is not taken for a clean result. */
export function noteGap(machine: Machine, node: TS.Node, message: string): void {
  const [file, position] = [node.getSourceFile().fileName, node.parent ? node.getStart() : 0];
  machine.memory.notices.push({ file, position, kind: 'skipped', message });
}
