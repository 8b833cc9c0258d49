// Where a framework runs a handler, which depends on its version.

import { spellings } from '../../analysis/domain/text.js';
import { NOTHING, onlyConstant } from '../../analysis/domain/values.js';
import { fileOf } from '../../analysis/places.js';
import { FASTMCP } from '../../catalog/python/frameworks.js';
import type { Framework } from '../../catalog/python/types.js';
import { apiOf, argumentAt, type Machine, type Registered } from '../machine.js';
import { majorsIn } from '../packages.js';

/** `unknown`: a version that gives it a thread, or one that does not. */
export type Placement = 'loop' | 'thread' | 'unknown';

/** The framework that a registration goes to. One whose server could not be followed goes by the project's imports. */
function frameworkOf({ project }: Machine, { event }: Registered): Framework {
  const own = apiOf(event).handles?.framework ?? apiOf(event).framework;
  if (own) return own;
  const imports = project.files.flatMap((file) => project.importsOf(file));
  if (imports.some((name) => /^mcp\.server\.(?:fastmcp|FastMCP)/.test(name))) return 'sdk-1';
  return imports.some((name) => /^mcp\.server\.(?:mcpserver|MCPServer)/.test(name)) ? 'sdk-2' : 'fastmcp';
}

const majorsOf = ({ project }: Machine, { event }: Registered, name: string): ReturnType<typeof majorsIn> =>
  majorsIn(project.packageOf(fileOf(event.node)).dependencies.get(name));

/** Where a plain `def` runs. An `async def` always runs on the loop. */
export function placementOf(machine: Machine, registered: Registered): Placement {
  const { handles, options } = registered;
  const framework = frameworkOf(machine, registered);
  if (framework !== 'fastmcp' || handles.parameters)
    return framework === 'sdk-2' && !handles.parameters ? 'thread' : 'loop';
  const isTemplate =
    handles.kind === 'resource' && spellings(argumentAt(options, 0, 'uri') ?? NOTHING).some((uri) => uri.includes('{'));
  if (isTemplate || onlyConstant(options.keywords.get('run_in_thread') ?? NOTHING)?.value === false) return 'loop';
  const { lowest, highest } = majorsOf(machine, registered, 'fastmcp');
  return lowest >= FASTMCP.firstWithThreads ? 'thread' : highest < FASTMCP.firstWithThreads ? 'loop' : 'unknown';
}

/** SDK 2 points stdout at stderr while it serves. */
export function divertsStdout(machine: Machine, registered: Registered): boolean {
  const framework = frameworkOf(machine, registered);
  if (framework === 'fastmcp') return majorsOf(machine, registered, 'fastmcp').lowest >= FASTMCP.firstOnSdk2;
  return framework === 'sdk-2';
}
