// What the settings of a process are taken to be where it serves over stdio.

import { Evaluator, lastNameIn } from '../analysis/conditions/evaluator.js';
import { decisionsOf, literal } from '../analysis/conditions/paths.js';
import { itemsOf } from '../analysis/domain/objects.js';
import { atomsOf, merge, NOTHING, onlyConstant, stringsOf, union, unionOf } from '../analysis/domain/values.js';
import type { Decision, Event, PathCondition, Term, Value } from '../analysis/types.js';
import { MODE } from '../catalog/heuristics.js';

/** Whether a setting has the value that it is compared with, or searched for. */
function choiceOf(setting: Term, choice: Term, evaluator: Evaluator): boolean | undefined {
  const name = choice.kind === 'symbol' && choice.call ? '' : lastNameIn(choice);
  if (MODE.stdio.test(name)) return true;
  const kind = MODE.otherTransport.test(name)
    ? MODE.transportSetting
    : MODE.otherCommand.test(name)
      ? MODE.commandSetting
      : name === 'test' && MODE.environment;
  return kind && evaluator.wordsOf(setting).some((word) => kind.test(word)) ? false : undefined;
}

function switchOf(term: Term): boolean | undefined {
  const name = term.kind === 'constant' || (term.kind === 'symbol' && term.call?.args.length) ? '' : lastNameIn(term);
  return MODE.stdioFlag.test(name) || (MODE.otherFlag.test(name) ? false : undefined);
}

const isYes = (term: Term): boolean => term.kind === 'constant' && /^(?:true|1)$/.test(String(term.value));

/** No other transport, no terminal, no test run, and no `--help` or its kin. */
function inStdioMode(term: Term, evaluator: Evaluator): boolean | undefined {
  if (term.kind === 'compare') {
    const { operator, left, right } = term;
    if (operator === '<') return undefined;
    return isYes(right) ? switchOf(left) : (choiceOf(left, right, evaluator) ?? choiceOf(right, left, evaluator));
  }
  const call = term.kind === 'symbol' ? term.call : undefined;
  return call?.args[0] ? choiceOf(call.callee, call.args[0], evaluator) : switchOf(term);
}

/** The constant options that these calls are given, by name, as in `new Logger({ enabled: false })`. */
export function optionsGivenTo(events: readonly Event[]): Map<string, Value> {
  const records = events.flatMap((event) => ('args' in event ? atomsOf(merge(event.args), 'object') : []));
  const written = records.filter(({ shape, inherits }) => shape === 'plain' && inherits.length === 0);
  return new Map(
    written.flatMap(({ properties }) => Array.from(properties, ([name, cell]) => [name, cell.first ?? cell.value])),
  );
}

/** One logger often serves two transports, each of which sets it up in its own way. Its fields then hold both settings. */
function asConfigured(term: Term, evaluator: Evaluator, options: ReadonlyMap<string, Value>): boolean | undefined {
  if (term.kind === 'member') {
    const given = onlyConstant(options.get(term.name) ?? NOTHING)?.value;
    return typeof given === 'boolean' ? given : undefined;
  }
  if (term.kind !== 'compare' || !MODE.console.test(lastNameIn(term.right))) return undefined;
  const given = unionOf(evaluator.wordsOf(term.left), (word) => options.get(word) ?? NOTHING);
  const outputs = stringsOf(union(given, unionOf(atomsOf(given, 'object'), itemsOf)));
  return outputs.length > 0 ? outputs.some((output) => MODE.console.test(output)) : undefined;
}

/** Evaluates conditions for a process that serves over stdio, and was set up with these options. */
export const stdioEvaluator = (options: ReadonlyMap<string, Value> = new Map()): Evaluator =>
  new Evaluator((term, evaluator) => {
    const value = inStdioMode(term, evaluator) ?? asConfigured(term, evaluator, options);
    return value === undefined ? undefined : literal(value);
  });

const STDERR: Term = { kind: 'record', member: () => literal(false) };

/** Whether a test of the transport picks stderr for a call that may print, as in `(isStdio ? console.error : console.log)(…)`. */
export function picksStderr(call: Event): boolean {
  const callee = call.summary.language.calleeOf(call);
  const evaluator = new Evaluator((term, self) => {
    const name = term.kind === 'member' ? `${lastNameIn(term.owner)}.${term.name}` : '';
    if (name === 'process.stderr') return STDERR;
    const value = /^console\.(?:error|warn)$/.test(name) ? false : inStdioMode(term, self);
    return value === undefined ? undefined : literal(value);
  });
  return callee !== undefined && !evaluator.mayHold(call.condition, callee) && evaluator.mayHold(call.condition);
}

/** The tests that came out true on the way to a place, and whose words match. */
export const decisionsAbout = (pattern: RegExp, condition: PathCondition, evaluator: Evaluator): Decision[] =>
  decisionsOf(condition).filter((it) => it.outcome && pattern.test(evaluator.wordsOf(evaluator.testOf(it)).join(' ')));
