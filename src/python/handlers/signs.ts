// The signs that a function sets a server up, read without running it.

import { atomsOf, NOTHING } from '../../analysis/domain/values.js';
import { fileOf } from '../../analysis/places.js';
import type { Value } from '../../analysis/types.js';
import type { Machine } from '../machine.js';
import { is, isDefinition, lastNameOf, ownNodesOf, type Definition, type Expression } from '../syntax/nodes.js';

const REGISTRAR = /^(?:(?:add_)?(?:tool|resource|prompt)|stdio_server)$/;
const DECORATOR = /^(?:tool|resource|prompt|call_tool)$/;
const RUNNER = /^run(?:_\w*async)?$/;

/** Most functions are ruled out by their text, which is quicker than a walk. */
const mentions = (fn: Definition, pattern: RegExp): boolean =>
  pattern.test(fn.getSourceFile().text.slice(fn.body[0]!.pos, fn.end));

/** What a method is called on, as far as the module's own names say. */
function ownerOf({ memory }: Machine, method: Expression): Value {
  const name = is(method, 'Attribute') && is(method.value, 'Name') ? method.value.id : '';
  return memory.modules.get(fileOf(method))!.scope.find(name)?.value ?? NOTHING;
}

/** As `click` is in `click.prompt(…)`. */
const isOtherLibrary = (owner: Value): boolean =>
  atomsOf(owner, 'library').some(({ origin, path }) => !origin && !/^(?:fast)?mcp\b/.test(path));

export const registers = (machine: Machine, fn: Definition): boolean =>
  mentions(fn, /tool|resource|prompt|stdio_server/) &&
  ownNodesOf(fn).some((node) => {
    const uses = isDefinition(node) ? node.decorator_list : is(node, 'Call') ? [node] : [];
    return uses
      .map((it) => (is(it, 'Call') ? it.func : it))
      .some(
        (it) =>
          (is(it, 'Attribute') || lastNameOf(it) === 'stdio_server') &&
          (isDefinition(node) ? DECORATOR : REGISTRAR).test(lastNameOf(it)) &&
          !isOtherLibrary(ownerOf(machine, it)),
      );
  });

export const makesServer = (fn: Definition): boolean => mentions(fn, /\b(?:FastMCP|MCPServer|Server)\(/);

/** `maybe`: it calls `run` on something that is not its module's. */
export function startsServer(machine: Machine, fn: Definition): 'surely' | 'maybe' | undefined {
  const owners = (mentions(fn, /\.run/) ? ownNodesOf(fn) : []).flatMap((node) =>
    is(node, 'Attribute') && RUNNER.test(node.attr) ? [ownerOf(machine, node)] : [],
  );
  const bases = owners.flat().flatMap((it) => (it.kind === 'object' ? it.fallback : [it]));
  if (atomsOf(bases, 'library').some(({ path }) => machine.catalog.api(`${path}.run`).servesStdio)) return 'surely';
  return owners.some((owner) => owner.length === 0) ? 'maybe' : undefined;
}
