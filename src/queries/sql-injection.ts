// Arguments in the text of a query.
import { spellings } from '../analysis/domain/text.js';
import { merge, NOTHING } from '../analysis/domain/values.js';
import type { Model } from '../analysis/model.js';
import { Sanitizer } from '../analysis/taint/sanitizers.js';
import { inputsIn, passed } from '../analysis/taint/taints.js';
import type { InputTaint, LibraryCall, Value } from '../analysis/types.js';
import { perObject } from '../util/memo.js';
import { lineageOf } from './calls.js';
import { breakoutOf, pastesIn, textAt, type Breakout, type Paste } from './pastes.js';
import { scriptsOfCommand } from './scripts.js';

/** The SQL that a call is given. A statement that was prepared is given only values. */
function sqlTextOf(call: LibraryCall): Value {
  const { sql, prepares, query, process } = call.api;
  if (process) return merge(scriptsOfCommand(call).flatMap(({ language, text }) => (language === 'sql' ? [text] : [])));
  if (sql?.at ?? prepares) return textAt(call, sql?.at ?? [[0]]);
  return !query || lineageOf(call).some(({ api }) => api.prepares) ? NOTHING : textAt(call, query.sql);
}

/** What an argument stands for in a query. The caller is meant to write the SQL of a `statement` or a `clause`. */
export type Role = 'value' | 'name' | 'clause' | 'statement';

const STATEMENT_STARTS =
  /(?:(?:^|;)[\s\0]*|\bexplain(?:\([^)]*\)|[\s\0]|analy[sz]e|verbose|query plan|format\s*=\s*\w+)*|\bprofile|\b(?:from|as|exists|copy)\s*\(|\b(?:view|table)\s+(?:if not exists\s+)?\S+\s+as|\bcursor\s+for)\s*$/i;
/** A condition, a list of assignments, or a column's type and constraints. */
const CLAUSE_STARTS =
  /\b(?:where|having|and|or|on|set|check)[\s(]*$|\b(?:create|alter)\s+table\b[^]*(?:[(,]|\bcolumn)\s*\S*\0\S*\s+$/i;
const OPERATOR = /^\s*(?:[=<>!.]|(?:not\s+)?(?:i?like|in|is|between)\b)/i;
const VALUE_STARTS = /(?:[=<>]|\b(?:i?like|limit|offset|top|between|default))\s*$|\b(?:in|values)\s*\([^()]*$/i;

function roleOf({ closer, before, after }: Paste): Role {
  if (closer !== '') return closer === "'" || VALUE_STARTS.test(before.replace(/"[^"]*$/, '')) ? 'value' : 'name';
  if (VALUE_STARTS.test(before)) return 'value';
  if (OPERATOR.test(after)) return 'name';
  if (CLAUSE_STARTS.test(before) && !/\bindex\b[^;]*\bon\s+$/i.test(before)) return 'clause';
  return STATEMENT_STARTS.test(before) ? 'statement' : 'name';
}

const LIST_OF_TABLES = /\b(?:information_schema\.tables|sqlite_(?:master|schema)|pg_(?:tables|class)|sys\.tables)\b/i;

/** The queries that ask the database for a table by a name which they are given as a parameter. */
const tableLookUpsIn = perObject((model: Model) =>
  model.libraryCalls.filter(
    (call) =>
      call.api.query &&
      lineageOf(call).some((it) => spellings(sqlTextOf(it)).some((text) => LIST_OF_TABLES.test(text))),
  ),
);

/** Whether every request that gets here has looked the name up, which is taken for a check that there is such a table. */
function isLookedUp(model: Model, call: LibraryCall, { subject }: InputTaint): boolean {
  const names = (value: Value): boolean => inputsIn(value).some((it) => it.subject === subject);
  const lookUps = tableLookUpsIn(model).filter((it) => names(merge(it.args)) && !names(sqlTextOf(it)));
  return (
    lookUps.length > 0 &&
    !model.reachOf([call.summary], (handler) => !lookUps.some(({ summary }) => model.summariesOf(handler).has(summary)))
  );
}

/** Whether an earlier call of its function has made a query of this text, and is where it is reported. */
function isHandedOn(call: LibraryCall, text: Value): boolean {
  return call.summary.events.some(
    (it) =>
      it !== call &&
      it.kind === 'library' &&
      it.api.sql?.isFragment &&
      it.api.returnsArgument === 0 &&
      !call.api.sql?.isFragment &&
      text.every((atom) => it.args[0]?.includes(atom)),
  );
}

export interface SqlInjection {
  paste: Paste;
  how: Breakout;
  role: Role;
}

export const isByDesign = ({ role }: SqlInjection): boolean => role === 'statement' || role === 'clause';

/** Every argument that can change a call's query. */
export function sqlInjectionsOf(model: Model, call: LibraryCall): SqlInjection[] {
  const text = sqlTextOf(call);
  if (inputsIn(text).length === 0 || isHandedOn(call, text)) return [];
  const { hasBackslashEscapes = false, isFragment } = call.api.sql ?? {};
  return pastesIn(text, 'sql').flatMap((paste): SqlInjection[] => {
    const how = breakoutOf(call, paste, { hasBackslashEscapes });
    if (!how) return [];
    const role = roleOf(paste);
    const isChecked = passed(paste.input, call.guards, Sanitizer.piece) || isLookedUp(model, call, paste.input);
    if (role === 'name' && isChecked) return [];
    return [{ paste, how, role: role === 'statement' && isFragment ? 'clause' : role }];
  });
}
