import type { Handler, Model } from '../analysis/model.js';
import type { Event, Place, Summary } from '../analysis/types.js';
import { append } from '../util/memo.js';
import { packageAt } from './calls.js';
import { lockAround } from './serial.js';
import { awaitedUnder, takesTime } from './waiting.js';

/** A lock that every tool of a server waits for. */
export interface ToolLock {
  node: Place;
  tools: Handler[];
  /** Its tools change files, run programs or drive something that we do not know, which may be why it is there. */
  guardsState: boolean;
}

const MAX_DEPTH = 3;

/** The lock that a tool takes on entry, and the work that it holds it for. */
function entryLock({ roots }: Handler): { node: Place; work: Event[] } | undefined {
  let level: readonly Summary[] = roots;
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const events = level.flatMap((summary) => summary.events.filter(({ kind }) => kind !== 'loop'));
    const node = events.reduce((lock: Place | undefined, event) => lock ?? lockAround(event), undefined);
    if (node) return { node, work: awaitedUnder(events.filter((event) => lockAround(event) === node)) };
    level = [
      ...new Set(events.flatMap((event) => (event.kind === 'call' && event.via !== 'import' ? event.callee : []))),
    ];
  }
  return undefined;
}

function isStateful(event: Event): boolean {
  if (event.kind !== 'library') return takesTime(event);
  const { api, callee } = event;
  const isPlain = (api.request && !api.request.navigates) ?? api.vendor ?? api.yields ?? api.limits;
  return Boolean(api.file?.writes) || (takesTime(event) && !isPlain && !/^(?:Promise|timers)\b/.test(callee.path));
}

export function toolLocksOf(model: Model): ToolLock[] {
  // Tools with one root share a dispatcher or a wrapper. A lock that each takes for itself guards something of its own.
  const byRoot = new Map<Place, Handler[]>();
  const listed = model.handlers.filter(({ kind, listed, result }) => kind === 'tool' && listed && result);
  for (const tool of listed) for (const { node } of tool.roots) append(byRoot, node, tool);
  const folderOf = (node: Place): string => packageAt(model, node).folder;

  return [...byRoot.values()].flatMap((tools) => {
    const first = tools.length > 1 ? entryLock(tools[0]!) : undefined;
    if (!first || listed.some((tool) => folderOf(tool.node) === folderOf(tools[0]!.node) && !tools.includes(tool)))
      return [];
    const locks = tools.map(entryLock);
    const work = locks.flatMap((lock) => lock?.work ?? []);
    const isShared = locks.every((lock) => lock?.node === first.node);
    // A queue in the one client that all tools use paces an upstream service.
    const differs = new Set(locks.map((lock) => lock?.work.map(({ node }) => node.pos).join())).size > 1;
    if (!isShared || !differs || !work.some(takesTime)) return [];
    return [{ node: first.node, tools, guardsState: work.some(isStateful) }];
  });
}
