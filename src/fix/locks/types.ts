import type { TS } from '../../project/typescript.js';

/**
 * What code does with a resource, as bits. `Update` reads and writes it in one piece. `Named`: a command is given it, or only looks at it.
 * `Cache`: a function reads it and may write it, and leaves it as its next call needs it.
 */
export const Use = {
  Read: 1,
  Write: 2,
  Append: 4,
  List: 8,
  Remove: 16,
  Update: 32,
  Probe: 64,
  Named: 128,
  Cache: 256,
} as const;

export const CHANGES = Use.Write | Use.Append | Use.Remove | Use.Update | Use.Cache;

/** A file, a shared variable, or the lock that a program takes for itself. Equal ones are one object. */
export interface Resource {
  kind: 'file' | 'state' | 'program';
  /** What one lock guards, and what it is called: `notes.json`, `notes/*`, `cache` or `git`. */
  family: string;
  /** For a file whose folder is not known: what is known of its name. */
  shape?: string;
  /** Every request that uses it uses the same thing, since no argument chooses it. */
  isFixed: boolean;
}

export type Uses = Map<Resource, number>;

/** One use of a resource in a function's own code. */
export interface Access {
  node: TS.Node;
  resource: Resource;
  use: number;
  /** The entry of a map that it uses. */
  key?: string | undefined;
}
