import { Evaluator, type Assumption } from '../analysis/conditions/evaluator.js';
import { literal } from '../analysis/conditions/paths.js';
import { itemsOf, originsOf, peek } from '../analysis/domain/objects.js';
import { HOLE, onlyString, spellings } from '../analysis/domain/text.js';
import { atomsOf, definedPart, merge, NOTHING, unionOf } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { Sanitizer, type Guards } from '../analysis/taint/sanitizers.js';
import { hasTag, passed } from '../analysis/taint/taints.js';
import type { InputTaint, LibraryCall, LibraryValue, SizeTaint, Term, Value } from '../analysis/types.js';
import { SIZE } from '../catalog/heuristics.js';
import { perObject } from '../util/memo.js';
import { lineageOf, methodOf } from './calls.js';
import { optionOf } from './options.js';
import { textAt } from './pastes.js';

const LIMITED_SQL =
  /\blimit\s|\btop\s*[\d(@\0]|\bfetch\s+(?:first|next)\b|\brownum\b|\bwhere\s+[\w."`]*\bid["`]?\s*=\s*\S+\s*;?\s*$/i;
const SMALL_SQL =
  /^\s*select\s+(?:count|sum|avg|min|max)\s*\((?![^]*\bgroup\s+by\b)|information_schema|sqlite_(?:master|schema)|\bpg_\w+|\bsys\.\w+/i;
const READING_SQL = /^[\s(]*(?:(?:select|with)\b[^]*\bfrom|match\b[^]*\breturn)\b/i;
const AGGREGATE_SQL = /^\s*(?:count|sum|avg|min|max)\s*\(/i;

function isOpenSql(sql: Value, guards: Guards): boolean {
  const isRowless = (input: InputTaint): boolean => passed(input, guards, Sanitizer.rowless);
  const forms = spellings(sql);
  if (forms.some((form) => LIMITED_SQL.test(form))) return false;
  const inputs = atomsOf(sql, 'input');
  if (inputs.length > 0 && inputs.length === definedPart(sql).length && inputs.every(isRowless)) return false;
  if (inputs.some(({ sanitized }) => !sanitized?.sanitizers) || (inputs.length > 0 && forms.includes(HOLE)))
    return true;
  // Two parts that are not known at the end may be a condition and a limit.
  return forms.some(
    (form) => READING_SQL.test(form) && !SMALL_SQL.test(form) && !form.trimEnd().endsWith(` ${HOLE}${HOLE}`),
  );
}

const isStep = ({ api }: LibraryCall): boolean => (api.query ?? api.buildsQuery) !== undefined;

/** Every call that shapes a query. A builder is changed in place, so later calls on it count too. */
function stepsOf(source: LibraryCall): LibraryCall[] {
  const steps = new Set(lineageOf(source).filter(isStep));
  for (const step of steps) for (const use of step.uses) steps.add(use);
  return [...steps];
}

const MAX_NESTING = 2;

const callsBehind = (value: Value): LibraryCall[] => atomsOf(value, 'library').flatMap(originsOf);

/** Whether arguments hold one of these options, or a column that one of these functions or SQL's own adds up. */
function holdsLimit(value: Value, limits: readonly string[], depth = 0): boolean {
  const isAggregateSql = (text: Value = NOTHING): boolean => spellings(text).some((form) => AGGREGATE_SQL.test(form));
  const isAggregate = (column: Value): boolean =>
    isAggregateSql(column) ||
    callsBehind(column).some((call) => (isStep(call) ? isAggregateSql(call.args[0]) : limits.includes(methodOf(call))));
  const isOnlyAggregates = (columns: Value): boolean =>
    atomsOf(columns, 'object').some(({ items }) => items.length > 0 && items.every((item) => isAggregateSql(item)));
  return (
    isAggregate(value) ||
    atomsOf(value, 'object').some(
      (object) =>
        limits.some((name) => object.properties.has(name)) ||
        [...object.properties.values()].some((cell) => isAggregate(cell.value) || isOnlyAggregates(cell.value)) ||
        (depth < MAX_NESTING && holdsLimit(itemsOf(object), limits, depth + 1)),
    )
  );
}

/** The ways in which the libraries say "is this one" or "is one of these". */
const MATCHES = /^\$?(?:=|eq|equals|in|inArray)$/;
const KEY_CONDITION = /^\s*(?:\w+\.)?id\s*(?:=|in\b)/i;

function comparesKey({ origin }: LibraryValue): boolean {
  if (!origin) return false;
  if (methodOf(origin) === 'and') return atomsOf(merge(origin.args), 'library').some(comparesKey);
  const columns = atomsOf(origin.args[0] ?? NOTHING, 'library');
  return MATCHES.test(methodOf(origin)) && columns.some(({ path }) => SIZE.key.test(path));
}

/** Whether a filter asks for rows by their id: `{ id }`, `('id', x)`, `('id = ?', x)` or `eq(table.id, x)`. */
function isLookUp({ args, summary }: LibraryCall): boolean {
  const [first = NOTHING, second] = args;
  const text = onlyString(first);
  if (text !== undefined)
    return (
      KEY_CONDITION.test(text) || (SIZE.key.test(text) && (args.length < 3 || MATCHES.test(onlyString(second) ?? '')))
    );
  const spelt = unionOf(['filter', 'expr'], (name) => peek(atomsOf(first, 'object'), name));
  if (spellings(spelt).some((form) => KEY_CONDITION.test(form))) return true;
  const conditions = merge([first, definedPart(peek(atomsOf(first, 'object'), 'where'))]);
  const isMatch = (value: Value): boolean =>
    atomsOf(value, 'object').every(
      ({ shape, properties }) => shape !== 'plain' || [...properties.keys()].some((name) => MATCHES.test(name)),
    );
  return conditions.some((atom) => {
    if (atom.kind === 'library') return comparesKey(atom);
    // A callback is handed the table and the operators, which cannot be followed.
    if (atom.kind === 'function') return summary.language.mentions(atom.node, SIZE.key);
    return (
      atom.kind === 'object' && [...atom.properties].some(([name, cell]) => SIZE.key.test(name) && isMatch(cell.value))
    );
  });
}

/** Whether a call runs only once a test has found one of these stages, such as `$out`, in a pipeline. */
function isUnderStage({ condition }: LibraryCall, stages: readonly string[]): boolean {
  const isStage = (term: Term): boolean => term.kind === 'constant' && stages.includes(String(term.value));
  const isAbsent: Assumption = (term) => {
    if (term.kind === 'member') return stages.includes(term.name) ? literal(undefined) : undefined;
    const sought = term.kind === 'compare' ? [term.left, term.right] : term.kind === 'symbol' ? term.call?.args : [];
    return sought?.some(isStage) ? literal(false) : undefined;
  };
  return stages.length > 0 && !new Evaluator(isAbsent).mayHold(condition);
}

/** Whether nothing limits the rows that this call gives. */
export function mayGiveManyRows(source: LibraryCall): boolean {
  const lineage = lineageOf(source);
  const runner = lineage.find(({ api }) => api.query);
  const query = runner?.api.query;
  if (!runner || !query) return true;
  const { limits = [], filters = [] } = query;
  const isLimit = (step: LibraryCall): boolean =>
    limits.includes(methodOf(step)) ||
    (limits.length > 0 && holdsLimit(merge(step.args), limits)) ||
    (filters.includes(methodOf(step)) && isLookUp(step));
  if ([...lineage, ...stepsOf(source)].some(isLimit)) return false;
  const stages = limits.filter((name) => name.startsWith('$'));
  if (lineage.some((step) => isStep(step) && isUnderStage(step, stages))) return false;
  return (
    query.sql.length === 0 ||
    isOpenSql(textAt(lineage.find(({ api }) => api.prepares) ?? runner, query.sql), runner.guards)
  );
}

/** Whether the first half of `[rows, fields]` is a single row after all, because an option asked for bare rows. */
export function isFirstRow(taint: SizeTaint): boolean {
  const pair = taint.source.api.query?.pair;
  return typeof pair === 'object' && hasTag(taint, 'converted') && optionOf(taint.source, pair.unless).length > 0;
}

/** The calls that make a value which another query is given, as a subquery or a fragment is. */
const fragmentsIn: (model: Model) => ReadonlySet<LibraryCall> = perObject((model) => {
  const given = (value: Value, depth = 0): LibraryCall[] => [
    ...atomsOf(value, 'library').flatMap(({ origin }) => origin ?? []),
    ...atomsOf(depth < MAX_NESTING ? value : NOTHING, 'object').flatMap((object) =>
      given(merge([itemsOf(object), ...[...object.properties.values()].map((cell) => cell.value)]), depth + 1),
    ),
  ];
  return new Set(model.libraryCalls.filter(isStep).flatMap(({ args }) => given(merge(args))));
});

/** Whether the call sends nothing by itself: a later step follows it, or another query takes it in. */
export const isPartOfQuery = (model: Model, call: LibraryCall): boolean =>
  call.api.query?.lazy === true && (call.uses.some(isStep) || fragmentsIn(model).has(call));
