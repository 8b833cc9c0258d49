// What a request must pass before it gets to an MCP endpoint. Whatever may turn it away counts as a check.

import { causedBy, withCallers } from '../../analysis/call-graph.js';
import { byDefault, truthByDefault } from '../../analysis/domain/defaults.js';
import { itemsOf, originsOf, peek } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import {
  definedPart,
  isFunction,
  isUnknown,
  merge,
  NOTHING,
  numbersOf,
  unionOf,
} from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import type { Branch, Stop } from '../../analysis/syntax/serving.js';
import { isFromHttp } from '../../analysis/taint/sources.js';
import type { Atom, Call, Event, LibraryCall, LibraryValue, Place, Summary, Value } from '../../analysis/types.js';
import { SERVING_WORDS } from '../../catalog/libraries/serving.js';
import { rootOf } from '../../catalog/paths.js';
import { methodOf } from '../calls.js';
import { endpointOption, isMount, routesOf, stepsTo, type Route } from './routes.js';
import { callbacksOf, isOneOf, startupCallsOf, type Step } from './triggers.js';

/** `other` is authentication, or anything that we cannot see into. */
interface Check extends Step {
  readonly of: 'host' | 'other';
}

export interface OpenEndpoint {
  readonly endpoint: LibraryCall;
  /** The call that made its application. */
  readonly application: LibraryCall;
  /** `optIn`: there is a check, but only once something is configured. `noFlag`, `noList`: half of the transport's options. */
  readonly fault: 'unchecked' | 'optIn' | 'noFlag' | 'noList';
}

/** The call that made an application, from which all the calls on it descend. */
const applicationOf = (call: LibraryCall): LibraryCall => originsOf(call.callee).at(-1) ?? call;

/** The options under which a router or a server takes code. */
const CODE_OPTIONS = ['handler', 'fetch', 'onRequest', 'preParsing', 'preValidation', 'preHandler'];

const partsOf = (value: Value, depth = 0): Value =>
  unionOf(value, (atom) => {
    if (atom.kind !== 'object' || depth > 2) return [atom];
    const inner = atom.shape === 'array' ? [itemsOf(atom)] : CODE_OPTIONS.map((name) => peek([atom], name));
    return partsOf(merge(inner), depth + 1);
  });

/** The middleware, handlers and routers that a call is given, without its path and a plugin's options. */
function mountedBy({ api, args }: LibraryCall): Value {
  if (api.mounts === 'plugin') return args[0] ?? NOTHING;
  const isPath = (atom: Atom): boolean =>
    args.length > 1 && (api.mounts === 'route' || atom.kind === 'unknown') && !isFunction(atom);
  return partsOf(merge(args.map((value, index) => (index === 0 ? value.filter((atom) => !isPath(atom)) : value))));
}

const holdersIn = (value: Value): LibraryCall[] =>
  value.flatMap((atom) => (atom.kind === 'library' && atom.origin ? applicationOf(atom.origin) : []));

