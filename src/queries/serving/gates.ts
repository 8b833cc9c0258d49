// Whether anything stands between a web page and an MCP endpoint, while nothing is configured.

import { withCallers } from '../../analysis/call-graph.js';
import { byDefault, truthByDefault } from '../../analysis/domain/defaults.js';
import { peek } from '../../analysis/domain/objects.js';
import { onlyString } from '../../analysis/domain/text.js';
import { definedPart, isUnknown, merge, NOTHING } from '../../analysis/domain/values.js';
import type { Model } from '../../analysis/model.js';
import type { Branch } from '../../analysis/syntax/serving.js';
import type { LibraryCall, Place, Summary, Value } from '../../analysis/types.js';
import { SERVING_WORDS } from '../../catalog/libraries/serving.js';
import { perObject } from '../../util/memo.js';
import {
  applicationOf,
  comesBefore,
  holdersIn,
  isOpenToPages,
  mountedBy,
  mountsAbove,
  mountsIn,
} from './applications.js';
import { checkAt, Checks, type Check } from './checks.js';
import { endpointOption, isMount, routesOf, stepsTo } from './routes.js';
import { isOneOf, startupCallsOf, type Step } from './triggers.js';

export interface OpenEndpoint {
  readonly endpoint: LibraryCall;
  /** The call that made its application. */
  readonly application: LibraryCall;
  /** `optIn`: there is a check, but only once something is configured. `noFlag`, `noList`: half of the transport's options. */
  readonly fault: 'unchecked' | 'optIn' | 'noFlag' | 'noList';
}

/** One way from a listener to an endpoint. */
interface Gate {
  readonly application: LibraryCall;
  /** Those that hold while nothing is configured. */
  readonly checks: readonly Check[];
  /** It has checks under some configuration. */
  readonly canCheck: boolean;
}

/** The tests on the way to a step that only a setting makes go its way, each as its operands. */
const settingsFor = ({ node, summary }: Step): (readonly string[])[] =>
  summary.defaults
    ? summary.language.serving
        .branchesTo(node)
        .filter((branch) => summary.defaults!.get(branch.test) === !branch.outcome)
        .map(({ test }) => summary.language.serving.operandsOf(test))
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

/** Whether every chain of calls to a step needs a setting, beyond those that are `given`. */
function needsSetting(step: Step, given: ReadonlySet<string>, seen = new Set<Summary>()): boolean {
  if (settingsFor(step).some((operands) => !operands.some((it) => given.has(it))) || seen.has(step.summary))
    return true;
  const { callers } = step.summary;
  seen.add(step.summary);
  return callers.length > 0 && callers.every((call) => needsSetting(call, given, seen));
}

const MAX_DEPTH = 3;

