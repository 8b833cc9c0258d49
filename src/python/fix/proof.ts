// Whether a new `await` is safe. Only what is on these lists passes.

import { causedBy } from '../../analysis/call-graph.js';
import { isUnknown } from '../../analysis/domain/values.js';
import { contains } from '../../analysis/places.js';
import type { LibraryCall, Place } from '../../analysis/types.js';
import { uncheckedBy } from '../../analysis/unchecked.js';
import { READ_METHOD } from '../../catalog/timeouts.js';
import type { PythonModel } from '../handlers/model.js';
import { isComprehensionVariable, scopeOf } from '../syntax/names.js';
import {
  is,
  isDefinition,
  nodesUnder,
  parametersOf,
  type Definition,
  type Kind,
  type Node,
  type Of,
} from '../syntax/nodes.js';
import { isClosed } from './handlers.js';

const IMPURE = new Set<Kind>([
  'Global',
  'Nonlocal',
  'Delete',
  'Yield',
  'YieldFrom',
  'With',
  'AsyncWith',
  'AsyncFor',
  'Import',
  'ImportFrom',
  'ClassDef',
]);

/** The modules whose functions touch nothing that another request could. */
const PURE_MODULES = /^(?:json|re|math|html|base64|textwrap|typing|urllib\.parse|asyncio\.(?:sleep|to_thread))(?:\.|$)/;
const PURE_BUILTINS =
  /^builtins\.(?:len|str|repr|int|float|bool|list|tuple|set|dict|sorted|reversed|enumerate|zip|range|min|max|sum|abs|round|any|all|isinstance|\w*(?:Error|Exception))$/;
const PLAIN_READ = /^(?:requests|httpx)\.(?:get|head)$/;
const OF_RESPONSE = /^(?:requests|httpx)\.(?:Response\(\)|\w*(?:Error|Exception|Timeout)$|exceptions)/;

const isHarmless = (path: string): boolean =>
  [PURE_MODULES, PURE_BUILTINS, PLAIN_READ, OF_RESPONSE, /^time\.sleep$/].some((it) => it.test(path));

/** Whether a name from outside a function stands for something that cannot change, or for a function that is isolated too. */
function isFixed(model: PythonModel, name: Of<'Name'>, seen: Set<Place>): boolean {
  const source = name.getSourceFile();
  const cell = model.memory.modules.get(source.fileName)?.scope.find(name.id);
  if (scopeOf(name.id, name) !== source || cell?.mutable || model.memory.assignedAttributes.has(name.id)) return false;
  if (!cell)
    return isHarmless(`builtins.${name.id}`) && !nodesUnder(source).some((it) => is(it, 'Alias') && it.name === '*');
  let whole: Node = name;
  while (is(whole.parent, 'Attribute')) whole = whole.parent;
  const members = whole.getText().slice(name.id.length);
  return (
    cell.value.length > 0 &&
    cell.value.every((atom) => {
      if (atom.kind === 'library') return !atom.origin && isHarmless(atom.path + members);
      if (atom.kind === 'function')
        return (
          members === '' &&
          isDefinition(atom.node) &&
          atom.node.decorator_list.length === 0 &&
          isIsolated(model, atom.node, seen)
        );
      return atom.kind === 'constant' || atom.kind === 'text' || isUnknown(atom, 'setting');
    })
  );
}

/** Whether a function uses nothing but its parameters, its locals and things that cannot change. */
export function isIsolated(model: PythonModel, fn: Definition, seen = new Set<Place>()): boolean {
  if (seen.size === seen.add(fn).size) return true;
  // A default is made once, and so is shared by all requests.
  const hasSharedDefault = parametersOf(fn).some(({ fallback }) => fallback && !is(fallback, 'Constant'));
  return (
    !hasSharedDefault &&
    fn.body
      .flatMap((statement) => nodesUnder(statement, undefined, [statement]))
      .every((node) => {
        if (IMPURE.has(node.nodeType) || isDefinition(node)) return false;
        if (is(node, 'Attribute') && node.ctx.nodeType === 'Store') return false;
        const isLocal = (name: Of<'Name'>): boolean =>
          contains(fn, scopeOf(name.id, name)) || isComprehensionVariable(name.id, name);
        return !is(node, 'Name') || isLocal(node) || isFixed(model, node, seen);
      })
  );
}

export const mayWrite = (model: PythonModel, call: LibraryCall): boolean =>
  call.api.request
    ? !READ_METHOD.test(call.api.request.method ?? '')
    : Boolean(call.api.vendor ?? call.api.process ?? call.api.query ?? call.api.file?.writes) ||
      model.packageHiding(call) !== undefined;

/** Whether nothing that the server does can change what a GET gives. */
function onlyReads(model: PythonModel): boolean {
  return (
    !model.libraryCalls.some((call) => mayWrite(model, call)) &&
    model.notices.length === 0 &&
    model.handlers.every((handler) => uncheckedBy(model, handler).length === 0)
  );
}

/** Why waiting in this function may let another request see or change something; undefined where it cannot. */
export function riskOfWaiting(model: PythonModel, fn: Place): string | undefined {
  if (!isClosed(model, fn)) return 'Other requests now run during the call, and its callers may not expect that';
  const summaries = causedBy(model.callsTo(fn).map(({ callee }) => callee));
  const calls = [...summaries]
    .flatMap(({ events }) => events)
    .filter((it) => it.kind === 'library' || it.kind === 'unfollowed');
  if (!isIsolated(model, fn) || !calls.every((it) => it.kind === 'library' && isHarmless(it.callee.path)))
    return 'The call now runs in another thread, while other requests may use the same state';
  const sends = calls.some((it) => it.kind === 'library' && it.api.request);
  if (sends && calls.some((it) => it.kind === 'library' && it.api.sleeps))
    return 'Calls now overlap, so a sleep no longer spaces their requests';
  const [first, ...others] = new Set(calls.flatMap((it) => (it.kind === 'library' && it.api.request ? it.node : [])));
  if (first && others.length > 0)
    return 'Other requests now run between its calls, so one may act on what another has outdated';
  return sends && !onlyReads(model)
    ? 'Other requests now run during the call, and may change what it reads'
    : undefined;
}
