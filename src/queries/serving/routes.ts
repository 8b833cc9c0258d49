// The code that runs for each HTTP request to an MCP endpoint. The engine runs it once, as part of start-up.

import { causedBy, withCallers } from '../../analysis/call-graph.js';
import { peek } from '../../analysis/domain/objects.js';
import { atomsOf, definedPart, merge, NOTHING } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import { contains } from '../../analysis/places.js';
import type { Call, LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { memo, perObject } from '../../util/memo.js';
import { callbacksOf, eventNameOf, giverOf, startupCallsOf, type Step } from './triggers.js';

/** A function that is called for each request, and hands it to an endpoint. */
export interface Route {
  readonly call: Call;
  /** The call that added it to an application. Undefined where a host calls it. */
  readonly mount: LibraryCall | undefined;
  /** All that it runs. */
  readonly code: ReadonlySet<Summary>;
}

export const isMount = (call: LibraryCall | undefined): call is LibraryCall =>
  call?.api.mounts !== undefined && (call.api.mountsOn === undefined || call.api.mountsOn === eventNameOf(call));

/** The calls that made the library values among these. */
export const makersOf = (value: Value = NOTHING): LibraryCall[] =>
  atomsOf(value, 'library').flatMap(({ origin }) => origin ?? []);

/** The calls that made a value, its base class or one of its fields. */
export function makersWithin(value: Value, depth = 2): LibraryCall[] {
  const inner = depth === 0 ? [] : atomsOf(value, 'object');
  const held = inner.flatMap(({ fallback, properties }) => [
    fallback,
    ...Array.from(properties.values(), (it) => it.value),
  ]);
  return [...makersOf(value), ...(held.length > 0 ? makersWithin(merge(held), depth - 1) : [])];
}

/** What an option of an endpoint may be. */
export const endpointOption = ({ api, args }: LibraryCall, name: string): Value =>
  peek(args[api.endpoint?.options ?? -1] ?? NOTHING, name);

/** Whether a transport keeps a session from one request to the next. Undefined where that is not known. */
export function hasSessions(endpoint: LibraryCall): boolean | undefined {
  const generator = definedPart(endpointOption(endpoint, 'sessionIdGenerator'));
  return generator.length > 0 && (generator.some(({ kind }) => kind !== 'unknown') || undefined);
}

/** The calls that open a request on the way to a summary that is known to be in one. */
function openersOf(summary: Summary): Call[] {
  const openers: Call[] = [];
  // With each: whether a callback lies on the way, which may be a route of a router that we do not know.
  const open = new Map([[summary, false]]);
  for (const [{ callers }, isCalledBack] of open) {
    for (const call of callers) {
      const giver = giverOf(call);
      if (call.via === 'outside' ? !isCalledBack : isMount(giver) && giver.api.mounts !== 'plugin') openers.push(call);
      else if (call.via !== 'import' && !open.has(call.summary))
        open.set(call.summary, isCalledBack || call.via === 'callback');
    }
  }
  return openers;
}

/** The HTTP side of a project. */
export class Routes {
  /** The calls that make a transport or a handler. */
  readonly endpoints: readonly LibraryCall[];
  readonly all: readonly Route[];

  constructor(model: Model) {
    const calls = startupCallsOf(model);
    this.endpoints = calls.filter(({ api }) => api.endpoint);
    const entries = calls.filter(({ api }) => api.takesRequest ?? api.endpoint?.kind === 'sse');
    // A transport that is made in a route shows that as well, where its own call of `handleRequest` was not followed.
    const made = this.endpoints.flatMap(({ summary }) => openersOf(summary).filter(({ via }) => via !== 'outside'));
    const factories = this.endpoints.filter(({ api }) => api.endpoint?.kind === 'handler').flatMap(callbacksOf);
    const code = new Map<Summary, ReadonlySet<Summary>>();
    this.all = [...new Set([...entries.flatMap(({ summary }) => openersOf(summary)), ...made, ...factories])].map(
      (call) => ({ call, mount: giverOf(call), code: memo(code, call.callee, () => causedBy([call.callee])) }),
    );
  }

  /** The routes that run a step. */
  to({ summary }: Step): Route[] {
    return this.all.filter(({ code }) => code.has(summary));
  }

  /** Whether a variable or an object is written in code that runs for each request, and so lasts no longer than one. */
  isLocal(place: Place): boolean {
    return this.all.some(({ code }) => [...code].some(({ node }) => node !== place && contains(node, place)));
  }
}

export const routesOf: (model: Model) => Routes = perObject((model) => new Routes(model));

/** A step, and the calls within a route that lead to it. */
export function stepsTo<First extends Step>(step: First, { code, call }: Route): (First | Call)[] {
  const leading = [...withCallers([step.summary])].filter((summary) => summary !== call.callee && code.has(summary));
  return [step, ...leading.flatMap(({ callers }) => callers.filter(({ summary }) => code.has(summary)))];
}
