import { calleeText, describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { contains, enclosingFunction, isFunctionNode } from '../../syntax/nodes.js';
import { spellingOf } from '../../syntax/words.js';
import { walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { attempt, Blocked } from '../kit/plan.js';
import type { Fn } from './callbacks.js';
import type { Chain } from './chain.js';
import { isConcurrent } from './concurrent.js';
import { nameOfKey, type Key } from './keys.js';
import { loadedCallsIn, lostCallTo, mayBeLoaded } from './lost-calls.js';
import { membersNamed } from './mentions.js';
import { mayShareProcess } from './modules.js';
import type { Operation } from './operations.js';
import { conflictOf, type Resource } from './resources.js';
import { sitesIn } from './sites.js';
import { spelledResourceOf } from './spelled.js';
import { stateOf } from './state.js';
import { graphOf } from './steps.js';
import { getterNameOf } from './traps.js';

const textsIn = perObject(({ project }: Model) =>
  project.files.map((file) => ({ file, text: project.text(file) ?? '' })),
);

/** Those that a server may load. Given the key of a variable, only the file that declares it. */
const sourcesWith = (model: Model, word: string, key = word): TS.SourceFile[] =>
  textsIn(model)
    .filter(({ file, text }) => (key === word ? text.includes(word) : key.includes(file)) && mayBeLoaded(model, file))
    .flatMap(({ file }) => model.project.source(file) ?? []);

/** The blocking calls in functions, which neither a request nor background work was seen to make. */
const unseenCallsIn = perObject((model: Model) => {
  const calls: { node: TS.Node; fn: Fn; resource: Resource }[] = [];
  for (const source of sourcesWith(model, 'Sync')) {
    walkMatches(source, /Sync\b/g, (node) => {
      if (!ts.isCallExpression(node) || sitesIn(model).blocking.has(node)) return;
      const fn = enclosingFunction(node);
      const resource = fn && spelledResourceOf(node);
      if (resource) calls.push({ node, fn, resource });
    });
  }
  return calls;
});

/** The same for the functions that may use a piece of state, by its name. */
const unseenUsersOf = perPair((model: Model, key: Key): Fn[] => {
  const name = nameOfKey(key);
  const functions = new Set<Fn>();
  for (const source of sourcesWith(model, name, key)) {
    walkMatches(source, spellingOf(name), (it) => isFunctionNode(it) && !isConcurrent(model, it) && functions.add(it));
  }
  return [...functions];
});

const writes = (model: Model, fn: Fn, key: Key): boolean =>
  [...stateOf(model).writesIn(fn).values()].some((keys) => keys.includes(key));

/** Whether it is a getter of the state that the function of an operation asks for by name. */
function isAskedFor(model: Model, fn: Fn, key: Key, { node }: Operation): boolean {
  const name = getterNameOf(fn);
  const asker = enclosingFunction(node);
  if (name === undefined || !asker) return false;
  const asks = membersNamed(node.getSourceFile(), name).reads.some((it) => contains(asker, it));
  return asks && graphOf(model, fn).steps.some(({ reads }) => reads.includes(key));
}

/** How a request may get to a function, in words. */
function wayTo(model: Model, fn: Fn): string | undefined {
  const lost = attempt(() => lostCallTo(model, fn));
  if (lost instanceof Blocked) return 'code that cannot be analysed';
  return lost && `${isFunctionNode(lost) ? 'an implicit call of the function' : 'the call'} at ${describePlace(lost)}`;
}

/** Code that the model has not followed takes no turn, and waits for nothing that turns async. */
export function caveatOfUnseen(model: Model, operation: Operation, chain: Chain): string | undefined {
  const isNear = (node: TS.Node): boolean => mayShareProcess(model.project, operation.node, node);
  const { earlier, following, held, after } = operation.around;
  // An unseen call may begin or end the stretch, and then a wait anywhere in it parts the two.
  const parties = [operation, ...earlier, ...following];
  for (const { node, fn, resource } of unseenCallsIn(model)) {
    const isRival = parties.some((it) => conflictOf(it, { resource, isLog: false }, false) === 'sure') && isNear(node);
    const way = isRival ? wayTo(model, fn) : undefined;
    if (way) return `\`${calleeText(node)}\` at ${describePlace(node)} takes no turn, and ${way} may lead to it`;
  }
  for (const key of new Set([...held, ...[...after.keys].filter(([, isWritten]) => isWritten).map(([it]) => it)])) {
    for (const fn of unseenUsersOf(model, key).filter(isNear)) {
      if (isAskedFor(model, fn, key, operation))
        return `what the getter at ${describePlace(fn)} gives may be stale after the wait`;
      const way = held.has(key) && writes(model, fn, key) ? wayTo(model, fn) : undefined;
      if (way) return `\`${nameOfKey(key)}\` may be changed during the wait, by way of ${way}`;
    }
  }
  for (const fn of loadedCallsIn(model).length > 0 ? chain.functions : []) {
    const way = wayTo(model, fn);
    if (way) return `${way} may lead to the function at ${describePlace(fn)}, and does not wait for it`;
  }
  for (const call of [...chain.calls, ...chain.visits]) {
    const fn = enclosingFunction(call);
    const way = fn && !isConcurrent(model, fn) ? wayTo(model, fn) : undefined;
    if (way) return `${way} may lead to the call at ${describePlace(call)}, and may not wait for it`;
  }
  return undefined;
}
