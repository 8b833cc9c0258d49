// Finds where a text was put together, when a helper that many callers share is what runs it.
import type { Model } from '../analysis/model.js';
import type { Call, InputTaint, LibraryCall, Value } from '../analysis/types.js';
import { atomsOf } from '../analysis/domain/values.js';

const holdsPasted = (value: Value, { subject }: InputTaint): boolean =>
  atomsOf(value, 'text').some(({ data }) => data.some((it) => it.subject === subject));

/** The outermost calls that hand the finished text down to this one; itself, where its own function builds the text. */
export function handOversOf(model: Model, call: LibraryCall, input: InputTaint): (Call | LibraryCall)[] {
  const events = new Set<Call | LibraryCall>([call]);
  const outermost: (Call | LibraryCall)[] = [];
  for (const event of events) {
    const { callers, texts = [] } = event.summary;
    const builds = texts.some(({ parts }) => parts.some((part) => atomsOf(part, 'input').some((it) => it.subject === input.subject)));
    const givers = builds
      ? []
      : callers.filter(
          ({ via, args, summary }) => via === 'direct' && args.some((it) => holdsPasted(it, input)) && model.reachOf([summary]),
        );
    if (givers.length === 0) outermost.push(event);
    for (const giver of givers) events.add(giver);
  }
  return outermost.length > 0 ? outermost : [call];
}