/** The calls that mount a route: its own, and then those that add its router to another, up to the server. */
function mountsAbove(model: Model, first: LibraryCall): LibraryCall[] {
  const mounts = startupCallsOf(model).filter(isMount);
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
function comesBefore(call: LibraryCall, target: LibraryCall): boolean {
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

const defaultOf = ({ test }: Branch, { defaults }: Summary): boolean | undefined => defaults?.get(test);

/** The tests on the way to a step that only a setting makes go its way, each as what it tests. */
const settingsFor = ({ node, summary }: Step): string[] =>
  summary.defaults
    ? summary.language.serving
        .branchesTo(node)
        .filter((branch) => defaultOf(branch, summary) === !branch.outcome)
        .map(({ test }) => test.getText().replace(/^!+/, ''))
    : [];

/** Whether an application of the SDK checks the Host header with these options, while nothing is configured. */
function checksByItself({ api, args: [options = NOTHING] }: LibraryCall): boolean {
  if (api.checksHost !== 'onLoopback') return false;
  const isLoopback = (host: unknown): boolean => host === undefined || isOneOf<unknown>(SERVING_WORDS.loopback, host);
  const isOpen = byDefault(peek(options, 'host'), (one) => 'value' in one && !isLoopback(one.value));
  return !isOpen || ['allowedHosts', 'allowedOrigins'].some((name) => isFilled(peek(options, name)) !== false);
}

/** Whether a list has entries while nothing is configured. */
const isFilled = (list: Value): boolean | undefined =>
  definedPart(list).length > 0 && byDefault(list, (one) => ('blanks' in one ? one.blanks > 0 : Boolean(one.value)));

/** What the transport's own options come to. */
function optionsOf(endpoint: LibraryCall): 'check' | 'none' | Exclude<OpenEndpoint['fault'], 'unchecked'> {
  const flag = endpointOption(endpoint, 'enableDnsRebindingProtection');
  const lists = ['allowedHosts', 'allowedOrigins'].map((name) => endpointOption(endpoint, name));
  const [hasFlag, hasList] = [flag, merge(lists)].map((value) => definedPart(value).length > 0);
  if (!hasFlag) return hasList ? 'noFlag' : 'none';
  if (flag.every((atom) => atom.kind === 'constant' && !atom.value)) return 'none';
  if (truthByDefault(flag) === false) return 'optIn';
  if (!hasList) return flag.some((atom) => isUnknown(atom, 'any')) ? 'check' : 'noList';
  return lists.every((list) => isFilled(list) === false) ? 'optIn' : 'check';
}

/** The checks on one way from the network to an endpoint. */
class Gate {
  /** What counts while nothing is configured, and what must be switched on. */
  readonly checks: Check[] = [];
  readonly optional: Check[] = [];
  readonly listens: boolean;
  readonly application: LibraryCall;
  /** The texts of the tests that must be configured for the endpoint to be served at all. */
  readonly #given: ReadonlySet<string>;

  constructor(
    private readonly model: Model,
    mount: LibraryCall,
    /** The steps within the route that lead to the endpoint. */
    private readonly way: readonly Step[],
  ) {
    const chain = mountsAbove(model, mount);
    const applications = new Set(chain.map(applicationOf));
    const calls = startupCallsOf(model);
    const own = calls.filter((call) => applications.has(applicationOf(call)));
    const listeners = own.filter(({ api }) => api.keepsAlive === 'listener');
    this.listens = listeners.length > 0;
    this.application = applicationOf(listeners[0] ?? mount);
    const serving = [...chain, ...listeners];
    const above = [...withCallers(serving.map(({ summary }) => summary))].flatMap(({ callers }) => callers);
    this.#given = new Set([...way, ...serving, ...above].flatMap(settingsFor));

    for (const call of applications) if (checksByItself(call)) this.checks.push({ ...stepOf(call), of: 'host' });
    for (const call of own.filter(isMount)) {
      const isOnTheWay = chain.some((it) => applicationOf(it) === applicationOf(call) && comesBefore(call, it));
      if (isOnTheWay) this.#add(call, this.#checksMountedBy(call));
    }
    // A library that is handed the application may add anything to it.
    for (const call of calls) {
      const isHanded = (): boolean => holdersIn(merge(call.args)).some((it) => applications.has(it));
      if (model.packageHiding(call) && !call.api.admitsAll && isHanded())
        this.#add(call, [{ ...stepOf(call), of: 'other' }]);
    }
  }

  #isOptional(step: Step): boolean {
    return settingsFor(step).some((test) => !this.#given.has(test));
  }

  /** Whether every chain of calls to a step needs a setting. */
  #needsSetting(step: Step, seen = new Set<Summary>()): boolean {
    if (this.#isOptional(step) || seen.has(step.summary)) return true;
    const { callers } = step.summary;
    seen.add(step.summary);
    return callers.length > 0 && callers.every((call) => this.#needsSetting(call, seen));
  }

  #add(mount: LibraryCall, checks: readonly Check[]): void {
    const isOff = checks.length > 0 && this.#needsSetting(mount);
    for (const check of checks) (isOff || this.#needsSetting(check) ? this.optional : this.checks).push(check);
  }

  #checksMountedBy(mount: LibraryCall): Check[] {
    const given = mountedBy(mount).flatMap((atom): Check | [] => {
      if (atom.kind === 'library') return checkOf(atom, mount) ?? [];
      const isLost = isUnknown(atom, 'any') || atom.kind === 'typed' || atom.kind === 'guess';
      return isLost ? { ...stepOf(mount), of: 'other' } : [];
    });
    // Express gives a function of four parameters only the errors of others.
    const callbacks = callbacksOf(mount).filter(({ callee }) => callee.language.parameterCount(callee.node) !== 4);
    return mount.api.mounts === 'plugin' ? given : [...given, ...callbacks.flatMap((call) => this.#checksRunBy(call))];
  }

  #checksRunBy({ callee: root }: Call): Check[] {
    const code = [...causedBy([root])];
    const onTheWay = new Set([root, ...this.way.map(({ summary }) => summary)]);
    const checks = code.flatMap((summary): Check[] => {
      const stops = summary.language.serving
        .stopsIn(summary.node)
        .filter(({ how }) => how === 'fails' || onTheWay.has(summary));
      return [
        ...stops.flatMap((stop) => checkAt(stop, summary) ?? []),
        ...this.way.flatMap((step) =>
          step.summary === summary ? (checkAt({ node: step.node, how: 'returns' }, summary) ?? []) : [],
        ),
        ...summary.events.flatMap((event) => this.#checkIn(event) ?? []),
        ...(summary.isPartial ? [{ node: summary.node, summary, of: 'other' } as const] : []),
      ];
    });
    // Code that also fails while its secret is not set is never open.
    const failsUnset = ({ summary }: Check): Check[] =>
      summary.language.serving.stopsIn(summary.node).flatMap(({ node, how }) => {
        const [nearest] = summary.language.serving.branchesTo(node);
        const isUnset = how === 'fails' && nearest?.outcome && defaultOf(nearest, summary) === true;
        return isUnset ? { node, summary, of: 'other' } : [];
      });
    return [...checks, ...checks.flatMap(failsUnset)];
  }

  #checkIn(event: Event): Check | undefined {
    const step = stepOf(event);
    if (event.kind === 'unfollowed') {
      const isAsked = event.summary.language.isOnlyTested(event.node) || event.fate === 'awaited';
      const takesAny = event.summary.language.argumentsOf(event.node).length > 0;
      return event.missing !== undefined || (isAsked && takesAny) ? { ...step, of: 'other' } : undefined;
    }
    if (event.kind !== 'library' && event.kind !== 'call') return undefined;
    if (event.kind === 'library' && event.api.checksHost === true) return { ...step, of: 'host' };
    const given = merge(event.args);
    if (numbersOf(given).some((status) => isOneOf<number>(SERVING_WORDS.refusals, status)))
      return { ...step, of: 'other' };
    if (event.kind === 'call' || event.api.admitsAll) return undefined;
    const isRequest = (atom: Atom): boolean =>
      atom.kind === 'input' ? isFromHttp(atom) : atom.kind === 'library' && isMount(atom.origin);
    const isForeign = this.model.packageHiding(event) !== undefined || event.api.authenticates;
    return isForeign && given.some(isRequest) ? { ...step, of: 'other' } : undefined;
  }
}

const stepOf = ({ node, summary }: Step): Step => ({ node, summary });

/** What a library's middleware checks. It counts from where it was made, since a setting may decide that. */
function checkOf({ api, origin, path }: LibraryValue, mount: LibraryCall): Check | undefined {
  const step = stepOf(origin ?? mount);
  if (origin?.api.checksHost === true) return { ...step, of: 'host' };
  const admits = api.admitsAll ?? origin?.api.admitsAll;
  if (admits === true) return undefined;
  if (admits) {
    const options = merge([...(origin?.args ?? []), ...(mount.api.mounts === 'plugin' ? mount.args.slice(1) : [])]);
    const decides = [...options, ...peek(options, admits.unless)].some(
      (atom) => isFunction(atom) || isUnknown(atom, 'any'),
    );
    return decides ? { ...step, of: 'other' } : undefined;
  }
  // Another router has routes of its own, and the endpoint is what is being guarded.
  const isRouter = origin !== undefined && rootOf(path) === rootOf(mount.callee.path);
  const isServed = mount.api.mounts === 'server' || origin?.api.endpoint;
  return isRouter || isServed ? undefined : { ...step, of: 'other' };
}

/** The headers that a test depends on, in its own code and in the functions that it calls. */
function headersBehind(test: Place, { language, events }: Summary): string[] {
  const { headers, calls } = language.serving.readsOf(test);
  const callees = events.flatMap((event) => (event.kind === 'call' && calls.includes(event.node) ? event.callee : []));
  return [...headers, ...[...causedBy(callees)].flatMap(({ node }) => language.serving.readsOf(node).headers)];
}

/** Whether a stop turns a request away for where it comes from, or for who sent it. */
function checkAt({ node, status }: Stop, summary: Summary): Check | undefined {
  const headers = summary.language.serving
    .branchesTo(node)
    .filter((branch) => defaultOf(branch, summary) !== branch.outcome)
    .flatMap(({ test }) => headersBehind(test, summary))
    .filter((name) => !SERVING_WORDS.plainHeader.test(name));
  if (headers.some((name) => SERVING_WORDS.hostHeader.test(name))) return { node, summary, of: 'host' };
  return headers.length > 0 || isOneOf<number>(SERVING_WORDS.refusals, status)
    ? { node, summary, of: 'other' }
    : undefined;
}

/** Each way by which a new client gets to an endpoint. Undefined for one that a host serves, of which we see no gate. */
function gatesOf(model: Model, endpoint: LibraryCall): (Gate | undefined)[] {
  const routes = routesOf(model);
  const gatesTo = (step: LibraryCall): (Gate | undefined)[] =>
    routes
      .to(step)
      .map((route: Route) => (isMount(route.mount) ? new Gate(model, route.mount, stepsTo(step, route)) : undefined));
  if (routes.to(endpoint).length > 0) return gatesTo(endpoint);
  const handovers = endpoint.uses.filter(({ api }) => api.takesRequest);
  const mounts = startupCallsOf(model).filter((call) => isMount(call) && holdersIn(mountedBy(call)).includes(endpoint));
  return [...handovers.flatMap(gatesTo), ...mounts.map((mount) => new Gate(model, mount, []))];
}

function faultOf(endpoint: LibraryCall, gate: Gate): OpenEndpoint['fault'] | undefined {
  const options = optionsOf(endpoint);
  if (options === 'check' || gate.checks.some(({ of }) => of === 'host')) return undefined;
  if (options === 'noFlag' || options === 'noList') return options;
  if (gate.checks.length > 0) return undefined;
  return options === 'optIn' || gate.optional.length > 0 ? 'optIn' : 'unchecked';
}

/** The endpoints of a listening server that any web page can reach. */
export function openEndpointsIn(model: Model): OpenEndpoint[] {
  return routesOf(model).endpoints.flatMap((endpoint) => {
    const gates = gatesOf(model, endpoint).filter((gate): gate is Gate => gate?.listens === true);
    // Of two applications that a setting chooses between, the one that it takes by default counts.
    const usual = gates.filter(({ application }) => settingsFor(application).length === 0);
    return (usual.length > 0 ? usual : gates).flatMap((gate) => {
      const fault = faultOf(endpoint, gate);
      return fault ? { endpoint, application: gate.application, fault } : [];
    });
  });
}
