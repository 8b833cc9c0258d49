import { joinPaths } from '../../analysis/conditions/paths.js';
import { PRIMITIVE, UNDEFINED, union, UNKNOWN } from '../../analysis/domain/values.js';
import { finish } from '../../analysis/events.js';
import { choose, sidesOf } from '../../analysis/operations/branches.js';
import { equals } from '../../analysis/operations/comparisons.js';
import { withJumpTarget } from '../../analysis/operations/loops.js';
import { Fork } from '../../analysis/state/frame.js';
import { newObject } from '../../analysis/state/heap.js';
import { truthOf } from '../../analysis/taint/guards.js';
import { either, forked, type Guards } from '../../analysis/taint/sanitizers.js';
import type { PathCondition, Value } from '../../analysis/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { alwaysEnds, isJump, isNegation } from '../../syntax/expressions.js';
import { findInBody, hasModifier, literalName } from '../../syntax/nodes.js';
import type { Machine } from '../machine.js';
import { setMember } from '../objects/assignment.js';
import { annotate, initialise, inScopeOf, newClosure } from '../objects/variables.js';
import { noteAnnotated } from './annotations.js';
import { bind } from './bindings.js';
import { defineClass } from './classes.js';
import { condition } from './conditions.js';
import { executeAll } from './functions.js';
import { executeLoop, jump } from './loops.js';
import { declareExports } from './modules.js';
import { withoutRuledOut } from './narrowing.js';

function declareVariables(machine: Machine, { declarations, flags }: TS.VariableDeclarationList): void {
  for (const { name, initializer, type } of declarations) {
    // `var x;` leaves a hoisted value alone.
    const isSet = ts.isIdentifier(name) && machine.frame.scope.find(name.text)?.value.length;
    if (!initializer && isSet && !(flags & ts.NodeFlags.BlockScoped)) continue;
    const value = initializer ? machine.evaluate(initializer) : UNDEFINED;
    noteAnnotated(machine, type, value);
    bind(machine, name, annotate(machine, value, type));
  }
}

/** What holds on one way into a piece of code. */
interface Entry {
  readonly guards: Guards;
  readonly condition: PathCondition;
}

/** What holds where each clause is jumped to, and where none is. */
function switchEntries(
  machine: Machine,
  node: TS.SwitchStatement,
): { entries: (Entry | undefined)[]; unmatched: Entry | undefined } {
  const { frame } = machine;
  const subject = machine.evaluate(node.expression);
  const { clauses } = node.caseBlock;
  const entries: (Entry | undefined)[] = [];
  let unmatched: Entry | undefined = { guards: frame.guards, condition: frame.condition };
  for (const [index, clause] of clauses.entries()) {
    if (!unmatched) break;
    if (ts.isDefaultClause(clause)) continue;
    frame.guards = unmatched.guards;
    frame.condition = unmatched.condition;
    const { whenTrue, whenFalse } = sidesOf(
      machine,
      truthOf(equals(machine, subject, machine.evaluate(clause.expression), clause.expression)),
    );
    const entry = (guards: Guards | undefined, outcome: `${boolean}`): Entry | undefined =>
      guards && { guards, condition: whenTrue ? frame.pathIf(clause, outcome, guards) : frame.condition };
    entries[index] = entry(whenTrue, 'true');
    unmatched = entry(whenFalse, 'false');
  }
  const fallback = clauses.findIndex(ts.isDefaultClause);
  if (fallback >= 0) entries[fallback] = unmatched;
  return { entries, unmatched: fallback >= 0 ? undefined : unmatched };
}