/** Whether a check is made only for paths other than the endpoint's. */
function isForOtherPaths(check: Check, chain: readonly LibraryCall[], way: readonly Step[]): boolean {
  const branchesTo = ({ node, summary }: Step): readonly Branch[] => summary.language.serving.branchesTo(node);
  const { serving } = check.summary.language;
  // Under a router, a request's path is not the one that its route names.
  const [route, ...above] = chain;
  const isWhole = route?.api.mounts === 'route' && above.every(({ api }) => api.mounts === 'server');
  const [own] = (isWhole && onlyString(route.args[0])?.split(/[*:{(]/, 1)) || [];
  const isElsewhere = (test: Place, summary: Summary): boolean => {
    const asked = serving.pathsFor(test);
    if (!asked) return false;
    // Middleware with a path of its own sees only the rest.
    if (own !== undefined) return asked.paths.every((path) => !own.includes(path) && !path.startsWith(own));
    const steps = way.filter((step) => step.summary === summary);
    const avoids = (step: Step): boolean => branchesTo(step).some((it) => it.test === test && !it.outcome);
    return asked.asksNoMore && steps.length > 0 && steps.every(avoids);
  };
  const liesElsewhere = (step: Step, depth: number): boolean => {
    const { summary } = step;
    if (branchesTo(step).some(({ test, outcome }) => outcome && isElsewhere(test, summary))) return true;
    if (depth === MAX_DEPTH || summary.callers.length === 0) return false;
    return summary.callers.every((call) => call.via === 'direct' && liesElsewhere(call, depth + 1));
  };
  return check.tests?.every((test) => isElsewhere(test, check.summary)) === true || liesElsewhere(check, 0);
}

/** The calls into packages of which nothing is known. */
const foreignCallsIn: (model: Model) => readonly LibraryCall[] = perObject((model) =>
  startupCallsOf(model).filter((call) => !call.callee.known && call.args.length > 0 && model.packageHiding(call)),
);

/** `way` has the steps within the route that lead to the endpoint. Undefined where no page can get to it. */
function gateOf(model: Model, reader: Checks, mount: LibraryCall, way: readonly Step[]): Gate | undefined {
  const chain = mountsAbove(model, mount);
  const applications = new Set(chain.map(applicationOf));
  const listeners = startupCallsOf(model).filter(
    (call) => call.api.keepsAlive === 'listener' && applications.has(applicationOf(call)) && isOpenToPages(call),
  );
  if (listeners.length === 0) return undefined;

  const isOnTheWay = (call: LibraryCall): boolean =>
    chain.some((it) => applicationOf(it) === applicationOf(call) && comesBefore(call, it));
  // A library that is handed the application may add anything to it.
  const isHandedOver = (call: LibraryCall): boolean => holdersIn(call.args.flat()).some((it) => applications.has(it));
  const sources = [
    ...mountsIn(model)
      .filter(isOnTheWay)
      .map((call) => ({ call, found: reader.mountedBy(call, way).filter((it) => !isForOtherPaths(it, chain, way)) })),
    ...foreignCallsIn(model)
      .filter(isHandedOver)
      .map((call) => ({ call, found: [checkAt(call, 'other')] })),
  ].filter(({ found }) => found.length > 0);

  // What must be set for the endpoint to be served at all is set for its checks too.
  const serving = [...chain, ...listeners];
  const above = [...withCallers(serving.map(({ summary }) => summary))].flatMap(({ callers }) => callers);
  const given = new Set([...way, ...serving, ...above].flatMap(settingsFor).flat());
  const checks = [
    ...[...applications].filter(checksByItself).map((call) => checkAt(call, 'host')),
    ...sources.flatMap(({ call, found }) =>
      needsSetting(call, given) ? [] : found.filter((it) => !needsSetting(it, given)),
    ),
  ];
  return { application: applicationOf(listeners[0]!), checks, canCheck: sources.length > 0 };
}

/** Each way by which a new client gets to an endpoint. */
function gatesOf(model: Model, reader: Checks, endpoint: LibraryCall): Gate[] {
  const routes = routesOf(model);
  const gatesTo = (step: LibraryCall): Gate[] =>
    routes
      .to(step)
      .flatMap((route) => (isMount(route.mount) && gateOf(model, reader, route.mount, stepsTo(step, route))) || []);
  if (routes.to(endpoint).length > 0) return gatesTo(endpoint);
  const handovers = endpoint.uses.filter(({ api }) => api.takesRequest);
  const mounts = mountsIn(model).filter((call) => holdersIn(mountedBy(call)).includes(endpoint));
  return [...handovers.flatMap(gatesTo), ...mounts.flatMap((mount) => gateOf(model, reader, mount, []) ?? [])];
}

function faultOf(endpoint: LibraryCall, gate: Gate): OpenEndpoint['fault'] | undefined {
  const options = optionsOf(endpoint);
  if (options === 'check' || gate.checks.some(({ of }) => of === 'host')) return undefined;
  if (options === 'noFlag' || options === 'noList') return options;
  if (gate.checks.length > 0) return undefined;
  return options === 'optIn' || gate.canCheck ? 'optIn' : 'unchecked';
}

/** The endpoints of a listening server that any web page can reach. */
export function openEndpointsIn(model: Model): OpenEndpoint[] {
  const reader = new Checks(model);
  return routesOf(model).endpoints.flatMap((endpoint) => {
    const gates = gatesOf(model, reader, endpoint);
    // Of two applications that a setting chooses between, the one that it takes by default counts.
    const usual = gates.filter(({ application }) => settingsFor(application).length === 0);
    return (usual.length > 0 ? usual : gates).flatMap((gate) => {
      const fault = faultOf(endpoint, gate);
      return fault ? { endpoint, application: gate.application, fault } : [];
    });
  });
}
