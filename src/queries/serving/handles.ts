// Timers, listeners and watchers that keep a stdio server's process alive once its client has gone.

import { causedBy, withCallers } from '../../analysis/call-graph.js';
import { originsOf, peek } from '../../analysis/domain/objects.js';
import { atomsOf, definedPart, isExactly, merge, NOTHING } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import type { Call, Event, LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { SERVING_WORDS } from '../../catalog/libraries/serving.js';
import { rootOf } from '../../catalog/paths.js';
import type { Package } from '../../project/facts.js';
import { memo, perObject } from '../../util/memo.js';
import { methodOf, packageAt } from '../calls.js';
import { modulesOf } from '../dispatchers.js';
import { stdioProcessOf, type StdioProcess } from '../stdio.js';
import { applicationOf, mountsAbove } from './applications.js';
import { Releases } from './releases.js';
import { pacesLoop, rearms } from './repeats.js';
import { isMount, routesOf } from './routes.js';
import {
  callbacksOf,
  eventNameOf,
  giverOf,
  hookOf,
  isOneOf,
  isReached,
  isTimer,
  libraryCallsIn,
  startupCallsOf,
  type Step,
} from './triggers.js';

/** A stdio server that outlives its client. */
export interface Lingering {
  readonly stdio: StdioProcess;
  /** The calls that keep it alive. */
  readonly handles: readonly LibraryCall[];
  /** The calls that start to serve. None in a server written by hand. */
  readonly transports: readonly LibraryCall[];
  /** A signal whose listener, in the process of a transport, cleans up and ends it. */
  readonly signalFor: (transport: LibraryCall) => string | undefined;
}

function keepsAlive(model: Model, call: LibraryCall): boolean {
  const { api, args } = call;
  if (!api.keepsAlive) return false;
  if (api.keepsAlive === 'timeout') return rearms(model, call) || pacesLoop(call);
  const options = (name: string): Value => definedPart(peek(atomsOf(merge(args), 'object'), name));
  if (api.keepsAliveWith !== undefined && options(api.keepsAliveWith).length === 0) return false;
  const persistent = options('persistent');
  return options('signal').length === 0 && (persistent.length === 0 || isExactly(persistent, true));
}

/** A timeout that each request sets anew, unlike one that only lets a last answer out before an exit. */
const isIdleTimer = ({ node, summary }: LibraryCall): boolean => summary.language.useOf(node).kind !== 'discarded';

const isStdin = (value: Value): boolean => atomsOf(value, 'library').some(({ path }) => path === 'process.stdin');

/** Whether a call waits for the end of stdin, of a reader of it, or of the session of a framework that watches it. */
function awaitsEndOfInput(call: LibraryCall): boolean {
  const { callee, args } = call;
  const method = methodOf(call);
  if ((method === 'once' || method === 'finished') && isStdin(args[0] ?? NOTHING)) return true;
  if (!isOneOf(SERVING_WORDS.listens, method)) return false;
  if (!isOneOf(SERVING_WORDS.endEvents, eventNameOf(call))) return false;
  const readsStdin = ({ args: [source = NOTHING], uses }: LibraryCall): boolean =>
    isStdin(source) || isStdin(peek(source, 'input')) || uses.some(({ api }) => api.closesWithStdin);
  return callee.path.startsWith('process.stdin.') || originsOf(callee).some(readsStdin);
}

/** What runs in a stdio server's process after its client has closed stdin. */
class Aftermath {
  readonly #releases: Releases;
  readonly #ends: readonly LibraryCall[];
  /** The `onclose` hooks run: SDK v2 closes its transport by itself, and v1 only if told to. */
  readonly #closes: boolean;

  constructor(
    private readonly model: Model,
    private readonly calls: readonly LibraryCall[],
    private readonly transports: readonly LibraryCall[],
  ) {
    this.#releases = new Releases(model, calls);
    this.#ends = calls.filter(awaitsEndOfInput);
    this.#closes = this.#ends.length > 0 || transports.some(({ api }) => api.closesWithStdin);
  }

  /** Whether the process may end by itself, whatever keeps it alive. */
  mayExit(handle: LibraryCall, stdio: StdioProcess): boolean {
    const folderOf = ({ node }: Step): string => packageAt(this.model, node).folder;
    // Another server of the same repository has a process of its own.
    const isOurs = (step: Step): boolean =>
      folderOf(step) === folderOf(handle) ||
      ![step, handle].every((it) => this.transports.some((transport) => folderOf(transport) === folderOf(it)));
    const exits = this.calls.filter((call) => (call.api.exits ?? call.api.signals) && isOurs(call));
    return (
      this.transports.some((transport) => transport.api.exitsWithStdin && isOurs(transport)) ||
      this.#hasUnseenListener(isOurs) ||
      this.#ends.filter(isOurs).some((end) => this.#isOpenEnded(end)) ||
      (this.#closes && this.#hasOpenEndedHook()) ||
      exits.some((exit) => this.#followsEnd(exit, stdio))
    );
  }

  /** Whether something may release a handle, at the end of input or in the course of its own work. */
  mayRelease(handle: LibraryCall): boolean {
    const own = withCallers([handle.summary]);
    const judge = ({ node, summary }: Step, call: Call | undefined): boolean | undefined => {
      const giver = call && giverOf(call);
      // No further request comes, so another tool will not do it.
      if (call?.via === 'handler' || call?.via === 'outside') return own.has(call.callee);
      if (giver && this.#ends.includes(giver)) return true;
      if (rootOf(giver?.callee.path ?? '') === 'process' || eventNameOf(giver) === 'error') return false;
      const hook = call && hookOf(call);
      if (hook === 'onclose' || hook === 'onerror') return hook === 'onclose' && this.#closes;
      if (call?.via === 'callback') return true;
      // To stop the previous one before starting anew leaves the last one running.
      const isRestart = summary === handle.summary && node.end <= handle.node.pos && call?.via !== 'inline';
      return isRestart || summary.language.serving.isInCatch(node) ? false : undefined;
    };
    for (const step of this.#releases.of(handle))
      if (step === 'unseen' || isReached(step, judge, { atStart: true })) return true;
    return false;
  }

  /** Whether we lose sight of what follows: a promise is resolved, or code runs that was not followed. */
  #isOpenEnded(end: LibraryCall): boolean {
    const callbacks = callbacksOf(end);
    return callbacks.length === 0 || callbacks.some(({ callee }) => isOpenEnded(callee));
  }

  /** Only a library may call it, as the SDK calls the `start` of a transport's subclass. */
  #hasUnseenListener(isOurs: (step: Step) => boolean): boolean {
    return [...modulesOf(this.model).values()].some((module) => {
      const { node, language } = module;
      const listensUnseen = (call: Place): boolean =>
        this.model.eventsAt(call).every(({ kind }) => kind !== 'library') &&
        language.calleeName(call).includes('stdin.') &&
        language
          .argumentsOf(call)
          .slice(0, 1)
          .some((name) => language.mentions(name, /^(?:end|close)$/));
      const calls = language.serving.callsNamed(node.getSourceFile(), SERVING_WORDS.listens);
      return calls.some((call) => listensUnseen(call.node)) && isOurs({ node, summary: module });
    });
  }

  #hasOpenEndedHook(): boolean {
    const writes = this.transports.flatMap(({ callee }) =>
      ['Server', 'StdioServerTransport'].flatMap((owner) =>
        this.model.usesOf(`${rootOf(callee.path)}.${owner}().onclose`),
      ),
    );
    return writes.some((write) => {
      const hooks = write.summary.events.filter((it): it is Call => it.kind === 'call' && it.node === write.node);
      return hooks.length === 0 || hooks.some(({ callee }) => isOpenEnded(callee));
    });
  }

  #followsEnd(exit: LibraryCall, stdio: StdioProcess): boolean {
    const judge = ({ node, summary }: Step, call: Call | undefined): boolean | undefined => {
      const giver = call && giverOf(call);
      if (call && hookOf(call)) return hookOf(call) === 'onclose' && this.#closes;
      if (giver && this.#ends.includes(giver)) return true;
      // A watchdog ends the process once its parent has gone, or after a time of silence.
      if (giver && isTimer(giver) && keepsAlive(this.model, giver)) return stdio.has(giver);
      if (giver && isTimer(giver) && isIdleTimer(giver) && this.model.reachOf([giver.summary])) return true;
      if (call?.via === 'handler' || rootOf(giver?.callee.path ?? '') === 'process') return false;
      if (summary.language.serving.isInCatch(node)) return false;
      const readsToEnd = (event: Event): boolean =>
        event.kind === 'loop' && event.node.end <= node.pos && summary.language.shapeOf(event.node).form === 'stream';
      return summary.events.some(readsToEnd) || undefined;
    };
    return isReached(exit, judge, { atStart: false });
  }
}

const leadsElsewhere = (event: Event): boolean =>
  event.kind === 'unfollowed' ||
  (event.kind === 'library' && rootOf(event.callee.path) === 'Promise' && !!event.callee.origin);

const isOpenEnded = (summary: Summary): boolean =>
  [...causedBy([summary])].some(({ isPartial, events }) => isPartial || events.some(leadsElsewhere));

/** The functions and modules from which a step is run or loaded. */
function sourcesOf({ summary }: Step): Set<Summary> {
  const all = new Set([summary]);
  for (const { callers } of all) for (const call of callers) all.add(call.summary);
  return all;
}

function signalOf(stdio: StdioProcess, calls: readonly LibraryCall[], transport: LibraryCall): string | undefined {
  const ends = (call: LibraryCall): boolean =>
    libraryCallsIn(causedBy(callbacksOf(call).map(({ callee }) => callee))).some(({ api }) => api.exits);
  const own = sourcesOf(transport);
  // Another program of the repository has listeners of its own.
  const isOurs = (call: LibraryCall): boolean => stdio.has(call) && [...sourcesOf(call)].some((it) => own.has(it));
  return SERVING_WORDS.signals.find((signal) =>
    calls.some(
      (call) => rootOf(call.callee.path) === 'process' && eventNameOf(call) === signal && ends(call) && isOurs(call),
    ),
  );
}

/** Undefined where no stdio server is kept alive. */
export function lingeringOf(model: Model): Lingering | undefined {
  const routes = routesOf(model);
  // A process that serves MCP over HTTP as well has other clients to stay for.
  const mounts = routes.all.flatMap(({ mount }) => (isMount(mount) ? mountsAbove(model, mount) : []));
  const applications = new Set(mounts.map(applicationOf));
  const isHandle = (call: LibraryCall): boolean =>
    keepsAlive(model, call) && !applications.has(applicationOf(call)) && routes.to(call).length === 0;
  const started = new Set([...startupCallsOf(model).filter(isHandle), ...model.libraryCalls.filter(isHandle)]);
  if (started.size === 0) return undefined;

  const calls = [...startupCallsOf(model), ...model.libraryCalls];
  const transports = startupCallsOf(model).filter(({ api }) => api.servesStdio);
  const aftermath = new Aftermath(model, calls, transports);
  const held = [...started].filter((call) => !aftermath.mayRelease(call));
  const stdio = held.length > 0 ? stdioProcessOf(model) : undefined;
  if (!stdio) return undefined;
  const servesHttp = routes.endpoints.some((endpoint) => stdio.has(endpoint));
  const exits = new Map<Package, boolean>();
  const handles = held.filter(
    (call) =>
      !(servesHttp && call.api.keepsAlive === 'listener') &&
      stdio.has(call) &&
      !memo(exits, packageAt(model, call.node), () => aftermath.mayExit(call, stdio)),
  );
  if (handles.length === 0) return undefined;
  return {
    stdio,
    handles,
    transports: transports.filter((call) => stdio.has(call)),
    signalFor: perObject((transport: LibraryCall) => signalOf(stdio, calls, transport)),
  };
}
