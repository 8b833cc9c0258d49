import type { Model } from '../../handlers/types.js';
import { grown } from '../../project/memo.js';
import { ts, type TS } from '../../project/typescript.js';
import { byKind, FUNCTION_KINDS, LOOP_KINDS } from '../../syntax/by-kind.js';
import { isVariableName } from '../../syntax/mentions.js';
import { isFunctionNode, unwrap } from '../../syntax/nodes.js';
import { perPair } from '../kit/per-pair.js';
import { calleesAt } from './concurrent.js';
import { heedOfCall, isAbortCheck, type Heed } from './heeds.js';
import type { Key } from './keys.js';
import { isAccess, type Access } from './mentions.js';
import { stateOf, type State } from './state.js';
import { blocks, takesTurn } from './waits.js';

/** One thing that a function does: a call, an `await`, or a use of shared state. */
export interface Step {
  readonly node: TS.Node;
  readonly graph: Graph;
  readonly reads: readonly Key[];
  readonly writes: readonly Key[];
  /** It calls or waits. No other step can let a request in. */
  readonly isAction: boolean;
  /** The project's functions that run as part of it. */
  readonly callees: readonly TS.Node[];
  /** It uses shared state, blocks or takes a turn. No other step bears on atomicity. */
  readonly matters: boolean;
  /** How it would learn that its request has ended. */
  readonly heeds: Heed | undefined;
  /** It begins each round of the loop that is its node. */
  readonly isLoopHead: boolean;
  next: Step[];
  previous: readonly Step[];
}

type Open = readonly Step[];

/** Where `break` and `continue` lead. */
interface Target {
  node: TS.Node;
  breaks: Step[];
  continues: Step[];
}

const roleOf = byKind({
  name: ['Identifier'],
  access: ['PropertyAccessExpression', 'ElementAccessExpression'],
  call: ['CallExpression'],
  action: ['NewExpression', 'TaggedTemplateExpression', 'AwaitExpression', 'YieldExpression'],
  binary: ['BinaryExpression'],
  unary: ['PrefixUnaryExpression', 'PostfixUnaryExpression', 'DeleteExpression'],
  conditional: ['ConditionalExpression'],
  plain: ['Block', 'VariableStatement', 'ExpressionStatement', 'WithStatement', 'DebuggerStatement'],
  control: [
    'IfStatement',
    'SwitchStatement',
    'TryStatement',
    'LabeledStatement',
    ...LOOP_KINDS,
    'BreakStatement',
    'ContinueStatement',
    'ReturnStatement',
    'ThrowStatement',
  ],
  definition: [...FUNCTION_KINDS, 'ClassDeclaration', 'ClassExpression'],
});

const NONE: readonly never[] = [];
/** Shared by all steps at first, since `grown` never changes an empty list. */
const NO_STEPS: Step[] = [];

/** The order in which one function's steps may follow each other. */
export class Graph {
  readonly steps: Step[] = [];
  readonly entry: Step;
  readonly exit: Step;
  readonly #state: State;
  readonly #writes: ReadonlyMap<TS.Node, readonly Key[]>;
  readonly #byNode = new Map<TS.Node, Step>();
  readonly #targets: Target[] = [];
  #returns: Step[] = [];

  constructor(
    private readonly model: Model,
    readonly fn: TS.Node,
  ) {
    this.#state = stateOf(model);
    this.#writes = this.#state.writesIn(fn);
    this.entry = this.#add(fn, []);
    const body = ts.isSourceFile(fn) ? fn : (fn as TS.FunctionLikeDeclaration).body;
    const end = body ? this.#visit(body, [this.entry]) : [this.entry];
    this.exit = this.#add(fn, [...end, ...this.#returns]);
  }

  /** The step of a call, or the one that begins a statement. */
  at(node: TS.Node): Step | undefined {
    return this.#byNode.get(node);
  }