function executeSwitch(machine: Machine, node: TS.SwitchStatement): void {
  const { frame } = machine;
  const { clauses } = node.caseBlock;
  const { guards, condition } = frame;
  const { entries, unmatched } = switchEntries(machine, node);
  frame.guards = guards;
  frame.condition = condition;
  const eitherEntry = (a: Entry, b: Entry): Entry => ({
    guards: either(a.guards, b.guards),
    condition: joinPaths(condition, [a.condition, b.condition]),
  });
  withJumpTarget(machine, node, { repeats: false }, ({ exit }) => {
    let pending: Entry | undefined;
    for (const [index, { statements }] of clauses.entries()) {
      const entry = entries[index];
      if (entry) pending = pending ? eitherEntry(pending, entry) : entry;
      if (!pending || (statements.length === 0 && index < clauses.length - 1)) continue;
      exit.restart(pending.guards, pending.condition);
      pending = undefined;
      inScopeOf(machine, node.caseBlock, () => {
        for (let next = index; frame.alive && next < clauses.length; next++)
          executeAll(machine, clauses[next]!.statements);
      });
      exit.save();
    }
    if (unmatched) exit.restart(unmatched.guards, unmatched.condition);
  });
}

/** A `catch` that throws some errors again is taken to pass a guard's refusal on, and to swallow only other failures. */
function rethrows({ variableDeclaration, block }: TS.CatchClause): boolean {
  const name = literalName(variableDeclaration?.name);
  const throwsIt = (node: TS.Node): boolean =>
    ts.isThrowStatement(node) && ts.isIdentifier(node.expression) && node.expression.text === name;
  return findInBody(block, throwsIt) !== undefined;
}

function executeTry(machine: Machine, { tryBlock, catchClause, finallyBlock }: TS.TryStatement): void {
  const { frame } = machine;
  const { guards, condition: before } = frame;
  const fork = new Fork(frame);
  const thrown = catchClause && frame.pathIf(catchClause, 'true');
  // The block's own events are taken for those of a run in which nothing is thrown.
  if (catchClause) frame.condition = frame.pathIf(catchClause, 'false');
  machine.execute(tryBlock);
  if (catchClause) {
    const changes = fork.changes();
    fork.save();
    // The error may come before any check or assignment in the block, or after all of them.
    fork.restart(rethrows(catchClause) ? guards : forked(guards), thrown);
    for (const [cell, value] of changes ?? []) frame.assign(cell, union(cell.value, value));
    inScopeOf(machine, catchClause, () => {
      if (catchClause.variableDeclaration) bind(machine, catchClause.variableDeclaration.name, UNKNOWN);
      machine.execute(catchClause.block);
    });
    fork.join();
  }
  if (!finallyBlock) return;
  const { alive, condition: after } = frame;
  frame.alive = true;
  frame.condition = before;
  machine.execute(finallyBlock);
  frame.condition = after;
  frame.alive &&= alive;
}

function defineEnum(machine: Machine, node: TS.EnumDeclaration): Value {
  const object = newObject(machine, 'plain', node);
  for (const { name, initializer } of node.members) {
    object.properties.set(literalName(name) ?? '', { value: initializer ? machine.evaluate(initializer) : PRIMITIVE });
  }
  return [object];
}

function defineNamespace(machine: Machine, node: TS.ModuleDeclaration): void {
  const { body } = node;
  if (!body || !ts.isModuleBlock(body) || hasModifier(node, ts.SyntaxKind.DeclareKeyword)) return;
  const namespace = newObject(machine, 'module', node);
  initialise(machine, node.name.text, [namespace]);
  inScopeOf(machine, body, () => {
    declareExports(body, machine.frame.scope, namespace);
    executeAll(machine, body.statements);
  });
}

function executeDeclaration(machine: Machine, node: TS.Statement): void {
  const { frame } = machine;
  if (ts.isClassDeclaration(node)) initialise(machine, node.name?.text ?? 'default', [defineClass(machine, node)]);
  else if (ts.isEnumDeclaration(node)) initialise(machine, node.name.text, defineEnum(machine, node));
  else if (ts.isModuleDeclaration(node)) defineNamespace(machine, node);
  else if (ts.isFunctionDeclaration(node) && !node.name)
    initialise(machine, 'default', [newClosure(machine, node, frame.scope, undefined)]);
  else if (ts.isExportAssignment(node)) {
    const value = machine.evaluate(node.expression);
    if (node.isExportEquals) setMember(machine, frame.scope.find('module')?.value ?? [], 'exports', value, node);
    else initialise(machine, 'default', value);
  } else if (ts.isImportEqualsDeclaration(node) && ts.isExternalModuleReference(node.moduleReference)) {
    initialise(machine, node.name.text, machine.importValue(machine.evaluate(node.moduleReference.expression), node));
  }
}

