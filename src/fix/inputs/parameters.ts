// Turns the values that are pasted into a query into its parameters.
import { HOLE } from '../../analysis/domain/text.js';
import { atomsOf } from '../../analysis/domain/values.js';
import { hasTag, inputsIn } from '../../analysis/taint/taints.js';
import type { Call, LibraryCall, Value } from '../../analysis/types.js';
import type { SqlApi } from '../../catalog/inputs.js';
import type { JsModel } from '../../handlers/model.js';
import { ts, type TS } from '../../project/typescript.js';
import { breakoutOf } from '../../queries/pastes.js';
import { isHeldTo } from '../../queries/schemas.js';
import { BEGINNING, past } from '../../queries/source-syntax.js';
import { declarationAt, declarationOf, namesIn } from '../../syntax/declarations.js';
import { findDeep } from '../../syntax/expressions.js';
import { isWritten, unwrap } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { Draft } from '../kit/draft.js';
import { referencesTo } from '../kit/names.js';
import { addArgument } from '../kit/options.js';
import { Blocked, planOf } from '../kit/plan.js';
import { quoted } from '../kit/style.js';
import { methodCallOn } from '../timeout/failure.js';
import type { FixPlan, FixScope } from '../types.js';
import { isBareValue, piecesOf, writtenText, type Piece } from './pieces.js';

type Hole = Extract<Piece, { hole: unknown }>;
type Parameters = NonNullable<SqlApi['parameters']>;

/** A comment, a string, a quoted name, a placeholder or a hole. */
const TOKEN = /--.*|\/\*[^]*?\*\/|'(?:[^']|'')*'|"[^"]*"|`[^`]*`|\?\d*|\$\d+|(?<![:\w])[:@$][a-z]\w*|\0/gi;
const TAKES_PARAMETERS = /^\s*(?:select|insert|update|delete|replace|with)\b[^;]*;?\s*$/i;
/** Not `INTERVAL '…'`, `AS '…'` or the like, which must be written out. */
const BEFORE_STRING = /(?:[=<>,(|]|\b(?:i?like|between|and|then|else))\s*$/i;
const BEFORE_OPERAND = /[=<>]\s*$/;
const BEFORE_COUNT = /\b(?:limit|offset)\s+$/i;

const escapeForTemplate = (text: string): string => text.replace(/[\\`]|\$(?=\{)/g, '\\$&').replaceAll('\r', '\\r');

/** A template with these expressions in the place of the holes. */
function templateOf(text: string, codes: readonly string[]): string {
  const left = [...codes];
  return `\`${escapeForTemplate(text).replaceAll(HOLE, () => `\${${left.shift()!}}`)}\``;
}

class Rewrite {
  /** The new query, with the code for its holes. */
  text = '';
  readonly kept: string[] = [];
  /** The new parameters, each with the number of old ones that come before it. */
  readonly added: { code: string; index: number; holes: Hole[] }[] = [];
  marks = 0;

  constructor(
    private readonly model: JsModel,
    private readonly sink: LibraryCall,
    private readonly mark: Parameters['mark'],
    private readonly given: number,
  ) {}

  run(old: string, holes: Hole[]): void {
    let done = 0;
    for (const { 0: token, index } of old.matchAll(TOKEN)) {
      const [before, after] = [old.slice(0, index), old.slice(index + token.length)];
      const own = holes.splice(0, token.split(HOLE).length - 1);
      if (/^(?:\?\d|[:@$][a-z])/i.test(token)) throw new Blocked('the query has named or numbered parameters');
      if (token.startsWith(this.mark))
        this.marks = token === '?' ? this.marks + 1 : Math.max(this.marks, Number(token.slice(1)));
      this.text += old.slice(done, index) + this.#replacement(token, own, before, after);
      done = index + token.length;
    }
    this.text += old.slice(done);
  }

  #replacement(token: string, holes: Hole[], before: string, after: string): string {
    const codes = holes.map(({ hole }) => hole.getText());
    const { closer } = past(token.slice(0, Math.max(0, token.indexOf(HOLE))), BEGINNING, 'sql');
    if (!holes.some(({ value }) => this.#isOpen(value, closer))) {
      // A part that is worked out may hold placeholders, so that ours would take their values.
      if (token === HOLE && this.given > 0 && this.mark === '?')
        throw new Blocked('other parts of the query are worked out');
      this.kept.push(...codes);
      return token;
    }
    const values = holes.flatMap(({ value }) => value);
    if (inputsIn(values).some((it) => hasTag(it, 'escaped'))) throw new Blocked('the value is escaped already');
    if (
      token === HOLE &&
      values.some((it) => it.kind !== 'input' && (it.kind !== 'constant' || typeof it.value === 'string'))
    )
      throw new Blocked('a part of the query is put together elsewhere');
    if (token === HOLE && BEFORE_COUNT.test(before)) {
      // Some drivers refuse a parameter here.
      this.kept.push(`Number(${codes[0]})`);
      return token;
    }
    const isValue =
      token === HOLE
        ? BEFORE_OPERAND.test(before) && !/^[\w.\0]/.test(after)
        : token.startsWith("'") && BEFORE_STRING.test(before);
    if (!isValue || token.includes('\\')) throw new Blocked('the database takes no parameter in that place');
    if (!holes.every(({ hole, value }) => isBareValue(hole, value)))
      throw new Blocked("the value may have some of the query's own text in it");
    // Postgres gives a parameter the type that its place asks for. Other databases would compare it as text.
    if (token === HOLE && this.mark === '?') throw new Blocked('the value has no quotes, and would be bound as text');
    const content = token === HOLE ? token : token.slice(1, -1).replaceAll("''", "'");
    const code =
      content !== HOLE ? templateOf(content, codes) : this.#isString(values) ? codes[0]! : `String(${codes[0]})`;
    this.added.push({ code, index: this.mark === '?' ? this.marks : this.given, holes });
    return this.mark === '?' ? '?' : `$${this.given + this.added.length}`;
  }

  #isOpen(value: Value, closer: string): boolean {
    const hasBackslashEscapes = this.sink.api.sql?.hasBackslashEscapes === true;
    return inputsIn(value).some((input) =>
      breakoutOf(this.sink, { input, closer, before: '', after: '' }, { hasBackslashEscapes }),
    );
  }

  /** The template made a string of it, and some drivers would spread an object into SQL. */
  #isString(value: Value): boolean {
    const handlers = this.model.reachOf([this.sink.summary])?.handlers ?? [];
    const inputs = atomsOf(value, 'input');
    return (
      inputs.length === value.length && inputs.every(({ path }) => handlers.every((it) => isHeldTo(it, path, 'string')))
    );
  }
}

