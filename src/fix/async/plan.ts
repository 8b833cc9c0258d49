import type { Model } from '../../handlers/types.js';
import { memo, perObject } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { Draft } from '../kit/draft.js';
import { perPair } from '../kit/per-pair.js';
import { Blocked, planOf } from '../kit/plan.js';
import { indentOf } from '../kit/style.js';
import type { Edit, Fix, FixPlan, FixScope } from '../types.js';
import { candidateWithin, caveatAt, describeCall, isDetached, type Candidate } from './candidates.js';
import { canAwait, Chain, frameOf } from './chain.js';
import { withinStack } from './depth.js';
import { isInlineHook } from './endings.js';
import { Guards } from './guards.js';
import { localBehind, removeLeftovers } from './leftovers.js';
import { detachLogLine } from './logs.js';
import { mayShareProcess } from './modules.js';
import { operationAt, operationsOf, type Operation } from './operations.js';
import { isLight } from './resources.js';
import type { Side } from './sides.js';
import { makeAsync } from './signatures.js';
import { sitesIn } from './sites.js';
import { TAKE_TURN } from './support.js';
import type { Place } from './turns.js';
import { caveatOfUnseen } from './unseen-rivals.js';
import { isCompiledBody } from './waits.js';

const localOf = perObject(({ node }: Operation) => localBehind(node));

/** Whether two operations must be fixed as one: they share a variable that would go, or their turns, stretch, state or guards. */
function isTied(model: Model, a: Operation, b: Operation): boolean {
  if (localOf(a) && localOf(a) === localOf(b)) return true;
  if (!a.needsTurn || !b.needsTurn) return false;
  if (a.rivals.has(b) || a.around.earlier.includes(b) || b.around.earlier.includes(a)) return true;
  if (a.exits.some((it) => b.exits.includes(it)) || a.commands.some((it) => b.commands.includes(it))) return true;
  return [...a.around.keys].some((key) => b.around.keys.has(key)) && mayShareProcess(model.project, a.node, b.node);
}

/** The operations that ties lead to from this one, of those that a fix within `file` may change or must respect. */
function groupOf(model: Model, start: Operation, file: string | undefined): Operation[] {
  const all = operationsOf(model);
  const counted = all.filter((it) => file === undefined || it.isFixed || it.node.getSourceFile().fileName === file);
  const group = new Set([start]);
  const grow = (among: readonly Operation[]): void => {
    for (const member of group) for (const it of among) if (!group.has(it) && isTied(model, member, it)) group.add(it);
  };
  grow(counted);
  // Only turns lead through other files, whose operations are costly to look at.
  const [inside, outside] = [[...group], counted.filter((it) => !group.has(it))];
  const mayLeadOn = counted.length < all.length && [inside, outside].every((list) => list.some((it) => it.needsTurn));
  if (mayLeadOn) grow(all);
  return counted.filter((it) => group.has(it));
}

/** Whether an operation on one side of a wait must stay in one piece with the other side. */
function belongsWith({ isLog, resource, rivals }: Operation, operations: readonly Operation[], side: Side): boolean {
  if (isLog || ![...rivals.values()].includes(true)) return false;
  const isHeavy = resource?.kind === 'command' || (resource !== undefined && !isLight(resource));
  return operations.some((it) => rivals.get(it)) || (isHeavy && side.keys.size > 0);
}

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function takeTurnAt(draft: Draft, place: Place): void {
  const wait = `${isCompiledBody(frameOf(place)) ? 'yield' : 'await'} ${draft.helper(place, TAKE_TURN)}()`;
  const { semicolon, newline, indent } = draft.styleAt(place);
  if (ts.isStatement(place)) return draft.before(place, wait + semicolon);
  const [outer, inner] = [newline + indentOf(place.parent), newline + indentOf(place.parent) + indent];
  draft.wrap(place, `{${inner}${wait}${semicolon}${inner}return `, `${semicolon}${outer}}`);
}

/** Decides which operations of a group can be converted safely, and writes the fixes. */
class Group {
  /** Why each operation that can be converted cannot be so safely. */
  readonly #caveats = new Map<Operation, string>();
  readonly #candidates = new Map<Operation, Candidate>();
  readonly #guards = new Map<string, Guards>();
  readonly #edits = new Map<boolean, Edit[]>();

