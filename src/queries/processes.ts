import { onlyString, spellings } from '../analysis/domain/text.js';
import { atomsOf, isFunction, merge, onlyConstant } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import type { LibraryCall } from '../analysis/types.js';
import { endsAtOnce, printsLittle } from '../catalog/commands.js';
import { methodOf } from './calls.js';
import { causesOf, settlersAround, usesOf } from './deadlines.js';
import { optionOf } from './options.js';
import { isStream } from './repetition.js';

const END_EVENT = /^(?:close|exit|end)$/;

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

/** Whether it runs one program of some kind. In a line for a shell, all its words must be known. */
function runsOnly(call: LibraryCall, isOfKind: (program: string) => boolean): boolean {
  const { api, args } = call;
  const lines = spellings(args[0] ?? []);
  const hasShell = optionOf(call, 'shell').some((atom) => atom.kind === 'constant' && atom.value);
  const isSuch = (line: string): boolean => /^[\w ./=,:%+-]+$/.test(line) && isOfKind(line.split(' ')[0]!);
  return api.process !== undefined && !api.process.remote && !hasShell && lines.length > 0 && lines.every(isSuch);
}

export const isInstantProcess = (call: LibraryCall): boolean => runsOnly(call, endsAtOnce);

export const hasShortOutput = (call: LibraryCall): boolean => runsOnly(call, printsLittle);
