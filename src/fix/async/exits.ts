import { CLOSES } from '../../catalog/names.js';
import { onlyString } from '../../flow/text.js';
import { causedBy } from '../../flow/trace.js';
import type { Activation, Call, Event, LibraryCall } from '../../flow/types.js';
import { NOTHING, stringsOf } from '../../flow/values.js';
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
  /** It only closes something on a signal, as the server or a database, which queued requests may still need. */
  onlyCloses?: true;
}

const eventOf = ({ library }: Call): string => onlyString(library?.args[0]) ?? '';
const hearsSignal = ({ library }: Call): boolean =>
  stringsOf(library?.args[0] ?? NOTHING).some((it) => it.startsWith('SIG'));
const isStreamEnd = (event: string | undefined): boolean => event === 'close' || event === 'end';

/** Whether start-up code connects, waits for something more, and then ends the process, other than on a failure. */
function endsServing({ activation, node }: LibraryCall): boolean {
  const connects = (event: Event): boolean =>
    event.kind === 'library' && /\.(?:connect|serveStdio)$/.test(event.callee.path);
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

/** The first thing that a listener closes, itself or through its callees. */
function closingIn({ events }: Activation, seen = new Set<Activation>()): LibraryCall | undefined {
  for (const event of events) {
    if (event.kind === 'library' && CLOSES.test(event.callee.path)) return event;
    const isNew = event.kind === 'call' && event.via === 'direct' && !seen.has(event.callee) && seen.add(event.callee);
    const closing = isNew && closingIn(event.callee, seen);
    if (closing) return closing;
  }
  return undefined;
}

export const exitsIn: (model: Model) => readonly Exit[] = perObject((model) => {
  const calls: LibraryCall[] = [];
  const endings: Call[] = [];
  const exits = new Map<TS.Node, Exit>();
  for (const activation of activationsIn(model)) {
    for (const event of activation.events) {
      if (event.kind === 'call' && isBackground(event)) {
        if (isStreamEnd(eventOf(event))) endings.push(event);
        const node = hearsSignal(event) ? closingIn(event.callee)?.node : undefined;
        if (node) exits.set(node, { node, isHandedOver: false, followsInput: false, onlyCloses: true });
      }
      if (event.kind !== 'library' || event.api.callbacks === 'never') continue;
      if (event.api.exits ? concurrentIn(model).has(activation) || endsServing(event) : handsOverExit(event))
        calls.push(event);
    }
  }
  const afterInput = causedBy(calls.length > 0 ? endings.map(({ callee }) => callee) : []);
  for (const { node, api, args, activation } of calls) {
    const followsInput = api.exits ? afterInput.has(activation) : isStreamEnd(onlyString(args[0]));
    if (followsInput || !exits.has(node)) exits.set(node, { node, isHandedOver: !api.exits, followsInput });
  }
  return [...exits.values()];
});
