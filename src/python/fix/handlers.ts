// Whether a handler is the framework's alone, and so may turn async.

import { describePlace } from '../../analysis/describe.js';
import { contains, fileOf } from '../../analysis/places.js';
import type { Place } from '../../analysis/types.js';
import { FRAMEWORK_IMPORT } from '../../catalog/python/frameworks.js';
import { Blocked } from '../../fix/kit/plan.js';
import { pathBelow } from '../../project/paths.js';
import { spellingOf } from '../../util/words.js';
import type { PythonModel } from '../handlers/model.js';
import { libraryBasesOf } from '../interpreter/lineage.js';
import { apiOf, threaded } from '../machine.js';
import { scopeOf } from '../syntax/names.js';
import {
  is,
  isDefinition,
  isGenerator,
  lastNameOf,
  nodesUnder,
  stringIn,
  type Definition,
  type Expression,
} from '../syntax/nodes.js';
import type { Draft } from './draft.js';
import { isSpelledIn, usersOf } from './users.js';

const isRegistration = (decorator: Expression): boolean =>
  /^(?:mcp_)?(?:tool|resource|prompt|call_tool|get_prompt|read_resource)$/.test(
    lastNameOf(is(decorator, 'Call') ? decorator.func : decorator),
  );

/** The files, tests among them, that may use a function by its name. */
function mentionersOf({ project, memory }: PythonModel, fn: Definition): string[] {
  const source = fn.getSourceFile();
  // `re.search` is no mention of a tool named `search`.
  const isLibrary = (owner: Expression): boolean => {
    const isGlobal = is(owner, 'Name') && scopeOf(owner.id, owner) === source;
    const value = (isGlobal && memory.modules.get(source.fileName)?.scope.find(owner.id)?.value) || [];
    return value.length > 0 && value.every(({ kind }) => kind === 'library');
  };
  const isOwnMention = nodesUnder(source).some(
    (it) => lastNameOf(it) === fn.name && (is(it, 'Attribute') ? !isLibrary(it.value) : !is(fn.parent, 'ClassDef')),
  );
  const others = usersOf(project, source.fileName).filter((file) => spellingOf(fn.name).test(project.text(file)));
  return [...(isOwnMention ? [source.fileName] : []), ...others];
}

/** The parts of a server that hold its handlers, or run them. */
const REGISTRY =
  /\._\w+_manager\b|\.fn\b|(?<!@[\w.]+)\.(?:get|list|call)_(?:tool|resource|prompt)s?\b|\.add_middleware\b|\bmiddleware=/;

/** Whether the project's own code may stand between the framework and a handler. */
const extendsFramework = (model: PythonModel): boolean =>
  isSpelledIn(model, REGISTRY) ||
  model.memory.classes.some((it) =>
    libraryBasesOf(it).some((base) => apiOf(base).framework ?? FRAMEWORK_IMPORT.test(base.path)),
  );

/** Whether nothing but a framework can call it: a decorator registers it, and its name is used nowhere. */
export const isClosed = (model: PythonModel, fn: Place): fn is Definition =>
  isDefinition(fn) &&
  fn.decorator_list.length > 0 &&
  fn.decorator_list.every(isRegistration) &&
  !extendsFramework(model) &&
  mentionersOf(model, fn).length === 0 &&
  !nodesUnder(fn.getSourceFile()).some(
    (it) => stringIn(it) === fn.name && !fn.decorator_list.some((decorator) => contains(decorator, it)),
  );

function requirePlainHandler(model: PythonModel, fn: Place): asserts fn is Definition {
  if (!isDefinition(fn)) throw new Blocked('the handler is a lambda');
  const name = `\`${fn.name}\``;
  const caller = model.callsTo(fn).find(({ via }) => via !== 'handler');
  if (caller) throw new Blocked(`${name} is also called without \`await\` at ${describePlace(caller.node)}`);
  if (!model.handlers.some(({ definition }) => definition === fn) || !fn.decorator_list.every(isRegistration))
    throw new Blocked(`a decorator that expects a plain function wraps the handler at ${describePlace(fn)}`);
  if (isGenerator(fn)) throw new Blocked(`${name} is a generator`);
  // In a thread it may block as it likes, and on the loop it may not.
  if (model.callsTo(fn).some(({ callee }) => threaded.has(callee))) throw new Blocked(`${name} also runs in a thread`);
  const call = nodesUnder(fn.getSourceFile()).find(
    (it) =>
      is(it, 'Call') && is(it.func, 'Name') && it.func.id === fn.name && scopeOf(fn.name, it) === scopeOf(fn.name, fn),
  );
  if (call) throw new Blocked(`${name} is also called without \`await\` at ${describePlace(call)}`);
}

/** Makes the `def` of some handlers an `async def`. Gives what may break for it. */
export function makeAsync(model: PythonModel, draft: Draft, functions: readonly Place[]): string | undefined {
  const caveats = [...new Set(functions)].flatMap((fn) => {
    if (is(fn, 'AsyncFunctionDef')) return [];
    requirePlainHandler(model, fn);
    draft.insert(fn, fn.pos, 'async ');
    const call = new RegExp(`(?<!\\w|def )${fn.name}\\(`);
    const other = mentionersOf(model, fn).find((file) => file !== fileOf(fn) && call.test(model.project.text(file)));
    return other
      ? `\`${fn.name}\` is now async, and ${pathBelow(model.project.root, other)} may call it without \`await\``
      : [];
  });
  return caveats.length > 1 ? `${caveats[0]}. The same holds for ${caveats.length - 1} more` : caveats[0];
}
