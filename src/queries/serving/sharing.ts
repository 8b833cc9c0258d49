// Servers and transports that one request after another is given.

import { Evaluator } from '../../analysis/conditions/evaluator.js';
import type { Model } from '../../analysis/model.js';
import { contains } from '../../analysis/places.js';
import type { Event, LibraryCall, Place } from '../../analysis/types.js';
import { methodOf } from '../calls.js';
import { startupSummariesOf } from '../dispatchers.js';
import { storageIn } from '../flags.js';
import { byNode } from '../sites.js';
import { hasSessions, makersWithin, routesOf, stepsTo, type Route, type Routes } from './routes.js';
import { libraryCallsIn, startupCallsOf } from './triggers.js';

export interface Sharing {
  /** Where a request gets it. */
  readonly node: Place;
  readonly maker: LibraryCall;
  /** `server`: connected to each request's transport. `factory`: what a handler is given for each request. `latest`: one variable has each client's transport in turn. */
  readonly kind: 'server' | 'factory' | 'stateless' | 'session' | 'latest';
}

/** Whether the first request makes it for all that follow. */
function isKeptFromFirstUse(routes: Routes, maker: LibraryCall): boolean {
  const writes = routes.to(maker).flatMap(({ code }) => [...code].flatMap((summary) => summary.writes));
  return writes.some(({ node, summary, value }) => {
    const holder = summary.language.serving.lazyHolderOf(node);
    return holder !== undefined && !routes.isLocal(holder) && makersWithin(value).includes(maker);
  });
}

function isMadeOnce(model: Model, maker: LibraryCall, route: Route): boolean {
  const routes = routesOf(model);
  if (routes.to(maker).length > 0) return isKeptFromFirstUse(routes, maker);
  // An instance may only stand in for one that is known by its type.
  const isLost = (event: Event): boolean => event.kind === 'unfollowed' && event.missing !== undefined;
  const makesAnother = libraryCallsIn(route.code).some(({ node }) => node === maker.node);
  return (
    startupSummariesOf(model).has(maker.summary) &&
    !makesAnother &&
    ![...route.code].some(({ events }) => events.some(isLost))
  );
}

/** Whether a flag that requests set decides if this happens, as where only the first client is connected. */
function dependsOnEarlierRequests(call: LibraryCall, route: Route): boolean {
  const read = new Set<string | undefined>();
  const evaluator = new Evaluator((term) => void read.add(storageIn(term)?.key));
  for (const { condition } of stepsTo(call, route)) evaluator.mayHold(condition);
  return [...route.code].some(({ writes }) => writes.some(({ target }) => read.has(target.key)));
}

/** The places where every call that a request makes has a receiver that is made once. */
function usesOfShared(
  model: Model,
  calls: readonly LibraryCall[],
  accepts: (call: LibraryCall, route: Route) => boolean = () => true,
): Omit<Sharing, 'kind'>[] {
  const routes = routesOf(model);
  const inRequests = calls.filter((call) => call.callee.origin && routes.to(call).length > 0);
  return [...byNode(inRequests)].flatMap(([node, group]) => {
    const isShared = (call: LibraryCall): boolean =>
      routes.to(call).some((route) => isMadeOnce(model, call.callee.origin!, route) && accepts(call, route));
    return group.every(isShared) ? { node, maker: group[0].callee.origin! } : [];
  });
}

function sharedServers(model: Model): Sharing[] {
  const routes = routesOf(model);
  // Where the transport is shared too, that is the fault.
  const isNew = (maker: LibraryCall): boolean =>
    maker.api.endpoint !== undefined && routes.to(maker).length > 0 && !isKeptFromFirstUse(routes, maker);
  const connects = startupCallsOf(model).filter(
    ({ api, callee, args }) =>
      api.attaches && callee.origin?.api.makesServer && makersWithin(args[0] ?? []).some(isNew),
  );
  return usesOfShared(model, connects, (call, route) => !dependsOnEarlierRequests(call, route)).map((use) => ({
    ...use,
    kind: 'server',
  }));
}

function sharedTransports(model: Model): Sharing[] {
  const handovers = startupCallsOf(model).filter(
    ({ api, callee }) => api.takesRequest && callee.origin?.api.endpoint?.kind === 'streamable',
  );
  return usesOfShared(model, handovers).map((use) => ({
    ...use,
    kind: hasSessions(use.maker) ? 'session' : 'stateless',
  }));
}

function sharedByFactories(model: Model): Sharing[] {
  return routesOf(model).all.flatMap((route): Sharing | [] => {
    const { call, mount } = route;
    const makers = mount?.api.endpoint ? makersWithin(call.callee.result, 1).filter(({ api }) => api.makesServer) : [];
    const isShared = makers.length > 0 && makers.every((maker) => isMadeOnce(model, maker, route));
    return isShared ? { node: call.node, maker: makers[0]!, kind: 'factory' } : [];
  });
}

/** The assignments that put each SSE client's transport into the one variable through which all messages go. */
function overwrittenTransports(model: Model, reported: readonly Sharing[]): Sharing[] {
  const routes = routesOf(model);
  return routes.endpoints.flatMap((maker) => {
    const { serving } = maker.summary.language;
    const own = maker.api.endpoint?.kind === 'sse' ? routes.to(maker) : [];
    const isSaid = own.some(({ code }) => [...code].some((it) => reported.some(({ node }) => contains(it.node, node))));
    if (isSaid || own.some((route) => dependsOnEarlierRequests(maker, route))) return [];
    const posts = maker.uses.filter((use) => methodOf(use) === 'handlePostMessage');
    return maker.summary.writes.flatMap(({ node, value }): Sharing | [] => {
      const variable = own.length > 0 && makersWithin(value, 0).includes(maker) && serving.variableOf(node);
      const isOnly =
        variable && !routes.isLocal(variable) && posts.some((it) => serving.variableOf(it.node) === variable);
      return isOnly ? { node, maker, kind: 'latest' } : [];
    });
  });
}

export function sharingIn(model: Model): Sharing[] {
  if (routesOf(model).all.length === 0) return [];
  const servers = sharedServers(model);
  return [
    ...servers,
    ...sharedTransports(model),
    ...sharedByFactories(model),
    ...overwrittenTransports(model, servers),
  ];
}
