// The places where middleware or a route may turn a request away. Whatever we cannot see into counts as one.

import { causedBy } from '../../analysis/call-graph.js';
import { peek } from '../../analysis/domain/objects.js';
import { isFunction, isUnknown, merge, numbersOf } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import type { Stop } from '../../analysis/syntax/serving.js';
import { isFromHttp } from '../../analysis/taint/sources.js';
import type { Atom, Event, LibraryCall, LibraryValue, Place, Summary } from '../../analysis/types.js';
import { SERVING_WORDS } from '../../catalog/libraries/serving.js';
import { rootOf } from '../../catalog/paths.js';
import { memo } from '../../util/memo.js';
import { mountedBy } from './applications.js';
import { isMount } from './routes.js';
import { callbacksOf, isOneOf, type Step } from './triggers.js';

/** `other` is authentication, or what we cannot see into. */
export interface Check extends Step {
  readonly of: 'host' | 'other';
  /** The tests of headers that make it one, where it is no refusal in itself. */
  readonly tests?: readonly Place[];
}

export const checkAt = ({ node, summary }: Step, of: Check['of']): Check => ({ node, summary, of });

const isRefusal = (status: number | undefined): boolean => isOneOf(SERVING_WORDS.refusals, status);

/** A header that a library is asked to verify, or that goes on to a service which will. */
function mayBeSecret(atom: Atom): boolean {
  const [part, name] = atom.kind === 'input' ? atom.path : [];
  const { plainHeader, hostHeader } = SERVING_WORDS;
  return part === 'headers' && name !== undefined && name !== '*' && !plainHeader.test(name) && !hostHeader.test(name);
}

/** What a library's middleware checks. It counts from where it was made, since a setting may decide that. */
function checkByLibrary({ api, origin, path }: LibraryValue, mount: LibraryCall): Check | undefined {
  const step = origin ?? mount;
  if (origin?.api.checksHost === true) return checkAt(step, 'host');
  const admits = api.admitsAll ?? origin?.api.admitsAll;
  if (admits === true) return undefined;
  if (admits) {
    const options = merge([...(origin?.args ?? []), ...(mount.api.mounts === 'plugin' ? mount.args.slice(1) : [])]);
    const mayDecide = (atom: Atom): boolean => isFunction(atom) || isUnknown(atom, 'any');
    return [...options, ...peek(options, admits.unless)].some(mayDecide) ? checkAt(step, 'other') : undefined;
  }
  // Another router has routes of its own, and the endpoint is what is being guarded.
  const isRouter = origin !== undefined && (rootOf(path) === rootOf(mount.callee.path) || origin.api.givesRoutes);
  return isRouter || mount.api.mounts === 'server' || origin?.api.endpoint ? undefined : checkAt(step, 'other');
}

/** Finds the checks of one model. Many routes run the same code, which is read once. */
export class Checks {
  readonly #ofHelpers = new Map<Summary, Check[]>();
  readonly #stops = new Map<Place, readonly Stop[]>();
  readonly #headers = new Map<Place, readonly string[]>();

  constructor(private readonly model: Model) {}

  /** `way` has the steps from a route to the endpoint. */
  mountedBy(mount: LibraryCall, way: readonly Step[]): Check[] {
    const given = mountedBy(mount).flatMap((atom): Check | [] => {
      if (atom.kind === 'library') return checkByLibrary(atom, mount) ?? [];
      return isUnknown(atom, 'any') || atom.kind === 'typed' || atom.kind === 'guess' ? checkAt(mount, 'other') : [];
    });
    if (mount.api.mounts === 'plugin') return given;
    // Express gives a function of four parameters only the errors of others.
    const roots = callbacksOf(mount).filter(({ callee }) => callee.language.parameterCount(callee.node) !== 4);
    return [...given, ...roots.flatMap(({ callee }) => this.#runBy(callee, way))];
  }

  #runBy(root: Summary, way: readonly Step[]): Check[] {
    return [...causedBy([root])].flatMap((summary) => {
      const steps = way.filter((step) => step.summary === summary);
      const endsRequest = summary === root || steps.length > 0;
      return endsRequest ? this.#in(summary, steps) : memo(this.#ofHelpers, summary, () => this.#in(summary));
    });
  }

  /** Without `steps` it is a helper, whose `return` ends only itself. */
  #in(summary: Summary, steps?: readonly Step[]): Check[] {
    const { node, events, isPartial } = summary;
    const stops = this.#stopsIn(summary).filter(({ how }) => how === 'fails' || steps);
    const checks = [
      ...[...stops, ...(steps ?? [])].flatMap((stop) => this.#decidedAt(stop, summary) ?? []),
      ...events.flatMap((event) => this.#madeBy(event) ?? []),
      ...(isPartial ? [checkAt({ node, summary }, 'other')] : []),
    ];
    return checks.length > 0 ? [...checks, ...this.#failuresByDefault(summary)] : [];
  }

  #stopsIn({ node, language }: Summary): readonly Stop[] {
    return memo(this.#stops, node, () => language.serving.stopsIn(node));
  }

  /** A check that also fails while its secret is not set is never open. */
  #failuresByDefault(summary: Summary): Check[] {
    return this.#stopsIn(summary).flatMap(({ node, how }) => {
      const [nearest] = how === 'fails' ? summary.language.serving.branchesTo(node) : [];
      return nearest?.outcome && summary.defaults?.get(nearest.test) ? checkAt({ node, summary }, 'other') : [];
    });
  }

