import type { Event } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf } from '../../syntax/nodes.js';
import { referencesTo } from '../kit/names.js';
import { isImmediate } from './concurrent.js';
import type { Step } from './steps.js';
import { ascentOf, reach } from './stretches.js';
import { mayWait } from './waits.js';

/** Whether a step does something, itself or through the calls that `follows` accepts. */
function does(
  model: Model,
  { node }: Step,
  test: (event: Event) => boolean,
  follows: (call: TS.Node) => boolean,
): boolean {
  const lists = new Set([model.eventsAt(node)]);
  for (const events of lists) {
    for (const event of events) {
      if (test(event)) return true;
      if (event.kind === 'call' && isImmediate(event) && follows(event.node)) lists.add(event.callee.events);
    }
  }
  return false;
}

/** `new Date(text)` reads no clock. */
const readsClock = (event: Event): boolean =>
  event.kind === 'library' && !!event.api.clock && (event.callee.path !== 'Date' || event.args.length === 0);

/** The time that a logger reads stays in the log. */
const isValueUsed = (call: TS.Node): boolean => !ts.isExpressionStatement(consumerOf(call));

/** Whether a reading only times a call that waits for other things too, and so has always counted others' work. */
function timesOtherWaits(model: Model, reading: TS.Node, level: Step): boolean {
  const user = consumerOf(reading);
  return (
    ts.isVariableDeclaration(user) &&
    ts.isIdentifier(user.name) &&
    level.callees.some((fn) => mayWait(model, fn)) &&
    referencesTo(user.name).every(({ pos }) => pos >= level.node.end)
  );
}

/**
 * The calls on the way to a step that find out something which goes stale in the queue: the time, or whatever the
 * blocking calls at `unconverted` see or prepare.
 */
export function preludesOf(model: Model, step: Step, unconverted: ReadonlySet<TS.Node>): Step[] {
  const isUnconverted = ({ node }: Event): boolean => unconverted.has(node);
  const goesStale = (it: Step, level: Step): boolean =>
    (does(model, it, readsClock, isValueUsed) && !timesOtherWaits(model, it.node, level)) ||
    (unconverted.size > 0 && does(model, it, isUnconverted, () => true));
  return [...ascentOf(model, step, 'previous').near].flatMap((level) =>
    reach(model, level, 'previous')
      .filter(
        (it) => it !== level && it.isAction && !it.callees.some((fn) => mayWait(model, fn)) && goesStale(it, level),
      )
      .sort((a, b) => a.node.end - b.node.end),
  );
}
