import { rules } from '../../rules/index.js';
import { fixersFor } from '../../src/fix/index.js';
import { applyEdits } from '../../src/linter/edits.js';
import { buildModel } from '../../src/handlers/model.js';
import { Workspace } from '../../src/project/workspace.js';
import { Scratch } from './scratch.js';

/** A handler's body, with what stands above it in its file. */
export interface Case {
  top?: string;
  body: string;
}

export interface Outcome {
  /** `blocked: why`, or the fix's safety. */
  verdict: string;
  caveat?: string;
  /** The file once fixed. */
  text: string;
  /** The rule's findings that the fixed file still has. */
  left: number;
}

const fileOf = ({ top = '', body }: Case) => `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { z } from 'zod';
${top}
const server = new McpServer({ name: 'case', version: '1.0.0' });
server.registerTool('tool', { inputSchema: z.object({ n: z.number(), s: z.string() }) }, async ({ n, s }, extra) => {
  ${body}
  return { content: [] };
});
`;

/** Plans the plugin's fix for each case's first finding, in one project, and lints the result. `last`: not the best fix. */
export function outcomesOf(
  name: string,
  cases: Record<string, Case>,
  { strict = false, compile = false, last = false } = {},
) {
  const rule = rules.find((it) => it.name === name)!;
  const keys = Object.keys(cases);
  const project = new Scratch(
    Object.fromEntries(keys.map((key, index) => [`src/case${index}.ts`, fileOf(cases[key]!)])),
  );
  const findingsByCase = () => {
    const model = buildModel(new Workspace(project.root).snapshot());
    const findings = rule.check({ model, fixers: fixersFor(model), strict });
    return keys.map((_, index) =>
      findings.filter(({ node }) => node.getSourceFile().fileName.endsWith(`/case${index}.ts`)),
    );
  };
  try {
    const planned = findingsByCase().map(([finding], index) => {
      const plan = finding?.fix?.('file') ?? { blocked: 'there is no finding' };
      const text = project.read(`src/case${index}.ts`);
      if ('blocked' in plan)
        return { verdict: `blocked: ${plan.blocked.replace(/(?:src\/)?case\d+\.ts:\d+/, 'here')}`, text };
      const { safety, caveat, edits } = plan.fixes.at(last ? -1 : 0)!;
      project.write(`src/case${index}.ts`, applyEdits(text, edits));
      return { verdict: safety, caveat, text: applyEdits(text, edits) };
    });
    const left = findingsByCase();
    const outcomes: Record<string, Outcome> = Object.fromEntries(
      keys.map((key, index) => [key, { ...planned[index]!, left: left[index]!.length }]),
    );
    return { outcomes, errors: compile ? project.compile('dist', { noUnusedLocals: false }) : [] };
  } finally {
    project.remove();
  }
}
