// Works out a module's tests of `process.argv[1]` for a start through a link. Node resolves the link in the module's own
// path, and leaves it in `argv[1]`.

import type { EntryGuard } from '../../analysis/syntax/contracts.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import {
  alwaysEnds,
  callsGlobal,
  callsMethod,
  findAllInBody,
  isNegation,
  lastNameOf,
  literalOf,
  referenceOf,
  testsEquality,
} from '../../syntax/expressions.js';
import { findInBody, isFunctionNode, isOperation, unwrap } from '../../syntax/nodes.js';
import { outlineOf } from '../../syntax/outline.js';

/** A name of the program: that of the link, or that of the file. `name` is only its last part. */
export interface ProgramName {
  readonly of: 'link' | 'file';
  readonly form: 'path' | 'url' | 'name';
}

/** A truth value, with the comparisons of the two names that decide it. */
interface Truth {
  readonly holds: boolean;
  readonly comparisons: readonly TS.Node[];
}

type Known = ProgramName | Truth | undefined;

const isName = (known: Known): known is ProgramName => known !== undefined && 'of' in known;
const truthOf = (known: Known): Truth | undefined => (isName(known) ? { holds: true, comparisons: [] } : known);

/** The functions that respell a path without a look at the disk, with the form that each gives. */
const RESPELLINGS = new Map<string, ProgramName['form'] | 'same'>([
  ['fileURLToPath', 'path'],
  ['resolve', 'path'],
  ['pathToFileURL', 'url'],
  ['URL', 'url'],
  ['basename', 'name'],
  ...['normalize', 'String', 'decodeURI', 'decodeURIComponent', 'encodeURI'].map((name) => [name, 'same'] as const),
]);

/** How the name of a script ends, and that of a command does not. */
const SCRIPT = /\.[cm]?[jt]s$/;
const MAX_DEPTH = 12;

export class LinkedStart {
  readonly #arguments = new Map<TS.Node, Known>();
  #depth = 0;

  constructor(private readonly calleeOf: (call: TS.Node) => TS.Node | undefined) {}

  valueOf(expression: TS.Expression | undefined): Known {
    if (!expression || this.#depth > MAX_DEPTH) return undefined;
    this.#depth++;
    const known = this.#evaluate(unwrap(expression));
    this.#depth--;
    return known;
  }

  nameOf(expression: TS.Expression | undefined): ProgramName | undefined {
    const known = this.valueOf(expression);
    return isName(known) ? known : undefined;
  }

  #evaluate(node: TS.Expression): Known {
    if (/^(?:(?:process|Bun)\.)?argv\.1$/.test(referenceOf(node) ?? '')) return { of: 'link', form: 'path' };
    if (ts.isIdentifier(node)) return this.#variable(node);
    if (ts.isPropertyAccessExpression(node)) return this.#member(node);
    if (ts.isCallOrNewExpression(node)) return this.#call(node);
    if (ts.isBinaryExpression(node)) return this.#operation(node);
    if (ts.isTemplateExpression(node)) {
      const [span, other] = node.templateSpans;
      return node.head.text.startsWith('file:') && !other ? this.#as('url', span?.expression) : undefined;
    }
    if (ts.isConditionalExpression(node)) return this.#choice(node);
    const truth = isNegation(node) ? truthOf(this.valueOf(node.operand)) : undefined;
    return truth && { ...truth, holds: !truth.holds };
  }