  #step(node: TS.Node, open: Open, reads: readonly Key[], writes: readonly Key[], isLoopHead: boolean): Step {
    const { model } = this;
    const role = roleOf(node);
    const callees = node === this.fn || role === 'plain' ? NONE : calleesAt(model, node);
    const isAction = role === 'call' || role === 'action' || callees.length > 0;
    const matters = reads.length + writes.length > 0 || (isAction && (blocks(model, node) || takesTurn(model, node)));
    const step: Step = {
      node,
      graph: this,
      reads,
      writes,
      isAction,
      callees,
      matters,
      heeds: role === 'call' ? heedOfCall(model, node as TS.CallExpression) : isAbortCheck(node) ? 'check' : undefined,
      isLoopHead,
      next: NO_STEPS,
      previous: NONE,
    };
    link(open, step);
    return step;
  }

  #add(node: TS.Node, open: Open, reads: readonly Key[] = NONE, writes: readonly Key[] = NONE): Step {
    const step = this.#step(node, open, reads, writes, false);
    this.steps.push(step);
    this.#byNode.set(node, step);
    return step;
  }

  #children(node: TS.Node, open: Open): Open {
    ts.forEachChild(node, (child) => void (open = this.#visit(child, open)));
    return open;
  }

  #visit(node: TS.Node | undefined, open: Open): Open {
    if (!node) return open;
    switch (roleOf(node)) {
      case undefined:
        return ts.isToken(node) || isType(node) ? open : this.#children(node, open);
      case 'name': {
        const reads = isValue(node as TS.Identifier) ? this.#state.readByName(node as TS.Identifier) : NONE;
        return reads.length > 0 || isAbortCheck(node) ? [this.#add(node, open, reads)] : open;
      }
      case 'access': {
        const { expression, argumentExpression } = node as TS.ElementAccessExpression;
        open = this.#visit(argumentExpression, this.#visit(expression, open));
        const reads = this.#state.readByAccess(node as Access);
        const isStep = reads.length > 0 || isAbortCheck(node) || calleesAt(this.model, node).length > 0;
        return isStep ? [this.#add(node, open, reads)] : open;
      }
      case 'call':
        open = this.#children(node, open);
        return [this.#add(node, open, this.#state.readByCall(node as TS.CallExpression), this.#writes.get(node))];
      case 'action':
        return [this.#add(node, this.#children(node, open))];
      case 'binary':
        return this.#operation(node as TS.BinaryExpression, open);
      case 'unary':
        return this.#assign(node, this.#children(node, open));
      case 'conditional': {
        const { condition, whenTrue, whenFalse } = node as TS.ConditionalExpression;
        open = this.#visit(condition, open);
        return either(this.#visit(whenTrue, open), this.#visit(whenFalse, open));
      }
      case 'plain':
        return this.#children(node, [this.#add(node, open)]);
      case 'control':
        return this.#statement(node as TS.Statement, [this.#add(node, open)]);
      case 'definition':
        return open;
    }
  }

  #operation(node: TS.BinaryExpression, open: Open): Open {
    const operator = ts.tokenToString(node.operatorToken.kind)!;
    if (/^(?:\?\?|\|\||&&)=?$/.test(operator)) {
      open = this.#visit(node.left, open);
      return either(open, this.#assign(node, this.#visit(node.right, open)));
    }
    if (operator !== '=') return this.#assign(node, this.#children(node, open));
    // What is only assigned to is not read.
    const target = unwrap(node.left);
    const owner = isAccess(target) && !ts.isIdentifier(target.expression) ? target.expression : undefined;
    const key = ts.isElementAccessExpression(target) ? target.argumentExpression : undefined;
    return this.#assign(node, this.#visit(node.right, this.#visit(key, this.#visit(owner, open))));
  }

  #assign(node: TS.Node, open: Open): Open {
    const writes = this.#writes.get(node) ?? NONE;
    return writes.length > 0 ? [this.#add(node, open, NONE, writes)] : open;
  }

  #statement(node: TS.Statement, open: Open): Open {
    if (ts.isIfStatement(node)) {
      open = this.#visit(node.expression, open);
      return [...this.#visit(node.thenStatement, open), ...this.#visit(node.elseStatement, open)];
    }
    if (ts.isIterationStatement(node, false)) return this.#within(node, (target) => this.#loop(node, open, target));
    if (ts.isSwitchStatement(node)) return this.#within(node, () => this.#switch(node, open));
    if (ts.isLabeledStatement(node)) return this.#within(node, () => this.#visit(node.statement, open));
    if (ts.isTryStatement(node)) return this.#try(node, open);
    if (ts.isBreakOrContinueStatement(node)) {
      const isBreak = ts.isBreakStatement(node);
      const target = this.#targets.findLast(({ node: outer }) => {
        const labelled = isBreak ? outer : outer.parent;
        if (node.label) return ts.isLabeledStatement(labelled) && labelled.label.text === node.label.text;
        return ts.isIterationStatement(outer, false) || (isBreak && ts.isSwitchStatement(outer));
      });
      (isBreak ? target?.breaks : target?.continues)?.push(...open);
      return [];
    }
    open = this.#children(node, open);
    if (ts.isReturnStatement(node)) this.#returns.push(...open);
    return [];
  }

  #within(node: TS.Node, build: (target: Target) => Open): Open {
    const target: Target = { node, breaks: [], continues: [] };
    this.#targets.push(target);
    const open = build(target);
    this.#targets.pop();
    return [...open, ...target.breaks];
  }

  #loop(node: TS.IterationStatement, open: Open, { continues }: Target): Open {
    const { initializer, expression, condition, incrementor } = node as Partial<TS.ForStatement> &
      Pick<TS.DoStatement, 'expression'>;
    const start = this.#visit(initializer, open);
    const head = this.#step(node, start, NONE, NONE, true);
    const tested = this.#visit(condition ?? expression, [head]);
    const end = this.#visit(incrementor, [...this.#visit(node.statement, tested), ...continues]);
    link(end, head);
    return tested;
  }

  #switch(node: TS.SwitchStatement, open: Open): Open {
    const { clauses } = node.caseBlock;
    const tested = this.#visit(node.expression, open);
    const end = clauses.reduce((falling: Open, clause) => this.#children(clause, [...tested, ...falling]), []);
    return clauses.some(ts.isDefaultClause) ? end : [...end, ...tested];
  }

  #try({ tryBlock, catchClause, finallyBlock }: TS.TryStatement, open: Open): Open {
    const first = this.steps.length;
    // Any step may throw.
    const tried = this.#visit(tryBlock, open);
    const caught = catchClause ? this.#visit(catchClause.block, this.steps.slice(first)) : [];
    if (!finallyBlock) return [...tried, ...caught];
    const returns = this.#returns.some((step) => step.node.pos >= tryBlock.pos);
    const end = this.#visit(finallyBlock, this.steps.slice(first));
    if (returns) this.#returns.push(...end);
    return end;
  }
}

const either = (first: Open, second: Open): Open => (first === second ? first : [...new Set([...first, ...second])]);

function link(open: Open, step: Step): void {
  const earlier = open.length > 1 ? [...new Set(open)] : open;
  for (let index = 0; index < earlier.length; index++) earlier[index]!.next = grown(earlier[index]!.next, step);
  step.previous = step.previous.length > 0 ? [...step.previous, ...earlier] : earlier;
}

const isType = ({ kind }: TS.Node): boolean =>
  kind >= ts.SyntaxKind.FirstTypeNode && kind <= ts.SyntaxKind.LastTypeNode;

function isValue(identifier: TS.Identifier): boolean {
  const parent = identifier.parent as TS.NamedDeclaration;
  return parent.name === identifier ? ts.isShorthandPropertyAssignment(parent) : isVariableName(identifier);
}

export const graphOf = perPair((model: Model, fn: TS.Node) => new Graph(model, fn));

/** The step of a call or a statement. One in a class field or a parameter's default has none. */
export function stepAt(model: Model, node: TS.Node): Step | undefined {
  return graphOf(model, ts.findAncestor(node.parent, isFunctionNode) ?? node.getSourceFile()).at(node);
}
