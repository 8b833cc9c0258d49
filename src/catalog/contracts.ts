import type { ArgumentPath } from './registration.js';

/** Where a registration has its schemas, and what becomes of them. */
export interface Declares {
  /** What turns them into JSON Schema: a generation of the SDK, whichever the package has, or zod by itself. */
  converter: 'sdk-1' | 'sdk-2' | 'sdk' | 'zod';
  /** The first place that holds an object describes the input. */
  input: readonly ArgumentPath[];
  output?: ArgumentPath;
  /** Version 1 of the SDK takes only a record of schemas here, and no `z.object`. */
  wantsShape?: true;
  /** The method is gone from this version of the SDK, and this one takes its place. */
  replacedBy?: string;
  /** The framework's error whose message becomes a failed result, word for word. */
  errorClass?: { module: string; name: string };
}

export interface ContractFacts {
  declares?: Declares;
}

/** Something that emits `error`, which Node throws where nothing listens. */
export interface Emitter {
  /** A `stream` may be handed to code that listens for it. */
  kind: 'child' | 'pool' | 'connection' | 'socket' | 'stream' | 'worker';
  /** When it does, to follow "when". */
  fails: string;
  /** It drops what has failed and works on, so a listener has nothing to do but log. */
  recovers?: true;
  /** It runs Node itself, so the program is there. */
  runsNode?: true;
  /** A method whose promise resolves to the emitter itself. */
  chains?: string;
  /** Its form that gives a promise listens by itself. */
  unlessAwaited?: true;
}
