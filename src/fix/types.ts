import type { Handler, Model } from '../analysis/model.js';
import type { LibraryCall, Place, SourceFile } from '../analysis/types.js';
import type { FanOut } from '../queries/fan-out.js';
import type { ContractFixers } from './contracts/types.js';
import type { InputFixers } from './inputs/types.js';
import type { ServingFixers } from './serving/types.js';

/** Replaces `start` to `end` of a file's text, counted without a BOM. A file that does not exist is created. */
export interface Edit {
  file: string;
  start: number;
  end: number;
  text: string;
}

/** `safe` keeps results and errors; `unsafe` needs reading; `manual` is an editor suggestion for the author to finish. */
export type Safety = 'safe' | 'unsafe' | 'manual';

/** Applied whole or not at all. Two fixes may share an identical edit, such as one import; it is then made once. */
export interface Fix {
  safety: Safety;
  /** An imperative phrase: "Use await readFile". */
  title: string;
  /** What may differ afterwards. Every fix that is not safe has one. */
  caveat?: string;
  edits: Edit[];
  /** The nodes of the other findings that it also changes. */
  covers?: Place[];
  /** It can change a type, as by turning a function async, so the plugin compiles it before ESLint may apply it. */
  retypes?: true;
}

/** Fixes, the best first, or in a few words why there is none: "called from a constructor at store.ts:12". */
export type FixPlan = { fixes: Fix[] } | { blocked: string };

/**
 * `file`: the plugin, which may edit only the finding's file. `project`: the command. `preview`: what the command would
 * do, for a note about it, so that the fixes come without their edits.
 */
export type FixScope = 'file' | 'project' | 'preview';

/** Who may be reading what a call writes. */
export interface StdoutReaders {
  /** A call that leads to it from code which does not serve. */
  otherUse: Place | undefined;
  mayBeMessage: boolean;
}

export interface Coverage {
  /** The deadline must also end a body that keeps trickling. */
  coversBody: boolean;
}

/** The fixes that each language has its own form of. */
export interface SharedFixers extends Pick<InputFixers, 'bindParameters'> {
  awaitCall(call: Place, scope: FixScope): FixPlan;
  awaitSleep(call: Place, scope: FixScope): FixPlan;
  freeEventLoop(loop: Place, scope: FixScope): FixPlan;
  addDeadline(call: Place, scope: FixScope, coverage: Coverage): FixPlan;
  /** The milliseconds that `addDeadline` gives a call, and its client. */
  timeoutsAt(call: Place, coverage: Coverage): { call: number; client: number | undefined };
  /** A dotted option with a time, as this language writes it in a call. */
  spellTimeout(option: string, ms: number): string;
  guardHost(calls: readonly [LibraryCall, ...LibraryCall[]], scope: FixScope): FixPlan;
  guardPath(calls: readonly LibraryCall[], scope: FixScope): FixPlan;
  avoidShell(call: LibraryCall, scope: FixScope): FixPlan;
  cutResult(payload: Place, senders: readonly Handler[], scope: FixScope, maxBytes: number): FixPlan;
  limitFanOut(fanOut: FanOut, scope: FixScope): FixPlan;
  writeToStderr(call: LibraryCall, readers: StdoutReaders, scope: FixScope): FixPlan;
}

/** The fixes for JavaScript and TypeScript. */
export interface Fixers extends SharedFixers, ServingFixers, ContractFixers, InputFixers {
  dispatchConcurrently(wait: Place, scope: FixScope): FixPlan;
}

/** A project's code in a language other than JavaScript, analysed. */
export interface Program {
  readonly model: Model;
  readonly fixers: SharedFixers;
  /** The files that it reports on. */
  readonly files: readonly string[];
  source(file: string): SourceFile | undefined;
}