  /** `file` is the only one that may change. */
  constructor(
    private readonly model: Model,
    private readonly members: readonly Operation[],
    private readonly file: string | undefined,
  ) {
    for (const member of members.filter(({ isFixed }) => !isFixed)) {
      const candidate = candidateWithin(model, member.node, file);
      if (candidate instanceof Blocked) continue;
      this.#candidates.set(member, candidate);
      const caveat = caveatAt(model, member.node);
      if (caveat !== undefined) this.#caveats.set(member, caveat);
    }
    while (this.#dropRivalled() || this.#dropUnguarded() || this.#dropUnseen());
  }

  caveatOf(operation: Operation): string | undefined {
    return this.#caveats.get(operation);
  }

  /** The edits for all that can be converted safely, or for all that can be converted. */
  edits(isSafe: boolean, scope: FixScope): Edit[] {
    return memo(this.#edits, isSafe, () => this.#write(isSafe, scope));
  }

  get #safe(): Operation[] {
    return [...this.#candidates.keys()].filter((it) => !this.#caveats.has(it));
  }

  #staysSync = (it: Operation): boolean => !it.isFixed && (!this.#candidates.has(it) || this.#caveats.has(it));

  /** It stays synchronous only because no other file may change, so even a likely rivalry need not be risked. */
  #needsCommand = ({ isFixed, node, resource }: Operation): boolean => {
    const { model, file } = this;
    if (file === undefined || isFixed || (resource?.kind === 'file' && isLight(resource))) return false;
    const candidate = candidateWithin(model, node, undefined);
    if (candidate instanceof Blocked || candidate.chain.fileBesides(file) === undefined) return false;
    return caveatAt(model, node) === undefined;
  };

  /** What stays synchronous takes no turn, so it would run in the middle of the others. */
  #dropRivalled(): boolean {
    const { size } = this.#caveats;
    for (const it of this.#safe) {
      const rival = [...it.rivals].find(([other, isSure]) => isSure && this.#staysSync(other))?.[0];
      const outsider = rival ? undefined : [...it.rivals.keys()].find(this.#needsCommand);
      const { earlier, following, before, after } = it.around;
      const parted =
        earlier.find((other) => this.#staysSync(other) && belongsWith(other, following, after)) ??
        following.find((other) => this.#staysSync(other) && belongsWith(other, earlier, before));
      if (rival) this.#caveats.set(it, `it may overlap ${describeCall(rival.node)}, which cannot safely wait its turn`);
      else if (outsider)
        this.#caveats.set(
          it,
          `it may overlap ${describeCall(outsider.node)}, which only mcp-lint --fix can make wait its turn`,
        );
      else if (parted) this.#caveats.set(it, `another request may come between it and ${describeCall(parted.node)}`);
    }
    return this.#caveats.size > size;
  }

  #guardsFor(operations: readonly Operation[]): Guards {
    return memo(this.#guards, operations.map((it) => this.members.indexOf(it)).join(), () =>
      this.#newGuards(operations),
    );
  }

  #newGuards(operations: readonly Operation[]): Guards {
    const turning = new Set(operations.flatMap((it) => [...this.#candidates.get(it)!.chain.functions]));
    const fixed = this.members.filter(({ isFixed }) => isFixed);
    return new Guards(this.model, [...operations, ...fixed], turning, this.file);
  }

  #dropUnguarded(): boolean {
    const safe = this.#safe;
    const { size } = this.#caveats;
    for (const [it, fault] of safe.length > 0 ? this.#guardsFor(safe).faults : []) {
      if (!it.isFixed) this.#caveats.set(it, fault);
    }
    return this.#caveats.size > size;
  }

  /** Asked last, since it searches the project. */
  #dropUnseen(): boolean {
    const { size } = this.#caveats;
    for (const it of this.#safe) {
      const caveat = caveatOfUnseen(this.model, it, this.#candidates.get(it)!.chain);
      if (caveat !== undefined) this.#caveats.set(it, caveat);
    }
    return this.#caveats.size > size;
  }

  #write(isSafe: boolean, scope: FixScope): Edit[] {
    const { model } = this;
    const operations = isSafe ? this.#safe : [...this.#candidates.keys()];
    const draft = new Draft(model.project, scope);
    const guards = this.#guardsFor(operations);
    if (isSafe) guards.keepOrder();
    const { places } = guards;
    const renamed = operations.filter((it) => !this.#candidates.get(it)!.rewrite.write(draft, it.needsTurn));
    removeLeftovers(
      draft,
      renamed.map(({ node }) => node as TS.CallExpression),
    );
    const chained = [...places].filter((place) => !isInlineHook(model, frameOf(place)));
    new Chain(model, [...operations.map(({ node }) => node), ...chained]).write(draft);
    for (const frame of new Set([...places].map(frameOf))) {
      if (!ts.isSourceFile(frame) && !canAwait(frame) && isInlineHook(model, frame)) makeAsync(draft, frame);
    }
    for (const place of places) takeTurnAt(draft, place);
    return draft.edits();
  }
}

/** For each file that alone may change, or for none, the group of each operation. */
const groupsIn = perPair<Model, string | undefined, Map<Operation, Group>>(() => new Map());

function groupAround(model: Model, operation: Operation, file: string | undefined): Group {
  const groups = groupsIn(model, file);
  if (!groups.has(operation)) {
    const members = groupOf(model, operation, file);
    const group = new Group(model, members, file);
    for (const member of members) groups.set(member, group);
  }
  return groups.get(operation)!;
}

/** Asks the cheap questions first: whether the call can be converted at all, and whether it is unsafe by itself. */
function convert(model: Model, node: TS.Node, scope: FixScope): Fix {
  if (!sitesIn(model).blocking.has(node)) throw new Blocked('its driver has no asynchronous form');
  if (isDetached(model, node)) return detachLogLine(model, node, scope);
  const file = scope === 'file' ? node.getSourceFile().fileName : undefined;
  const candidate = candidateWithin(model, node, file);
  if (candidate instanceof Blocked) throw candidate;
  const operation = operationAt(model, node);
  const caveat = caveatAt(model, node) ?? groupAround(model, operation, file).caveatOf(operation);
  const edits = scope === 'preview' ? [] : groupAround(model, operation, file).edits(caveat === undefined, scope);
  const { name } = candidate.rewrite.twin;
  const title = `Await ${name === 'default' ? 'the asynchronous form' : name}${operation.needsTurn ? ', one call at a time' : ''}`;
  return caveat === undefined
    ? { safety: 'safe', title, edits }
    : { safety: 'unsafe', title, caveat: capitalised(caveat), edits };
}

/** Turns a blocking call into its awaited form, with its callers and whatever it must stay atomic with. */
export const fixBlockingCall = (model: Model, node: TS.Node, scope: FixScope): FixPlan =>
  planOf(() => withinStack(model, () => convert(model, node, scope)));