  /** Whether a place is reached, or not, for where a request comes from or for who sent it. */
  #decidedAt({ node, status, reason }: Omit<Stop, 'how'>, summary: Summary): Check | undefined {
    const headersOf = (test: Place): string[] =>
      memo(this.#headers, test, () => headersBehind(test, summary)).filter(
        (name) => !SERVING_WORDS.plainHeader.test(name),
      );
    const branches = summary.language.serving
      .branchesTo(node)
      .filter(({ test, outcome }) => summary.defaults?.get(test) !== outcome);
    const tests = [...branches.map(({ test }) => test), ...(reason ? [reason] : [])].filter(
      (it) => headersOf(it).length > 0,
    );
    const isOfHost = tests.flatMap(headersOf).some((name) => SERVING_WORDS.hostHeader.test(name));
    const check = checkAt({ node, summary }, isOfHost ? 'host' : 'other');
    if (tests.length > 0) return isRefusal(status) ? check : { ...check, tests };
    return isRefusal(status) && !refusesSession(check) ? check : undefined;
  }

  #madeBy(event: Event): Check | undefined {
    if (event.kind === 'unfollowed') {
      const { language } = event.summary;
      const isAsked = language.isOnlyTested(event.node) || event.fate === 'awaited';
      const mayCheck = event.missing !== undefined || (isAsked && language.argumentsOf(event.node).length > 0);
      return mayCheck ? checkAt(event, 'other') : undefined;
    }
    if (event.kind !== 'library' && event.kind !== 'call') return undefined;
    if (event.kind === 'library' && event.api.checksHost === true) return checkAt(event, 'host');
    const given = event.args.flat();
    if (numbersOf(given).some(isRefusal)) return refusesSession(event) ? undefined : checkAt(event, 'other');
    if (event.kind === 'call' || event.api.admitsAll) return undefined;
    if (given.some(mayBeSecret)) return checkAt(event, 'other');
    const isOfRequest = (atom: Atom): boolean =>
      atom.kind === 'input' ? isFromHttp(atom) : atom.kind === 'library' && isMount(atom.origin);
    const mayCheck = given.some(isOfRequest) && (event.api.authenticates ?? this.model.packageHiding(event));
    return mayCheck ? checkAt(event, 'other') : undefined;
  }
}

/** Whether a refusal is for the session that a request names, and for nothing else. Anyone may open a new one. */
function refusesSession({ node, summary }: Step): boolean {
  const test = summary.language.serving.branchesTo(node).find(({ outcome }) => outcome)?.test;
  const isOfSession = (headers: readonly string[]): boolean =>
    headers.length > 0 && headers.every((name) => SERVING_WORDS.sessionHeader.test(name));
  return test !== undefined && isOfSession(headersBehind(test, summary));
}

/** The headers that a test depends on, in its own code and in the functions that it calls. */
function headersBehind(test: Place, { language, events }: Summary): string[] {
  const { headers, calls } = language.serving.readsOf(test);
  const callees = events.flatMap((event) => (event.kind === 'call' && calls.includes(event.node) ? event.callee : []));
  return [...headers, ...[...causedBy(callees)].flatMap(({ node }) => language.serving.readsOf(node).headers)];
}
