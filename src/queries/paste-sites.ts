// Finds where a text was put together, when a helper that many callers share is what runs it.
import { atomsOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { contains } from '../analysis/places.js';
import type { Call, InputTaint, LibraryCall, Summary } from '../analysis/types.js';

/** The calls that give a function a finished text with this argument in it. */
function giversOf(summary: Summary, input: InputTaint, seen = new Set<Summary>()): Call[] {
  const isIt = ({ subject }: { subject: string }): boolean => subject === input.subject;
  const builds = summary.texts?.some(({ parts }) => atomsOf(parts.flat(), 'input').some(isIt));
  if (builds || seen.has(summary)) return [];
  seen.add(summary);
  return summary.callers.flatMap((call) => {
    if (call.via === 'direct' && atomsOf(call.args.flat(), 'text').some(({ data }) => data.some(isIt))) return [call];
    // A callback, such as a promise's executor, has the text from the function around it.
    return call.via !== 'direct' && contains(call.node, summary.node) ? giversOf(call.summary, input, seen) : [];
  });
}

/** The outermost calls that hand the finished text down to this one; itself, where its own function builds the text. */
export function handOversOf(model: Model, call: LibraryCall, input: InputTaint): (Call | LibraryCall)[] {
  const events = new Set<Call | LibraryCall>([call]);
  const outermost: (Call | LibraryCall)[] = [];
  for (const event of events) {
    const givers = giversOf(event.summary, input).filter(({ summary }) => model.reachOf([summary]));
    if (givers.length === 0) outermost.push(event);
    for (const giver of givers) events.add(giver);
  }
  return outermost.length > 0 ? outermost : [call];
}