  #choice({ condition, whenTrue, whenFalse }: TS.ConditionalExpression): Known {
    const truth = truthOf(this.valueOf(condition));
    if (truth) return this.valueOf(truth.holds ? whenTrue : whenFalse);
    // An empty value in a name's place equals no path either.
    const fallback = literalOf(whenFalse);
    return fallback && !fallback.value ? this.valueOf(whenTrue) : undefined;
  }

  #as(form: ProgramName['form'] | 'same', expression: TS.Expression | undefined): Known {
    const name = this.nameOf(expression);
    return name && (form === 'same' ? name : { ...name, form });
  }

  #variable(node: TS.Identifier): Known {
    const declaration = declarationOf(node);
    if (!declaration) return node.text === '__filename' ? { of: 'file', form: 'path' } : undefined;
    if (outlineOf(node.getSourceFile()).reassigned.has(declaration)) return undefined;
    if (ts.isParameter(declaration)) return this.#arguments.get(declaration) ?? this.valueOf(declaration.initializer);
    if (ts.isVariableDeclaration(declaration)) return this.valueOf(declaration.initializer);
    const { parent } = declaration;
    const list =
      ts.isArrayBindingPattern(parent) && parent.elements[1] === declaration ? parent.parent.initializer : undefined;
    return list && referenceOf(list) === 'process.argv' ? { of: 'link', form: 'path' } : undefined;
  }

  #member({ expression, name: { text } }: TS.PropertyAccessExpression): Known {
    if (!ts.isMetaProperty(expression))
      return text === 'href' || text === 'pathname'
        ? this.#as(text === 'href' ? 'url' : 'path', expression)
        : undefined;
    return text === 'url' || text === 'filename' ? { of: 'file', form: text === 'url' ? 'url' : 'path' } : undefined;
  }

  #call(node: TS.CallExpression | TS.NewExpression): Known {
    const [first, second] = node.arguments ?? [];
    const callee = this.calleeOf(node);
    if (callee) return isFunctionNode(callee) ? this.#run(callee, node.arguments ?? []) : undefined;
    if (callsMethod(node, 'toString', 'toLowerCase')) return this.#as('same', node.expression.expression);
    if (callsMethod(node, 'replace', 'replaceAll')) {
      const turnsSlashes = second !== undefined && literalOf(second)?.value === '/';
      return turnsSlashes ? this.#as('same', node.expression.expression) : undefined;
    }
    if (callsMethod(node, 'endsWith', 'includes')) return this.#compare(node, node.expression.expression, first);
    if (referenceOf(node.expression) === 'Boolean') return truthOf(this.valueOf(first));
    // `require.resolve` and `import.meta.resolve` follow links.
    if (/\b(?:require|meta)\b/.test(node.expression.getText())) return undefined;
    const form = RESPELLINGS.get(lastNameOf(node.expression));
    return form && (!second || form === 'url') ? this.#as(form, first) : undefined;
  }

  #run(fn: TS.FunctionLikeDeclaration, args: readonly TS.Expression[]): Known {
    const values = args.map((argument) => this.valueOf(argument));
    fn.parameters.forEach((parameter, index) => this.#arguments.set(parameter, values[index]));
    return fn.body && ts.isBlock(fn.body) ? this.#result(fn.body.statements) : this.valueOf(fn.body);
  }

  #result(statements: readonly TS.Statement[]): Known {
    for (const [index, statement] of statements.entries()) {
      if (ts.isReturnStatement(statement)) return this.valueOf(statement.expression);
      if (ts.isTryStatement(statement))
        return this.#result([...statement.tryBlock.statements, ...statements.slice(index + 1)]);
      if (!findInBody(statement, ts.isReturnStatement)) continue;
      const isSkipped =
        ts.isIfStatement(statement) &&
        !statement.elseStatement &&
        truthOf(this.valueOf(statement.expression))?.holds === false;
      if (!isSkipped) return undefined;
    }
    return undefined;
  }

  #compare(node: TS.Node, left: TS.Expression, right: TS.Expression | undefined): Truth | undefined {
    const [a, b] = [this.nameOf(left), this.nameOf(right)];
    if (a && b) {
      // `tides.js` has the link's name in it, though it does not end so.
      const mayContain = callsMethod(node, 'includes') && b.form === 'name' && b.of === 'link';
      return a.of === b.of || mayContain ? undefined : { holds: false, comparisons: [node] };
    }
    const literal = right && literalOf(a ? right : left);
    if (!literal || !(a ?? b)) return undefined;
    if (typeof literal.value !== 'string' || literal.value === '')
      return ts.isBinaryExpression(node) ? { holds: false, comparisons: [] } : undefined;
    return (a ?? b)?.of === 'link' && SCRIPT.test(literal.value) ? { holds: false, comparisons: [node] } : undefined;
  }

  #operation(node: TS.BinaryExpression): Known {
    const { left, right } = node;
    const isEqual = testsEquality(node);
    if (isEqual !== undefined) {
      const truth = this.#compare(node, left, right);
      return truth && { ...truth, holds: !isEqual };
    }
    const operator = ts.tokenToString(node.operatorToken.kind);
    if (operator === '+')
      return String(literalOf(left)?.value).startsWith('file:') ? this.#as('url', right) : undefined;
    if (operator !== '&&' && operator !== '||' && operator !== '??') return undefined;
    const [first, second] = [this.valueOf(left), this.valueOf(right)];
    if (isName(first)) return operator === '&&' ? second : first;
    if (operator === '??') return first;
    // One side that is false decides `&&`, and one that is true decides `||`.
    const sides = [first, truthOf(second)];
    const deciding = sides.filter((side) => side?.holds === (operator === '||'));
    if (deciding.length === 0 && sides.includes(undefined)) return undefined;
    const causes = deciding.length > 0 ? deciding : sides;
    return { holds: causes[0]!.holds, comparisons: causes.flatMap((side) => side!.comparisons) };
  }
}

const isWork = (node: TS.Node): boolean =>
  ts.isCallOrNewExpression(node) && !/^(?:process\.exit$|console\.)/.test(referenceOf(node.expression) ?? '');

const runsSomething = (code: TS.Node | undefined): boolean =>
  code !== undefined && findInBody(code, isWork) !== undefined;

const stops = (statement: TS.Node): boolean =>
  ts.isReturnStatement(statement) ||
  (ts.isExpressionStatement(statement) && callsGlobal(statement.expression, 'process.exit'));

/** The test of a statement that runs something, with the outcome on which it does not. */
function gateOf(statement: TS.Node): { test: TS.Expression; skipsOn: boolean } | undefined {
  if (ts.isExpressionStatement(statement)) {
    const { expression } = statement;
    const isGate = isOperation(expression, ts.SyntaxKind.AmpersandAmpersandToken) && runsSomething(expression.right);
    return isGate ? { test: expression.left, skipsOn: false } : undefined;
  }
  if (!ts.isIfStatement(statement)) return undefined;
  const { expression: test, thenStatement, elseStatement } = statement;
  if (!runsSomething(thenStatement))
    return runsSomething(elseStatement) || alwaysEnds(thenStatement, stops) ? { test, skipsOn: true } : undefined;
  return runsSomething(elseStatement) ? undefined : { test, skipsOn: false };
}

export function entryGuardsIn(module: TS.Node, calleeOf: (call: TS.Node) => TS.Node | undefined): EntryGuard[] {
  const start = new LinkedStart(calleeOf);
  const called = findAllInBody(module, ts.isCallExpression).flatMap((call) => calleeOf(call) ?? []);
  const bodies = new Set([module, ...called.filter((fn) => fn.getSourceFile() === module)]);
  return [...bodies].flatMap((body) =>
    findAllInBody(body, ts.isStatement).flatMap((statement) => {
      const gate = gateOf(statement);
      const truth = gate && truthOf(start.valueOf(gate.test));
      return gate && truth?.holds === gate.skipsOn && truth.comparisons.length > 0
        ? { test: gate.test, comparisons: truth.comparisons }
        : [];
    }),
  );
}
