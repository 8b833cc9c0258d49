// The files of one all-or-nothing write, and the moves that finish or undo it.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { ancestors } from '../../project/paths.js';

/** The replacement of one file. */
export interface Step {
  /** With its links resolved. */
  target: string;
  /** Digests of its contents. `before` is undefined for a new file. */
  before: string | undefined;
  after: string;
  /** The outermost folder that has to be made for it. */
  newFolder: string | undefined;
}

export const digestOf = (content: string | Buffer): string => createHash('sha256').update(content).digest('hex');

/** Undefined where nothing is there. Anything but a regular file matches no digest. */
export function digestAt(file: string): string | undefined {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return stats && (stats.isFile() ? digestOf(fs.readFileSync(file)) : 'not a file');
}

export class Transaction {
  constructor(
    readonly id: string,
    readonly steps: readonly Step[],
  ) {}

  /** Where a step's new or old content waits, beside its target. */
  stagedPath({ target }: Step, which: 'new' | 'old'): string {
    return path.join(
      path.dirname(target),
      `.mcp-lint-${this.id}-${digestOf(path.basename(target)).slice(0, 8)}.${which}`,
    );
  }

  /** The steps whose new content has left its place beside the target. Meaningful once all are staged. */
  get renamed(): Step[] {
    return this.steps.filter((step) => !fs.existsSync(this.stagedPath(step, 'new')));
  }

  apply(step: Step): void {
    fs.renameSync(this.stagedPath(step, 'new'), step.target);
  }

  revert(step: Step): void {
    if (step.before === undefined) fs.rmSync(step.target);
    else fs.renameSync(this.stagedPath(step, 'old'), step.target);
  }

  /** Removes what is still staged, and the folders that were made for files that are not there. */
  cleanUp(): void {
    const staged = this.steps.flatMap((step) => [this.stagedPath(step, 'new'), this.stagedPath(step, 'old')]);
    for (const file of staged.filter((it) => fs.existsSync(it))) fs.rmSync(file);
    for (const { target, newFolder } of this.steps) {
      const made = [...ancestors(path.dirname(target))].filter((it) => newFolder && it.startsWith(newFolder));
      for (const folder of made) if (fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
    }
  }
}
