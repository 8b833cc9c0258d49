import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { consumerOf, contains } from '../../syntax/nodes.js';
import { dottedName, isAccess } from './mentions.js';
import type { Operation } from './operations.js';
import { stepAt, type Step } from './steps.js';
import { ascentOf, reach, runsWhatMatters } from './stretches.js';
import { outerChangesIn } from './unwaited.js';
import { blocks } from './waits.js';

function triesAround({ node, graph }: Step): TS.TryStatement[] {
  const tries: TS.TryStatement[] = [];
  for (let outer = node; outer !== graph.fn; outer = outer.parent) {
    if (ts.isTryStatement(outer) && contains(outer.tryBlock, node)) tries.push(outer);
  }
  return tries;
}

/** Whether the code that a failure at this step leads to uses the disk, a command or shared state. */
function recovers(model: Model, level: Step): boolean {
  const usesDisk = ({ node }: Step): boolean =>
    model.eventsAt(node).some((it) => it.kind === 'library' && (it.api.file ?? it.api.process));
  const steps = (attempt: TS.TryStatement): Step[] => {
    const { catchClause, finallyBlock } = attempt;
    const start = stepAt(model, catchClause?.block ?? finallyBlock!);
    return start ? reach(model, start, 'next').filter((it) => catchClause ?? contains(attempt, it.node)) : [];
  };
  return triesAround(level).some((it) => steps(it).some((step) => usesDisk(step) || runsWhatMatters(model, step)));
}

/** `Promise.all` rejects at the first failure. Synchronous writes were all done by then; awaited ones are not. */
export function abandonedAt(model: Model, operation: Operation): string | undefined {
  const { unwaited, following, step } = operation.around;
  if (!step || ![operation, ...following].some((it) => it.resource?.writes)) return undefined;
  for (const { node } of unwaited.filter(({ fate }) => fate === 'joined')) {
    const join = ts.findAncestor(
      node.parent,
      (it) => ts.isCallExpression(it) && /^Promise\./.test(dottedName(it.expression)),
    );
    const level = join && stepAt(model, join);
    if (!level || dottedName((join as TS.CallExpression).expression) !== 'Promise.all') continue;
    const user = consumerOf(join);
    const isCaught = isAccess(user) && /catch|finally/.test(user.getLastToken()!.getText());
    if (isCaught || [...ascentOf(model, level, 'previous').near].some((it) => recovers(model, it))) {
      return `after one failure in \`Promise.all\` at ${describePlace(join)}, the code goes on before the other calls are done`;
    }
  }
  return undefined;
}

/** Calls that start side by side take their turns in order. One that can skip its wait gets ahead of the others. */
export function reorderedAt(model: Model, { around }: Operation): string | undefined {
  for (const wait of around.racing) {
    const { entry, fn } = wait.graph;
    const ahead = new Set([entry]);
    for (const step of ahead) for (const it of step.next) if (it !== wait && !blocks(model, it.node)) ahead.add(it);
    // A count comes out the same in any order.
    const changes = outerChangesIn(fn).filter(({ node }) => ts.isCallExpression(node) || ts.isBinaryExpression(node));
    const isAhead = (node: TS.Node): boolean => {
      const step = stepAt(model, ts.isCallExpression(node) ? node : consumerOf(node));
      return step !== undefined && ahead.has(step) && !contains(node, wait.node);
    };
    const late = new Set(changes.filter(({ node }) => node.end >= wait.node.end).map(({ target }) => target.getText()));
    const early = changes.find(({ node, target }) => late.has(target.getText()) && isAhead(node));
    if (early) return `calls that run side by side may now reach ${describePlace(early.node)} in another order`;
  }
  return undefined;
}
