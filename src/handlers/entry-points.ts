import { UNKNOWN } from '../analysis/domain/values.js';
import type { Atom, Summary, Task, Value } from '../analysis/types.js';
import { instancesOfType } from '../javascript/interpreter/annotations.js';
import type { Machine } from '../javascript/machine.js';
import { ts, type TS } from '../project/typescript.js';
import { enclosingFunction, functionName, hasModifier } from '../syntax/nodes.js';
import { outlineOf } from '../syntax/outline.js';
import { nodeOf } from '../syntax/places.js';

/** Servers that one shared function may make. */
const MAX_CLOSURES = 64;

type Fn = TS.FunctionLikeDeclaration;

/** Functions, each with the calls that have its name. */
type Leads = Map<Fn, TS.Node[]>;

/** The name by which other code would call it. */
function callName(fn: Fn): string | undefined {
  return functionName(fn)?.split('.').at(-1);
}

/** The functions from which a chain of calls, judged by names alone, leads to one of the sites. */
export function leadingTo(
  sites: readonly TS.Node[],
  sources: readonly TS.SourceFile[],
  isDone?: (fn: Fn) => boolean,
): Leads {
  const found: Leads = new Map();
  const callsByName = new Map<string, TS.Node[]>();
  const add = (node: TS.Node): void => {
    for (let fn = enclosingFunction(node); fn && !found.has(fn); fn = enclosingFunction(fn)) found.set(fn, []);
  };
  sites.forEach(add);
  for (const fn of found.keys()) {
    const name = callName(fn);
    if (name === undefined || isDone?.(fn)) continue;
    if (!callsByName.has(name)) {
      callsByName.set(
        name,
        sources.flatMap((tree) => outlineOf(tree).calls.get(name) ?? []),
      );
      callsByName.get(name)!.forEach(add);
    }
    found.set(fn, callsByName.get(name)!);
  }
  return found;
}

/** What `this` is when outside code calls the function. */
export function selfOf(machine: Machine, fn: Fn): Value {
  const member = ts.isPropertyDeclaration(fn.parent) ? fn.parent : fn;
  const cls = ts.isClassLike(member.parent) ? machine.memory.classes.get(member.parent) : undefined;
  if (!cls) return UNKNOWN;
  return hasModifier(member, ts.SyntaxKind.StaticKeyword) ? [cls] : instancesOfType(machine, nodeOf(cls));
}

/** The closures of a function that start-up code has made and not called. */
export const idleClosuresOf = ({ memory }: Machine, fn: Fn): Value =>
  memory.closures.get(fn)?.filter((closure) => !memory.entered.has(closure)) ?? [];

/** Calls the functions that may lead to a registration, and that no start-up code was seen to call. */
export class EntryPoints {
  private readonly calls = new Map<Task, Summary>();
  /** Handlers, and what only they call. Names such as `connect` make many look like leads, so they wait for proof. */
  private readonly putOff = new Set<Fn>();
  private readonly tried = new Set<Fn>();

  /** `leads` may register a handler. The `urgent` must be reached whether or not they do. */
  constructor(
    private readonly machine: Machine,
    private readonly leads: Leads,
    private readonly urgent: Leads,
  ) {}

  get discovered(): Summary[] {
    for (const task of this.calls.keys()) if (task.isUndone) this.calls.delete(task);
    return [...this.calls].sort(([a], [b]) => a.order - b.order).map(([, summary]) => summary);
  }

  discover(accepts: (fn: Fn, calls: TS.Node[]) => boolean): void {
    this.visit((fn, calls) => {
      if (this.isHandlerCode(fn, calls)) this.putOff.add(fn);
      else if (accepts(fn, calls)) this.call(fn);
    });
  }

  /**
   * Calls the code that was put off and does register, and that which requests were not seen to reach. `registering`
   * has the nodes on the way from a request to a registration, and the closures at which those requests began.
   */
  discoverInHandlers(reached: ReadonlySet<TS.Node>, registering: ReadonlySet<TS.Node | Atom>): void {
    const { entered, handedOver } = this.machine.memory;
    const isRun = (call: TS.Node): boolean => [reached, entered].some((all) => all.has(enclosingFunction(call)!));
    this.visit((fn, calls) => {
      if (!this.putOff.has(fn)) return;
      // These calls depend on what requests have done, so an edit cannot repeat them.
      if (registering.has(fn))
        this.call(fn, (closure) => !handedOver.has(fn) || registering.has(closure)).isSealed = true;
      else if (!reached.has(fn) && (calls.some(isRun) || handedOver.has(fn))) this.call(fn).isSealed = true;
    });
  }

  private isHandlerCode(fn: Fn, calls: readonly TS.Node[]): boolean {
    const isInside = (node: TS.Node): boolean => this.putOff.has(enclosingFunction(node)!);
    if (this.urgent.has(fn)) return false;
    return this.machine.memory.handedOver.has(fn) || isInside(fn) || (calls.length > 0 && calls.every(isInside));
  }

  private visit(work: (fn: Fn, calls: TS.Node[]) => void): void {
    const seen = new Set<Fn>();
    const visit = (fn: Fn | undefined): void => {
      const calls = fn && this.leads.get(fn);
      if (!calls || seen.has(fn) || this.tried.has(fn)) return;
      seen.add(fn);
      // What runs it with real arguments goes first, and so does the function that makes its closure.
      for (const place of [fn, ...calls]) visit(enclosingFunction(place));
      if (this.isIdle(fn)) work(fn, calls);
    };
    for (const fn of this.leads.keys()) visit(fn);
  }

  /** Each server that a shared function makes has entry points of its own. */
  private isIdle(fn: Fn): boolean {
    const isEntryPoint = ts.isObjectLiteralExpression(fn.parent) && idleClosuresOf(this.machine, fn).length > 0;
    return isEntryPoint || !this.machine.memory.entered.has(fn);
  }

  /** Calls a function as code outside the project would, with arguments that only its annotations describe. */
  private call(fn: Fn, accepts: (closure: Atom) => boolean = () => true, order?: number): Task {
    const { machine } = this;
    const { closures, tasks } = machine.memory;
    if (closures.has(fn)) this.tried.add(fn);
    const frame = machine.outerFrame(fn.getSourceFile());
    const given: Atom[] = [];
    const task = tasks.add({ given, repeat: (place) => this.call(fn, accepts, place) }, order);
    const work = (): void => {
      const selves = selfOf(machine, fn);
      const idle = idleClosuresOf(machine, fn).filter(accepts).slice(-MAX_CLOSURES);
      const args = fn.parameters.map(() => UNKNOWN);
      given.push(...selves, ...idle);
      if (ts.isConstructorDeclaration(fn)) return;
      for (const self of selves) machine.call(idle, [self], args, { node: fn, via: 'outside' });
    };
    tasks.within(task, () => machine.attempt(frame, 'This function', fn, work));
    this.calls.set(task, frame.summary);
    return task;
  }
}
