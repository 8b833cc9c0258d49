// The places that may stop a timer, a listener or a watcher, or keep it from holding the process.

import type { Model } from '../../analysis/model.js';
import { contains } from '../../analysis/places.js';
import type { Event, LibraryCall, Place } from '../../analysis/types.js';
import { SERVING_WORDS } from '../../catalog/libraries/serving.js';
import { lastMemberOf } from '../../catalog/paths.js';
import { lineageOf, methodOf } from '../calls.js';
import { modulesOf } from '../dispatchers.js';
import { makersOf, makersWithin } from './routes.js';
import { isOneOf, libraryCallsIn, runsOf, type Step } from './triggers.js';

/** `unseen` may run where the engine did not follow. */
type Release = Step | 'unseen';

const { timer: TIMER_WORDS, other: OTHER_WORDS } = SERVING_WORDS.releases;
const WORDS = new Set<string>([...TIMER_WORDS, ...OTHER_WORDS]);

/** The calls that made what a release is applied to. */
const subjectsOf = ({ api, args, callee }: LibraryCall): LibraryCall[] => makersOf(api.cancels ? args[0] : [callee]);

export class Releases {
  readonly #all: readonly LibraryCall[];

  constructor(
    private readonly model: Model,
    private readonly calls: readonly LibraryCall[],
  ) {
    this.#all = calls.filter((call) => WORDS.has(methodOf(call)));
  }

  /** The surest come first, and the rest is worked out only if asked for. */
  *of(handle: LibraryCall): Generator<Release> {
    const { model } = this;
    const { node, summary, api } = handle;
    const { language } = summary;
    const isNodeTimer = api.keepsAlive === 'interval' || api.keepsAlive === 'timeout';
    if (isNodeTimer && language.useOf(node).kind === 'discarded') return;
    const words = isNodeTimer ? TIMER_WORDS : OTHER_WORDS;
    // A server is closed through the value that `listen` was called on, or through the one that it gave.
    const own = new Set(lineageOf(handle).map((call) => call.node));
    const isOwn = (maker: LibraryCall): boolean => lineageOf(maker).some((call) => own.has(call.node));
    const isRelease = (call: LibraryCall): boolean => isOneOf(words, methodOf(call));
    yield* this.#all.filter((call) => isRelease(call) && subjectsOf(call).some(isOwn));

    // A function that is given one handle after another is analysed for the first only.
    yield* summary.events.filter(
      (it) => it.kind === 'call' && makersOf(it.args.flat()).some(isOwn) && libraryCallsIn([it.callee]).some(isRelease),
    );

    const isOfAnother = (event: Event): boolean =>
      event.kind === 'call' || (event.kind === 'library' && subjectsOf(event).length > 0);
    for (const call of language.serving.callsNamed(node.getSourceFile(), words)) {
      if (model.eventsAt(call.node).some(isOfAnother)) continue;
      const runs = runsOf(model, call.owner);
      yield* runs.length > 0
        ? runs.map((run) => ({ node: call.node, summary: run }))
        : this.#lostCallsOf(call.owner, handle);
    }

    // What a request has put away may come back, unknown, in any file.
    if (api.keepsAlive === 'interval' && !handle.task)
      yield* this.#all.filter((call) => methodOf(call) === 'clearInterval' && subjectsOf(call).length === 0);
    const isHandedOver = (call: LibraryCall): boolean =>
      !call.callee.known &&
      call.args.some((value) => makersWithin(value, 1).some(isOwn)) &&
      model.packageHiding(call) !== undefined;
    if (!isNodeTimer && this.calls.some(isHandedOver)) yield 'unseen';
  }

  /** Where a function that was not seen to run may yet be called. */
  #lostCallsOf(fn: Place, { summary, task }: LibraryCall): Release[] {
    const { model } = this;
    const { language } = summary;
    // A request's own closure may have been handed to anything.
    if (!task && contains(summary.node, fn)) return ['unseen'];
    const name = language.functionName(fn);
    if (name === undefined) return [];
    return [...modulesOf(model).keys()]
      .flatMap((module) => language.serving.callsNamed(module.getSourceFile(), [lastMemberOf(name)]))
      .flatMap(({ node, owner }) => [
        ...model.eventsAt(node).filter(({ kind }) => kind === 'unfollowed'),
        ...runsOf(model, owner).flatMap((run) => (run.isPartial ? { node, summary: run } : [])),
      ]);
  }
}