function declareAmbient(machine: Machine, node: TS.VariableStatement): void {
  for (const { name } of node.declarationList.declarations) {
    if (ts.isIdentifier(name))
      initialise(machine, name.text, machine.library(machine.catalog.globalPath(name.text) ?? name.text));
  }
}

function executeBlock(machine: Machine, node: TS.Block): void {
  inScopeOf(machine, node, () => executeAll(machine, node.statements));
}

function executeIf(machine: Machine, { expression, thenStatement, elseStatement }: TS.IfStatement): void {
  const { frame } = machine;
  const sides = condition(machine, expression);
  const before = frame.condition;
  // A field that decides the test may be that of another instance of a singleton, so the path keeps the test.
  const isField = ts.isPropertyAccessExpression(isNegation(expression) ? expression.operand : expression);
  const taken = isField && !(sides.whenTrue && sides.whenFalse) && frame.pathIf(expression, `${!sides.whenFalse}`);
  if (taken) frame.condition = taken;
  choose(
    machine,
    expression,
    sides,
    () => machine.execute(thenStatement),
    () => elseStatement && machine.execute(elseStatement),
  );
  if (frame.condition === taken && (sides.whenTrue ?? !alwaysEnds(thenStatement, isJump))) frame.condition = before;
}

function executeLabelled(machine: Machine, node: TS.LabeledStatement): void {
  withJumpTarget(machine, node, { repeats: false }, () => machine.execute(node.statement));
}

export function execute(machine: Machine, node: TS.Statement): void {
  const { SyntaxKind } = ts;
  const { frame } = machine;
  const { watched } = machine.memory;
  if (watched.size > 0 && watched.has(node) && !machine.request) {
    watched.set(node, { scope: frame.scope, home: frame.home });
    machine.memory.tasks.seal();
  }
  switch (node.kind) {
    case SyntaxKind.ExpressionStatement:
      machine.evaluate((node as TS.ExpressionStatement).expression);
      return;
    case SyntaxKind.VariableStatement:
      if (hasModifier(node, SyntaxKind.DeclareKeyword)) return declareAmbient(machine, node as TS.VariableStatement);
      return declareVariables(machine, (node as TS.VariableStatement).declarationList);
    case SyntaxKind.Block:
      return executeBlock(machine, node as TS.Block);
    case SyntaxKind.IfStatement:
      return executeIf(machine, node as TS.IfStatement);
    case SyntaxKind.ReturnStatement: {
      const { expression } = node as TS.ReturnStatement;
      const value = expression ? withoutRuledOut(machine, expression, machine.evaluate(expression)) : UNDEFINED;
      return finish(machine, value, expression);
    }
    case SyntaxKind.ThrowStatement:
      machine.evaluate((node as TS.ThrowStatement).expression);
      frame.alive = false;
      return;
    case SyntaxKind.TryStatement:
      return executeTry(machine, node as TS.TryStatement);
    case SyntaxKind.SwitchStatement:
      return executeSwitch(machine, node as TS.SwitchStatement);
    case SyntaxKind.BreakStatement:
    case SyntaxKind.ContinueStatement:
      return jump(machine, node as TS.BreakOrContinueStatement);
    case SyntaxKind.LabeledStatement:
      return executeLabelled(machine, node as TS.LabeledStatement);
    case SyntaxKind.ForStatement:
    case SyntaxKind.ForOfStatement:
    case SyntaxKind.ForInStatement:
    case SyntaxKind.WhileStatement:
    case SyntaxKind.DoStatement:
      return executeLoop(machine, node as TS.IterationStatement, declareVariables);
    default:
      return executeDeclaration(machine, node);
  }
}
