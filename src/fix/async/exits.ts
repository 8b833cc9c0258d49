import { onlyString } from '../../flow/text.js';
import { causedBy } from '../../flow/trace.js';
import type { Call, Event, LibraryCall } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { actionsIn } from './body.js';
import { activationsIn, concurrentIn, isBackground } from './concurrent.js';

/** A place where the process may be ended while the server runs. Blocking code put that off until it was done. */
export interface Exit {
  node: TS.Node;
  /** The node gives `process.exit` itself to a library, so there is no code in which to wait. */
  isHandedOver: boolean;
  /** It follows the end of a stream, such as stdin, by when every request in the stream had been answered. */
  followsInput: boolean;
}

const eventOf = ({ library }: Call): string => onlyString(library?.args[0]) ?? '';
const isStreamEnd = (event: string | undefined): boolean => event === 'close' || event === 'end';

/** Whether start-up code connects, waits for something more, and then ends the process, other than on a failure. */
function endsServing({ activation, node }: LibraryCall): boolean {
  const connects = (event: Event): boolean => event.kind === 'library' && event.callee.path.endsWith('.connect');
  const { waits } = actionsIn(activation.node);
  if (waits.length === 0 || ts.findAncestor(node, ts.isCatchClause)) return false;
  return activation.events.some(
    (event) =>
      waits.some((wait) => wait.pos >= event.node.end && wait.end <= node.pos) &&
      (event.kind === 'call' ? [...causedBy([event.callee])].some((it) => it.events.some(connects)) : connects(event)),
  );
}

const handsOverExit = ({ args }: LibraryCall): boolean =>
  args.some((value) => value.some((atom) => atom.kind === 'library' && atom.api.exits));

export const exitsIn: (model: Model) => readonly Exit[] = perObject((model) => {
  const calls: LibraryCall[] = [];
  const endings: Call[] = [];
  for (const activation of activationsIn(model)) {
    for (const event of activation.events) {
      if (event.kind === 'call' && isBackground(event) && isStreamEnd(eventOf(event))) endings.push(event);
      if (event.kind !== 'library' || event.api.callbacks === 'never') continue;
      if (event.api.exits ? concurrentIn(model).has(activation) || endsServing(event) : handsOverExit(event))
        calls.push(event);
    }
  }
  const afterInput = causedBy(calls.length > 0 ? endings.map(({ callee }) => callee) : []);
  const exits = new Map<TS.Node, Exit>();
  for (const { node, api, args, activation } of calls) {
    const followsInput = api.exits ? afterInput.has(activation) : isStreamEnd(onlyString(args[0]));
    if (followsInput || !exits.has(node)) exits.set(node, { node, isHandedOver: !api.exits, followsInput });
  }
  return [...exits.values()];
});
