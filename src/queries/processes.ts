import { onlyString, spellings } from '../analysis/domain/text.js';
import { atomsOf, isFunction, merge, onlyConstant } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { inputsIn } from '../analysis/taint/taints.js';
import type { Atom, LibraryCall } from '../analysis/types.js';
import { endsAtOnce, looksUpProgram, printsLittle } from '../catalog/commands.js';
import { methodOf } from './calls.js';
import { causesOf, settlersAround, usesOf } from './deadlines.js';
import { optionOf } from './options.js';
import { isStream } from './repetition.js';

const END_EVENT = /^(?:close|exit|end)$/;
const DISCARDS = / [12&]?> ?(?:\/dev\/null|nul|&[12])\b/gi;
/** Words, and parts that are not known. */
const PLAIN_LINE = /^[\w ./=,:%+"\0-]+$/;

/** Whether the handler waits for this child process to end. One that is meant to outlive the call needs no deadline. */
export function isAwaitedProcess(model: Model, call: LibraryCall): boolean {
  const { api, callee, node, args } = call;
  if (api.blocks ?? callee.promisified) return true;
  const uses = usesOf(model, call);
  if (uses.some((use) => methodOf(use) === 'unref')) return false;
  const takesCallback = args.some((value) => value.some(isFunction));
  if (!api.process?.streams && !takesCallback && !api.process?.callsBack) {
    const isDetached = onlyConstant(optionOf(call, 'detached'))?.value === true;
    return !isDetached && call.summary.language.useOf(node).kind !== 'discarded';
  }

  const isChild = ({ origin }: { origin: LibraryCall | undefined }): boolean => origin?.node === node;
  const waits = model
    .usesOf('events.EventEmitter.once')
    .some(
      (use) =>
        use.kind === 'library' &&
        atomsOf(use.args[0] ?? [], 'library').some(isChild) &&
        END_EVENT.test(onlyString(use.args[1]) ?? ''),
    );
  const reads = model.loops.some((loop) => isStream(loop) && atomsOf(loop.over, 'library').some(isChild));
  if (waits || reads) return true;

  const listeners = new Set([call, ...uses]);
  const resolvers = settlersAround(model, call).filter((settler) => methodOf(settler) === 'resolve');
  const causes = resolvers.flatMap(causesOf).filter((cause) => listeners.has(cause));
  const eventOf = (cause: LibraryCall): string =>
    cause === call || cause.node === node ? 'close' : (onlyString(merge(cause.args.slice(0, 1))) ?? '');
  // A promise that resolves on the first output waits for the child to start, not to end.
  return (
    causes.some((cause) => END_EVENT.test(eventOf(cause))) &&
    !causes.some((cause) => /^(?:data|spawn|message)$/.test(eventOf(cause)))
  );
}

/** The commands that it may run, as words. Undefined where a shell may make more of a line than its spelling shows. */
function commandsOf(call: LibraryCall): string[][] | undefined {
  const { api, args } = call;
  const [first = [], second = []] = args;
  const hasShell = optionOf(call, 'shell').some((atom) => atom.kind === 'constant' && atom.value);
  if (!api.process || api.process.remote || hasShell) return undefined;
  if (api.process.shell === 'always') {
    const lines = spellings(first).flatMap((line) => line.replace(DISCARDS, '').split(/\|\||&&/));
    const isPlain = inputsIn(first).length === 0 && lines.every((line) => PLAIN_LINE.test(line));
    return isPlain ? lines.map((line) => line.trim().split(/ +/)) : undefined;
  }
  const wordsIn = (atom: Atom): string[] =>
    atom.kind === 'object' && atom.exact ? atom.items.map((item) => onlyString(item) ?? '') : [''];
  const lists = second.length > 0 ? second.map(wordsIn) : [[]];
  // A template, as of Bun's `$`, has the whole line.
  const split = (program: string): string[] => (PLAIN_LINE.test(program) ? program.trim().split(/ +/) : [program]);
  return spellings(first).flatMap((program) => lists.map((words) => [...split(program), ...words]));
}

function runsOnly(call: LibraryCall, isOfKind: (words: readonly string[]) => boolean): boolean {
  const commands = commandsOf(call) ?? [];
  return commands.length > 0 && commands.every(isOfKind);
}

/** A look-up of a program seldom stalls, so it needs a deadline only where that would stop every client. */
export const isInstantProcess = (call: LibraryCall): boolean =>
  runsOnly(call, (words) => endsAtOnce(words) || (!call.api.blocks && looksUpProgram(words)));

export const hasShortOutput = (call: LibraryCall): boolean => runsOnly(call, printsLittle);