/** The call that runs a statement, where it is prepared in place or in a constant that is used once. */
function runnerOf(prepare: TS.CallExpression): TS.CallExpression {
  const { parent } = prepare;
  const uses = ts.isVariableDeclaration(parent) && ts.isIdentifier(parent.name) ? referencesTo(parent.name) : [prepare];
  const { name = '', call } = (uses.length === 1 && methodCallOn(uses[0]!)) || {};
  if (!call || !/^(?:all|get|run|iterate)$/.test(name)) throw new Blocked('the statement is run elsewhere');
  return call;
}

/** Whether a helper hands its first two parameters to the driver as they are, and does nothing else with the second. */
function forwardsParameters({ callee }: Call, sink: LibraryCall): boolean {
  const [fn, call] = [nodeOf(callee), nodeOf(sink)];
  if (!ts.isFunctionLike(fn) || !ts.isCallExpression(call) || call.arguments.length !== 2) return false;
  return call.arguments.every((argument, index) => {
    const [name, parameter] = [unwrap(argument), fn.parameters[index]];
    if (!ts.isIdentifier(name) || !parameter || parameter.dotDotDotToken || declarationOf(name) !== parameter)
      return false;
    return !referencesTo(parameter.name as TS.Identifier).some(isWritten);
  });
}

