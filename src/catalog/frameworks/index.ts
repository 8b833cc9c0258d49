import type { Library } from '../types.js';
import { agents } from './agents.js';
import { claudeAgentSdk } from './claude-agent-sdk.js';
import { clientData } from './client-data.js';
import { extApps } from './ext-apps.js';
import { fastmcp } from './fastmcp.js';
import { mastra } from './mastra.js';
import { mcpFramework } from './mcp-framework.js';
import { mcpHandler } from './mcp-handler.js';
import { mcpLite } from './mcp-lite.js';
import { mcpNest } from './mcp-nest.js';
import { mcpUse } from './mcp-use.js';
import { nuxt } from './nuxt.js';
import { eitherSdk, sdkV1, sdkV2 } from './sdk.js';
import { tmcp } from './tmcp.js';
import { xmcp } from './xmcp.js';

export const FRAMEWORKS: readonly Library[] = [
  sdkV1,
  sdkV2,
  eitherSdk,
  agents,
  claudeAgentSdk,
  ...clientData,
  extApps,
  fastmcp,
  mastra,
  mcpFramework,
  mcpHandler,
  mcpLite,
  mcpNest,
  mcpUse,
  nuxt,
  tmcp,
  xmcp,
];
