// How routes, middleware, routers and servers are put together.

import { itemsOf, originsOf, peek } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import { isFunction, merge, NOTHING, unionOf } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import type { Atom, LibraryCall, Value } from '../../analysis/types.js';
import { perObject } from '../../util/memo.js';
import { methodOf } from '../calls.js';
import { isMount } from './routes.js';
import { callbacksOf, startupCallsOf } from './triggers.js';

/** The call that made an application, from which all the calls on it descend. */
export const applicationOf = (call: LibraryCall): LibraryCall => originsOf(call.callee).at(-1) ?? call;

/** The options under which a router or a server takes code. */
const CODE_OPTIONS = ['handler', 'fetch', 'onRequest', 'preParsing', 'preValidation', 'preHandler'];

const partsOf = (value: Value, depth = 0): Value =>
  unionOf(value, (atom) => {
    if (atom.kind !== 'object' || depth > 2) return [atom];
    const inner = atom.shape === 'array' ? [itemsOf(atom)] : CODE_OPTIONS.map((name) => peek([atom], name));
    return partsOf(merge(inner), depth + 1);
  });

/** The middleware, handlers and routers that a call is given, without its path and a plugin's options. */
export function mountedBy({ api, args }: LibraryCall): Value {
  if (api.mounts === 'plugin') return args[0] ?? NOTHING;
  const isPath = (atom: Atom): boolean =>
    args.length > 1 && (api.mounts === 'route' || atom.kind === 'unknown') && !isFunction(atom);
  return partsOf(merge(args.map((value, index) => (index === 0 ? value.filter((atom) => !isPath(atom)) : value))));
}

export const holdersIn = (value: Value): LibraryCall[] =>
  value.flatMap((atom) => (atom.kind === 'library' && atom.origin ? applicationOf(atom.origin) : []));

export const mountsIn: (model: Model) => readonly LibraryCall[] = perObject((model) =>
  startupCallsOf(model).filter(isMount),
);

/** The calls that mount a route: its own, and then those that add its router to another, up to the server. */
export function mountsAbove(model: Model, first: LibraryCall): LibraryCall[] {
  const mounts = mountsIn(model);
  const found = new Set([first]);
  for (const inner of found) {
    const application = applicationOf(inner);
    const mountsIt = (call: LibraryCall): boolean =>
      holdersIn(mountedBy(call)).includes(application) ||
      // A listener that calls the application, as in `createServer((req, res) => app(req, res))`.
      (call.api.mounts === 'server' &&
        callbacksOf(call).some(({ callee }) =>
          callee.events.some((it) => it.kind === 'library' && it.callee.origin === application),
        ));
    for (const call of mounts) if (applicationOf(call) !== application && mountsIt(call)) found.add(call);
  }
  return [...found];
}

/** Whether what one call mounts sees the requests of another on the same application. */
export function comesBefore(call: LibraryCall, target: LibraryCall): boolean {
  const { mounts } = call.api;
  if (call === target || mounts === 'hook' || mounts === 'plugin' || mounts === 'server') return true;
  if (call.summary === target.summary && call.node.end > target.node.end && !call.loop) return false;
  const [path, targetPath] = [onlyString(call.args[0]), onlyString(target.args[0])];
  const [fixed = ''] = path?.split(/\/?[*:{(]/, 1) ?? [];
  // A route stands in the way of another only for the same method and path.
  if (mounts === 'route' && !['all', methodOf(target)].includes(methodOf(call))) return false;
  if (mounts === 'route' && fixed === (path ?? '')) return path === targetPath && methodOf(call) !== 'route';
  return targetPath === undefined || targetPath.startsWith(fixed) || fixed.startsWith(targetPath);
}

/** Whether a web page can get to a listener under a name of its own. A certificate would not fit that name. */
export function isOpenToPages(listener: LibraryCall): boolean {
  const [address = NOTHING] = listener.args;
  const socket = onlyString(address) ?? onlyString(peek(address, 'path'));
  return !applicationOf(listener).api.usesTls && (socket === undefined || /^\d+$/.test(socket));
}
