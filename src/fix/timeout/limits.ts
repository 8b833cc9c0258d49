// How long each kind of work may take, as the named constant that a fix writes once.
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import type { Work } from '../../queries/work.js';
import { isOperation, unwrap } from '../../syntax/nodes.js';
import { memo, perObject } from '../../util/memo.js';
import { copyIn, type Helper } from '../kit/helper.js';
import { sharedModuleFor } from '../kit/shared-module.js';

const SUBJECTS: Record<Work, string> = {
  read: 'a request that only reads',
  write: 'a request that may write',
  transfer: 'a download, a stream or a long poll',
  command: 'a command',
  service: 'a query or a call of a service',
};

const MINUTE = 60_000;
const constants = new Map<string, Helper>();

const constantFor = (work: Work, ms: number): Helper =>
  memo(constants, `${work} ${ms}`, () => {
    const name = `${work.toUpperCase()}_TIMEOUT_MS`;
    const value = ms > MINUTE && ms % MINUTE === 0 ? `${ms / MINUTE} * 60 * 1000` : ms;
    const comment = `/** How long ${SUBJECTS[work]} may take. @mcp-lint ${work}Timeout */`;
    return { name, code: `${comment}\nconst ${name} = ${value};` };
  });

/** The value of a number, or of a product of numbers. */
function numberIn(expression: TS.Expression | undefined): number | undefined {
  const node = expression && unwrap(expression);
  if (!node || ts.isNumericLiteral(node)) return node && Number(node.text);
  if (!isOperation(node, ts.SyntaxKind.AsteriskToken)) return undefined;
  return (numberIn(node.left) ?? NaN) * (numberIn(node.right) ?? NaN) || undefined;
}

const hasConstants = perObject((project: Project) => project.filesMatching(/@mcp-lint \w+Timeout\b/).length > 0);

/** The number that an earlier run wrote for a file, as the user has left it. */
function writtenFor(project: Project, source: TS.SourceFile, constant: Helper): number | undefined {
  if (!hasConstants(project)) return undefined;
  const module = sharedModuleFor(project, source);
  const shared = module !== undefined && project.text(module) !== undefined ? project.source(module) : undefined;
  const copy = copyIn(source, constant) ?? (shared && copyIn(shared, constant));
  return copy && ts.isVariableDeclaration(copy) ? numberIn(copy.initializer) : undefined;
}

export interface Limit {
  work: Work;
  ms: number;
  constant: Helper;
}

export function limitAt(project: Project, node: TS.Node, work: Work): Limit {
  const { timeoutMs, longTimeoutMs } = project.settings.limits;
  const ms = work === 'read' ? timeoutMs : Math.max(timeoutMs, longTimeoutMs);
  const constant = constantFor(work, ms);
  return { work, constant, ms: writtenFor(project, node.getSourceFile(), constant) ?? ms };
}

/** `30 s`, or `10 min`. */
export const durationText = (ms: number): string =>
  ms > MINUTE && ms % MINUTE === 0 ? `${ms / MINUTE} min` : `${ms / 1000} s`;
