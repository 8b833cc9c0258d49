import { describePlace } from '../../analysis/describe.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { mentionsIn } from '../../syntax/mentions.js';
import { enclosingFunction, findInBody, isWritten } from '../../syntax/nodes.js';
import { referencesTo, walk } from '../kit/names.js';
import { Blocked } from '../kit/plan.js';
import { statementsAround } from '../kit/statements.js';
import { isTyped } from '../kit/style.js';
import { isInside, outerDependenciesOf, rootOf, type OuterDependencies } from './closed.js';

/** A loop with the statements that prepare it, to be run as a function of their own. */
export interface Region {
  statements: readonly TS.Statement[];
  needs: OuterDependencies;
  /** One mention of each outer variable that it reads. */
  inputs: TS.Identifier[];
  /** The variables that it declares and later code uses. */
  outputs: TS.Identifier[];
  /** It is the rest of its function, and returns for it. */
  returns: boolean;
}

function jumpsOut(statement: TS.Node, region: readonly TS.Node[]): TS.Node | undefined {
  return findInBody(statement, (node) => {
    if (!ts.isBreakOrContinueStatement(node)) return false;
    const isTarget = (outer: TS.Node): boolean =>
      node.label
        ? ts.isLabeledStatement(outer) && outer.label.text === node.label.text
        : ts.isIterationStatement(outer, false) || (ts.isBreakStatement(node) && ts.isSwitchStatement(outer));
    const target = ts.findAncestor(node, isTarget);
    return !target || !isInside(region, target);
  });
}

/** The outer variables that the code assigns, or whose objects it changes. */
function changedBy({ variables, mutated }: OuterDependencies): TS.Identifier[] {
  const roots = mutated.map(rootOf);
  return variables.filter((variable) => isWritten(variable) || roots.includes(variable));
}

export function regionAround(loop: TS.Statement): Region {
  while (ts.isLabeledStatement(loop.parent)) loop = loop.parent;
  const siblings = statementsAround(loop);
  const fn = enclosingFunction(loop);
  if (!siblings || !fn) throw new Blocked('the loop does not stand in a block of a function');
  const next = siblings[siblings.indexOf(loop) + 1];
  const returned = loop.parent === fn.body && next && ts.isReturnStatement(next) ? next.expression : undefined;
  const givesResult =
    returned &&
    ts.isIdentifier(returned) &&
    changedBy(outerDependenciesOf([loop])).some(({ text }) => text === returned.text);
  const returns = givesResult === true || findInBody(loop, ts.isReturnStatement) !== undefined;
  if (returns && loop.parent !== fn.body) throw new Blocked('the loop returns from its function');

  const end = returns ? siblings.length : siblings.indexOf(loop) + 1;
  let start = siblings.indexOf(loop);
  let statements: TS.Statement[];
  let needs: OuterDependencies;
  // What the loop changes must be made within the region, which therefore grows back to each such declaration.
  for (let grown = start; ; start = grown) {
    statements = siblings.slice(start, end);
    needs = outerDependenciesOf(statements);
    for (const variable of changedBy(needs)) {
      const declaration = declarationOf(variable) as TS.Declaration;
      const index = siblings.findIndex((sibling) => isInside([sibling], declaration));
      const isSpent =
        ts.isParameter(declaration) &&
        declaration.parent === fn &&
        isWritten(variable) &&
        !isUsedBeyond(variable, statements);
      if (index >= 0 && index < start) grown = Math.min(grown, index);
      else if (!isSpent) throw new Blocked(`it changes ${variable.text} at ${describePlace(variable)}`);
    }
    if (grown === start) break;
  }
  const exit = statements.find((it) => jumpsOut(it, statements) ?? (!returns && findInBody(it, ts.isReturnStatement)));
  if (exit) throw new Blocked(`the code at ${describePlace(exit)} jumps elsewhere`);

  const declared = statements
    .flatMap((statement) => [...mentionsIn(statement).values()].flat())
    .filter((name) => ts.getNameOfDeclaration(declarationOf(name)) === name);
  const outputs = declared.filter((name) => referencesTo(name).some((use) => !isInside(statements, use)));
  const early = outputs
    .flatMap(referencesTo)
    .find((use) => use.end <= (statements[0]?.pos ?? 0) || (returns && !isInside(statements, use)));
  if (early) throw new Blocked(`it shares ${early.text} with ${describePlace(early)}`);
  checkTypes(fn, statements, outputs);
  const inputs = [...new Map(needs.variables.map((variable) => [variable.text, variable])).values()];
  return { statements, needs, inputs, outputs, returns };
}

/** Throws `Blocked` where later code counts on a type that the statements declare, or have not yet settled. */
function checkTypes(fn: TS.Node, statements: readonly TS.Statement[], outputs: readonly TS.Identifier[]): void {
  const isBeyond = (use: TS.Node): boolean => !isInside(statements, use);
  const types = statements.filter((it) => ts.isTypeAliasDeclaration(it) || ts.isInterfaceDeclaration(it));
  const isOpenList = ({ parent }: TS.Identifier): boolean =>
    isTyped(fn) && ts.isVariableDeclaration(parent) && !parent.type && parent.initializer?.getText() === '[]';
  const use =
    types.flatMap(({ name }) => mentionsIn(fn).get(name.text) ?? []).find(isBeyond) ??
    outputs
      .filter(isOpenList)
      .flatMap(referencesTo)
      .find((it) => isBeyond(it) && /\.(?:push|unshift)$/.test(it.parent.getText()));
  if (use) throw new Blocked(`it shares the type of ${use.text} with ${describePlace(use)}`);
}

/** Whether code that may run after the statements mentions the variable. */
function isUsedBeyond(variable: TS.Identifier, statements: readonly TS.Statement[]): boolean {
  const name = (declarationOf(variable) as TS.ParameterDeclaration).name as TS.Identifier;
  return referencesTo(name).some(
    (use) =>
      !isInside(statements, use) && (use.pos > variable.pos || enclosingFunction(use) !== enclosingFunction(variable)),
  );
}

/** The statements' text, one level deeper. Lines within a string or template stay as they are. */
export function indented(statements: readonly TS.Statement[], step: string): string {
  const [first, last] = [statements[0], statements.at(-1)] as [TS.Statement, TS.Statement];
  const texts: TS.Node[] = [];
  for (const statement of statements) {
    walk(statement, (node) => {
      if (ts.isStringLiteral(node) || ts.isTemplateLiteralToken(node)) texts.push(node);
    });
  }
  const start = first.getStart();
  const isInText = (offset: number): boolean => texts.some((text) => text.getStart() < offset && offset < text.end);
  const code = first.getSourceFile().text.slice(start, last.end);
  return code.replace(/\n(?!\r?\n)/g, (newline, offset: number) =>
    isInText(start + offset) ? newline : newline + step,
  );
}
