import { perObject } from '../../flow/syntax.js';
import { calleeText, describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { memo } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { Draft } from '../kit/draft.js';
import { Blocked, planOf } from '../kit/plan.js';
import { indentOf } from '../kit/style.js';
import type { Edit, FixPlan, FixScope } from '../types.js';
import { Chain, frameOf } from './chain.js';
import { Guards, type Place } from './guards.js';
import { localBehind, removeLeftovers } from './leftovers.js';
import { detachLogLine, isLogLine } from './logs.js';
import { mayShareProcess } from './modules.js';
import { operationsOf, type Operation } from './operations.js';
import { isLight, isSameFile } from './resources.js';
import { keysOn } from './sharing.js';
import type { Side } from './stretches.js';
import { TAKE_TURN } from './support.js';
import { isKept } from './suppression.js';
import { rewriteOf, type Rewrite } from './twins.js';
import { reloadOf } from './reloads.js';
import { unattendedAt } from './unattended.js';
import { isCompiledBody } from './waits.js';

/** What is known of converting one operation, whatever becomes of the others. */
interface Candidate {
  rewrite: Rewrite;
  chain: Chain;
  caveat: string | undefined;
}

const describe = ({ node }: { node: TS.Node }): string => `\`${calleeText(node)}\` at ${describePlace(node)}`;

function caveatOf(model: Model, operation: Operation): string | undefined {
  const { resource, after, following, unwaited, rivals } = operation;
  const writes = (it: Operation): boolean => it.resource?.writes === true;
  const hasEffects =
    writes(operation) || following.some(writes) || keysOn(after).size > 0 || [...rivals.values()].includes(true);
  const dropped = unwaited.find(({ fate }) => fate === 'dropped' || (fate === 'kept' && hasEffects));
  if (dropped) return `the call at ${describePlace(dropped.node)} is not awaited, and now does its work later`;
  const unattended = operation.step && unattendedAt(model, operation.step);
  if (unattended !== undefined) return unattended;
  if (resource?.kind !== 'file' || isLight(resource)) return undefined;
  const rivalsOutOfTurn = operationsOf(model).unqueued.filter(
    ({ node, resource: it }) =>
      it?.kind === 'file' &&
      !isLight(it) &&
      isSameFile(it, resource) &&
      mayShareProcess(model.project, node, operation.node),
  );
  const writer = rivalsOutOfTurn.find((it) => it.resource?.writes);
  if (writer) return `${describe(writer)} may write the same file meanwhile`;
  if (!resource.writes || resource.use !== 'content') return undefined;
  const reader = rivalsOutOfTurn[0] ?? reloadOf(model, operation.node, resource);
  return reader && `${describe(reader)} may find the file half written`;
}

const candidatesIn = perObject((model: Model) =>
  perObject((operation: Operation): Candidate | Blocked => {
    const { node, calls } = operation;
    try {
      const rewrite = rewriteOf(model, node, calls);
      const chain = new Chain(model, [node]);
      if (isKept(node)) throw new Blocked('a comment keeps it as it is');
      return { rewrite, chain, caveat: rewrite.caveat ?? chain.caveat ?? caveatOf(model, operation) };
    } catch (error) {
      if (error instanceof Blocked) return error;
      throw error;
    }
  }),
);

/** A logger is awaited only where that is safe. */
function isDetached(model: Model, operation: Operation): boolean {
  if (!isLogLine(operation) || isKept(operation.node)) return false;
  const candidate = candidatesIn(model)(operation);
  return candidate instanceof Blocked || candidate.caveat !== undefined;
}

/** The operations that must be fixed as one with this one: all that share its turns, its stretch or its state. */
function groupOf(model: Model, start: Operation): Operation[] {
  const { all } = operationsOf(model);
  const group = new Set([start]);
  const keys = perObject((it: Operation) => new Set(it.keys));
  const local = perObject(({ node }: Operation) => localBehind(node));
  const isTied = (a: Operation, b: Operation): boolean =>
    a.needsTurn &&
    b.needsTurn &&
    (a.rivals.has(b) ||
      a.earlier.includes(b) ||
      b.earlier.includes(a) ||
      (a.keys.some((key) => keys(b).has(key)) && mayShareProcess(model.project, a.node, b.node)));
  for (const member of group)
    for (const other of all)
      if (!group.has(other) && (isTied(member, other) || (local(member) && local(member) === local(other))))
        group.add(other);
  return all.filter((it) => group.has(it));
}

/** Whether an operation on one side of a wait must stay in one piece with the other side. */
function belongsWith({ isLog, resource, rivals }: Operation, operations: readonly Operation[], side: Side): boolean {
  if (isLog || ![...rivals.values()].includes(true)) return false;
  const isHeavy = resource?.kind === 'command' || (resource !== undefined && !isLight(resource));
  return operations.some((it) => rivals.get(it)) || (isHeavy && keysOn(side).size > 0);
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
  readonly #blocked = new Map<Operation, string>();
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
      const candidate = candidatesIn(model)(member);
      const other =
        candidate instanceof Blocked || file === undefined
          ? undefined
          : [...candidate.chain.files].find((it) => it !== file);
      if (isDetached(model, member)) this.#blocked.set(member, 'it is a line of a log');
      else if (candidate instanceof Blocked) this.#blocked.set(member, candidate.message);
      else if (other !== undefined) this.#blocked.set(member, 'another file would have to change too');
      else {
        this.#candidates.set(member, candidate);
        if (candidate.caveat !== undefined) this.#caveats.set(member, candidate.caveat);
      }
    }
    while (this.#dropRivalled() || this.#dropUnguarded());
  }

  planFor(operation: Operation): FixPlan {
    const candidate = this.#candidates.get(operation);
    if (!candidate) return { blocked: this.#blocked.get(operation)! };
    const caveat = this.#caveats.get(operation);
    const isSafe = caveat === undefined;
    const edits = memo(this.#edits, isSafe, () => this.#write(isSafe ? this.#safe : [...this.#candidates.keys()]));
    const { name } = candidate.rewrite.twin;
    const title = `Await ${name === 'default' ? 'the asynchronous form' : name}${operation.needsTurn ? ', one call at a time' : ''}`;
    return {
      fixes: [
        isSafe ? { safety: 'safe', title, edits } : { safety: 'unsafe', title, caveat: capitalised(caveat), edits },
      ],
    };
  }

  get #safe(): Operation[] {
    return [...this.#candidates.keys()].filter((it) => !this.#caveats.has(it));
  }

  #staysSync = (it: Operation): boolean => !it.isFixed && (!this.#candidates.has(it) || this.#caveats.has(it));

  /** What stays synchronous takes no turn, so it would run in the middle of the others. */
  #dropRivalled(): boolean {
    const { size } = this.#caveats;
    for (const it of this.#safe) {
      const rival = [...it.rivals].find(([other, isSure]) => isSure && this.#staysSync(other))?.[0];
      const parted =
        it.earlier.find((other) => this.#staysSync(other) && belongsWith(other, it.following, it.after)) ??
        it.following.find((other) => this.#staysSync(other) && belongsWith(other, it.earlier, it.before));
      if (rival) this.#caveats.set(it, `it may overlap ${describe(rival)}, which cannot safely wait its turn`);
      else if (parted) this.#caveats.set(it, `another request may come between it and ${describe(parted)}`);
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

  #write(operations: readonly Operation[]): Edit[] {
    const { model } = this;
    const draft = new Draft(model.project, this.file === undefined ? 'project' : 'file');
    const { places } = this.#guardsFor(operations);
    const renamed = operations.filter((it) => !this.#candidates.get(it)!.rewrite.write(draft, it.needsTurn));
    removeLeftovers(
      draft,
      renamed.map(({ node }) => node as TS.CallExpression),
    );
    new Chain(model, [...operations.map(({ node }) => node), ...places]).write(draft);
    for (const place of places) takeTurnAt(draft, place);
    return draft.edits();
  }
}

const groupsIn = perObject<Model, Map<string | undefined, Map<Operation, Group>>>(() => new Map());

/** Turns a blocking call into its awaited form, with its callers and whatever it must stay atomic with. */
export function fixBlockingCall(model: Model, node: TS.Node, scope: FixScope): FixPlan {
  const operation = operationsOf(model).byNode.get(node);
  if (!operation) return { blocked: 'its driver has no asynchronous form' };
  if (isDetached(model, operation)) return planOf(() => detachLogLine(model, operation, scope));
  const file = scope === 'file' ? node.getSourceFile().fileName : undefined;
  const groups = memo(groupsIn(model), file, () => new Map<Operation, Group>());
  if (!groups.has(operation)) {
    const members = groupOf(model, operation);
    const group = new Group(model, members, file);
    for (const member of members) groups.set(member, group);
  }
  return groups.get(operation)!.planFor(operation);
}
