import { nextId } from '../domain/values.js';
import type { Atom, Cell, Closure, ObjectValue, Task, Value } from '../types.js';

/** Keeps track of which piece of start-up made and changed what, so that an edit need undo only some. */
export class Tasks {
  /** Undefined in a request. */
  current: Task | undefined;
  readonly all = new Set<Task>();
  /** Each task, or none, with the id from which it was current. */
  readonly #timeline: { from: number; task: Task | undefined }[] = [];
  /** By a task's order, that of the last task that ran within it, as the statements of a required module do. */
  readonly #ends = new Map<number, number>();
  /** The order of the last other task that changed a variable or an object, or that put a value into a library. */
  readonly #changedAt = new WeakMap<Cell | Atom | Value, number>();
  #lastOrder = 0;

  add(work?: Task['work'], order = nextId()): Task {
    const task: Task = { order, work, entered: [], changed: new Set(), isSealed: !work, isUndone: false };
    this.all.add(task);
    this.#lastOrder = Math.max(this.#lastOrder, order);
    return task;
  }

  within<Result>(task: Task | undefined, work: () => Result): Result {
    const outer = this.current;
    this.#switchTo(task);
    try {
      return work();
    } finally {
      this.#switchTo(outer);
      if (outer && task && this.endOf(task) > this.endOf(outer)) this.#ends.set(outer.order, this.endOf(task));
    }
  }

  endOf({ order }: Task): number {
    return this.#ends.get(order) ?? order;
  }

  /** Work that is put off still belongs to the task that put it off. */
  carry(work: () => void): () => void {
    const task = this.current;
    return task ? () => this.within(task, work) : work;
  }

  /** The task that made an atom. Undefined if a request did, or if it is the same wherever it is made. */
  makerOf(atom: Atom): Task | undefined {
    if (atom.kind === 'library') return atom.origin?.task;
    if (atom.kind !== 'object' && atom.kind !== 'function' && atom.kind !== 'native') return undefined;
    let [low, high] = [-1, this.#timeline.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.#timeline[middle]!.from < atom.id) low = middle;
      else high = middle - 1;
    }
    return this.#timeline[low]?.task;
  }

  /** The current task does something that cannot be taken back. */
  seal(): void {
    if (this.current) this.current.isSealed = true;
  }

  /** The current task changes something of `maker`'s. Whoever reads that notes a read of `watched`. */
  noteChange(maker: Task | undefined, watched?: Cell | Atom | Value): void {
    const { current } = this;
    if (!current || current === maker) return;
    if (maker) current.changed.add(maker);
    else this.seal();
    if (watched) this.#changedAt.set(watched, Math.max(this.#changedAt.get(watched) ?? 0, current.order));
  }

  noteChangeOf(target: ObjectValue | Closure): void {
    if (this.current) this.noteChange(this.makerOf(target), target);
  }

  /**
   * A task that is done again must not see what later ones did. Whatever it can look into, it has got from a variable or
   * a member, so getting a changed object counts as reading it.
   */
  noteRead(value: Value, from?: Cell | Value): void {
    const { current } = this;
    if (!current || current.order === this.#lastOrder) return;
    const end = this.endOf(current);
    const isLater = (watched: Cell | Atom | Value): boolean => (this.#changedAt.get(watched) ?? 0) > end;
    const isDeclaredLater = from !== undefined && 'value' in from && (from.task?.order ?? 0) > end;
    if (isDeclaredLater || (from && isLater(from)) || value.some(isLater)) this.seal();
  }

  #switchTo(task: Task | undefined): void {
    if (task !== this.current) this.#timeline.push({ from: nextId(), task });
    this.current = task;
  }
}
