import { isModule } from '../../analysis/places.js';
import type { Atom, Call, Summary, Task, Value } from '../../analysis/types.js';
import type { Machine } from '../../javascript/machine.js';
import { ts, type TS } from '../../project/typescript.js';
import { asNode, nodeOf, sourceFileOf } from '../../syntax/places.js';
import { memo } from '../../util/memo.js';
import { atomsWithin } from './footprint.js';
import { Invalidation } from './invalidation.js';

/** Past this many summaries, a repair of most of an analysis would cost as much as a new one. */
const ALWAYS_REPAIRED = 500;

/** What no longer holds of an analysis once some nodes have been taken out of the code or put in. */
export class DirtySet {
  readonly invalidation: Invalidation;
  /** The pieces of start-up that must be undone. */
  readonly tasks = new Set<Task>();
  /**
   * The summaries of edited functions and of those tasks, their callers, and the summaries that were analysed with
   * something that the old code made, and would be taken for the same with what the new code makes.
   */
  readonly summaries = new Set<Summary>();
  readonly #edited = new Map<TS.Node, boolean>();

  private constructor(private readonly machine: Machine) {
    this.invalidation = new Invalidation(machine);
  }

  static after(machine: Machine, changed: readonly TS.Node[]): DirtySet {
    const dirty = new DirtySet(machine);
    dirty.invalidation.spreadFrom(changed);
    const { functions, statements } = dirty.invalidation;
    const size = (): number => functions.size + statements.size + dirty.tasks.size;
    for (let before = 0; before < size() && dirty.isReparable;) {
      before = size();
      dirty.#edited.clear();
      dirty.#spread();
    }
    return dirty;
  }

  /** False where only a new analysis will do. */
  get isReparable(): boolean {
    const { exports, isBoundless } = this.invalidation;
    const isReadWithoutImport = ([{ fileName }, names]: [TS.SourceFile, Set<string>]): boolean =>
      this.machine.memory.exportReads.some(
        ({ files, name }) => (name === undefined || names.has(name)) && files.includes(fileName),
      );
    const isVast = this.summaries.size > Math.max(this.machine.memory.cache.size / 2, ALWAYS_REPAIRED);
    return (
      !isBoundless &&
      !isVast &&
      ![...this.tasks].some(({ isSealed }) => isSealed) &&
      ![...exports].some(isReadWithoutImport)
    );
  }

  readonly isEdited = (node: TS.Node): boolean =>
    memo(this.#edited, node, () => {
      const { functions, statements } = this.invalidation;
      return functions.has(node) || statements.has(node) || (node.parent !== undefined && this.isEdited(node.parent));
    });

  /** Whether start-up made it, and would not make it just so again. */
  readonly isStale = (atom: Atom): boolean => {
    if (atom.kind === 'object' && isModule(atom.node)) return this.invalidation.exports.has(sourceFileOf(atom.node));
    return this.tasks.size > 0 && this.tasks.has(this.machine.memory.tasks.makerOf(atom)!);
  };

  #spread(): void {
    const { tasks, summaries } = this;
    const { memory } = this.machine;
    for (const task of memory.tasks.all) {
      const { work } = task;
      if (work && ('given' in work ? work.given.some(this.isStale) : this.invalidation.statements.has(asNode(work))))
        tasks.add(task);
    }
    for (const { changed } of tasks) for (const maker of changed) tasks.add(maker);
    for (const event of memory.events) {
      if (event.kind !== 'call' || ts.isSourceFile(nodeOf(event.callee))) continue;
      const isUndone = event.task !== undefined && tasks.has(event.task) && event.callee.callers[0] === event;
      if (isUndone || this.isEdited(nodeOf(event.callee))) summaries.add(event.callee);
    }
    for (const summary of summaries) {
      for (const call of summary.callers) {
        if (call.task) tasks.add(call.task);
        else summaries.add(call.summary);
      }
      for (const event of summary.events)
        if (event.kind === 'call' && !event.task && this.#wouldMislead(event)) summaries.add(event.callee);
    }
    this.invalidation.spreadFrom([...tasks].flatMap(({ work }) => (work && 'pos' in work ? asNode(work) : [])));
  }

  #wouldMislead(call: Call): boolean {
    const { args, result, callers } = call.callee;
    if (call.via === 'import' || callers[0] !== call || this.summaries.has(call.callee)) return false;
    const within = (values: readonly Value[]): Atom[] => [...atomsWithin(values, this.machine.memory.tasks)];
    // Data that lies deep in an argument is no part of a context key, so new data would get the old data's result.
    return (
      within(args).some((atom) => atom.kind === 'size' || this.#isOld(atom)) ||
      within([result]).some((atom) => this.#isOld(atom))
    );
  }

  #isOld(atom: Atom): boolean {
    if (this.isStale(atom)) return true;
    if (atom.kind === 'typed') return this.isEdited(asNode(atom.type));
    if (atom.kind === 'library')
      return atom.origin !== undefined && atom.known && this.summaries.has(atom.origin.summary);
    return 'node' in atom && atom.node !== undefined && this.isEdited(asNode(atom.node));
  }
}
