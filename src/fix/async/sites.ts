import { originsOf } from '../../flow/library-values.js';
import type { Atom, LibraryCall } from '../../flow/types.js';
import type { Model } from '../../handlers/types.js';
import { append, perObject } from '../../project/memo.js';
import type { TS } from '../../project/typescript.js';
import { perPair } from '../kit/per-pair.js';
import { concurrentIn } from './concurrent.js';
import { guessedUseOf, opensFile } from './library-files.js';
import { isChosen, isLight, mayBeSameFile, namesFile, resourceOf, useOf, type Resource } from './resources.js';
import { takesTurn } from './waits.js';

type CallsByNode = ReadonlyMap<TS.Node, readonly LibraryCall[]>;

interface Sites {
  /** The calls that block, or that an earlier fix has made to wait for their turn. */
  blocking: CallsByNode;
  /** The file calls that wait for no turn: they are asynchronous already, or those of an unknown library. */
  unqueued: CallsByNode;
  /** The same for commands. */
  commands: CallsByNode;
}

/** Where a request or background work uses the disk or a command. */
export const sitesIn: (model: Model) => Sites = perObject((model) => {
  const [blocking, unqueued] = [new Map<TS.Node, LibraryCall[]>(), new Map<TS.Node, LibraryCall[]>()];
  const commands = new Map<TS.Node, LibraryCall[]>();
  for (const { events } of concurrentIn(model)) {
    for (const event of events) {
      if (event.kind !== 'library') continue;
      const isOperation = (event.api.blocks && event.api.blocks !== 'database') ?? takesTurn(model, event.node);
      if (isOperation || event.api.file) append(isOperation ? blocking : unqueued, event.node, event);
      else if (event.api.process) append(commands, event.node, event);
      else if (guessedUseOf(event)) append(unqueued, event.node, event);
      const maker = originsOf(event.callee).at(-1);
      // A call on a stream or a database uses the file that was opened, perhaps at start-up.
      if (maker && !unqueued.has(maker.node) && opensFile(maker)) append(unqueued, maker.node, maker);
    }
  }
  return { blocking, unqueued, commands };
});

const spellingsIn = perObject<Model, Map<Atom, string[]>>(() => new Map());

/** What the call at one of those sites uses. */
export const resourceAt = perPair((model: Model, node: TS.Node): Resource | undefined => {
  const { blocking, unqueued, commands } = sitesIn(model);
  return resourceOf(blocking.get(node) ?? unqueued.get(node) ?? commands.get(node)!, spellingsIn(model));
});

/** The file calls that wait for no turn and may find a file half done, or leave it so. */
export const heavyUnqueuedIn = perObject((model: Model): readonly TS.Node[] =>
  [...sitesIn(model).unqueued].filter(([, calls]) => !isLight({ use: useOf(calls) })).map(([node]) => node),
);

/** Whether it only adds to a file of the server's own, which nothing reads. */
export const isLogAt = perPair((model: Model, node: TS.Node): boolean => {
  const resource = resourceAt(model, node);
  if (resource?.kind !== 'file' || resource.use !== 'append' || isChosen(resource)) return false;
  const { blocking, unqueued, commands } = sitesIn(model);
  return ![...blocking, ...unqueued, ...commands]
    .filter(([, calls]) => useOf(calls) === 'content')
    .map(([other]) => resourceAt(model, other))
    .some((it) => (it?.kind === 'command' ? namesFile(it, resource) : it && !it.writes && mayBeSameFile(it, resource)));
});