/** Whether an expression means the same where the query is run as where its text is written. */
function canMove(hole: TS.Expression, to: TS.Node): boolean {
  if (findDeep(hole, (it) => ts.isAwaitExpression(it) || ts.isYieldExpression(it))) return false;
  return namesIn(hole).every((name) => {
    const declaration = declarationAt(hole, name);
    const declared = ts.getNameOfDeclaration(declaration);
    const isChanged = (use: TS.Node): boolean => isWritten(use) && use.pos >= hole.end;
    return (
      declaration === declarationAt(to, name) &&
      !(declared && ts.isIdentifier(declared) && referencesTo(declared).some(isChanged))
    );
  });
}

function addParameters(draft: Draft, at: TS.Node, old: readonly TS.Expression[], { added }: Rewrite): void {
  for (const index of new Set(added.map((it) => it.index))) {
    const list = added.flatMap((it) => (it.index === index ? it.code : [])).join(', ');
    const [next, last] = [old[index], old.at(-1)];
    if (next) draft.wrap(next, `${list}, `);
    else if (last) draft.wrap(last, '', `, ${list}`);
    else draft.replaceRange(at, { start: at.end - 1, end: at.end - 1 }, list);
  }
}

export function fixPastedValues(
  model: JsModel,
  giver: Call | LibraryCall,
  sink: LibraryCall,
  scope: FixScope,
): FixPlan {
  return planOf(() => {
    const draft = new Draft(model.project, scope);
    const call = nodeOf(giver);
    const { parameters } = sink.api.sql ?? {};
    if (!parameters || !ts.isCallExpression(call)) throw new Blocked('it is not known how this call takes parameters');
    const isOnRun = parameters.given === 'run';
    if (giver.kind === 'call' && (isOnRun || !forwardsParameters(giver, sink)))
      throw new Blocked('the helper that runs the query does not hand parameters on');
    const [argument, second] = call.arguments;
    const text = argument && writtenText(argument);
    const pieces = text
      ? piecesOf(
          text,
          model.eventsAt(call).map(({ summary }) => summary),
        )
      : [];
    const old = pieces.map((piece) => ('hole' in piece ? HOLE : piece.literal.text)).join('');
    if (!text || pieces.length < 2) throw new Blocked('the query is put together elsewhere');
    if (!TAKES_PARAMETERS.test(old.replace(TOKEN, ''))) throw new Blocked('this kind of statement takes no parameters');

    const runner = isOnRun ? runnerOf(call) : call;
    const list = !isOnRun && second && ts.isArrayLiteralExpression(second) ? second : undefined;
    const given = isOnRun ? runner.arguments : (list?.elements ?? []);
    const isListed = isOnRun || !second || list !== undefined || ts.isFunctionLike(second);
    if (
      !isListed ||
      given.some((it) => ts.isSpreadElement(it) || ts.isObjectLiteralExpression(it) || ts.isArrayLiteralExpression(it))
    )
      throw new Blocked('its parameters are not listed in the call');

    const rewrite = new Rewrite(model, sink, parameters.mark, given.length);
    rewrite.run(
      old,
      pieces.filter((piece) => 'hole' in piece),
    );
    if (rewrite.marks !== given.length) throw new Blocked('its parameters do not match its placeholders');
    if (rewrite.text === old && rewrite.kept.every((code) => !code.startsWith('Number(')))
      throw new Blocked('the query is put together elsewhere');
    if (!rewrite.added.every(({ holes }) => holes.every(({ hole }) => canMove(hole, runner))))
      throw new Blocked('a value may have changed by the time that the query runs');

    const style = draft.styleAt(text);
    const isPlain = rewrite.kept.length === 0 && !rewrite.text.includes('\n') && !rewrite.text.includes(style.quote);
    const written = isPlain ? quoted(rewrite.text, style) : templateOf(rewrite.text, rewrite.kept);
    draft.replace(text, written.replace(/\r?\n/g, style.newline));
    if (isOnRun || list) addParameters(draft, list ?? runner, given, rewrite);
    else if (rewrite.added.length > 0)
      addArgument(draft, call, 1, `[${rewrite.added.map(({ code }) => code).join(', ')}]`);
    const caveat =
      'Each value is now only a value, also for a caller that relied on SQL or on escapes in it. The database may infer another type for it.';
    return { safety: 'unsafe', title: 'Pass the values as parameters', caveat, edits: draft.edits() };
  });
}
