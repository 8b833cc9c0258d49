import type { Library } from '../types.js';

/** The context is typed `unknown`, so no code can be written against its signal. */
const tool = { kind: 'tool', parameters: ['input', 'context'] } as const;

export const claudeAgentSdk: Library = {
  name: '@anthropic-ai/claude-agent-sdk',
  docs: 'https://github.com/anthropics/claude-agent-sdk-typescript',
  framework: true,
  modules: { '@anthropic-ai/{claude-agent-sdk,claude-code}': 'claude-agent-sdk' },
  api: {
    'claude-agent-sdk.tool': { registers: [{ ...tool, name: [[0]], schema: [[2]], handler: [3] }] },
    'claude-agent-sdk.createSdkMcpServer': {
      registers: [
        {
          ...tool,
          each: [0, 'tools', '*'],
          name: [[0, 'name']],
          schema: [[0, 'inputSchema']],
          handler: [0, 'handler'],
        },
      ],
    },
  },
};
