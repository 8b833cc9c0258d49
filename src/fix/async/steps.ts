import { isFunctionNode, perObject, unwrap } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { isVariableName } from '../kit/names.js';
import { calleesAt } from './concurrent.js';
import { isAccess } from './mentions.js';
import { stateOf, type Key } from './state.js';

/** One thing that a function does: a call, an `await`, or a use of shared state. */
export interface Step {
  readonly node: TS.Node;
  readonly graph: Graph;
  readonly reads: readonly Key[];
  readonly writes: readonly Key[];
  /** It begins each round of the loop that is its node. */
  readonly isLoopHead?: true;
  readonly next: Step[];
  readonly previous: Step[];
}

type Open = readonly Step[];

/** Where `break` and `continue` lead. */
interface Target {
  node: TS.Node;
  breaks: Step[];
  continues: Step[];
}

export const isWaitNode = (node: TS.Node): node is TS.AwaitExpression | TS.YieldExpression =>
  ts.isAwaitExpression(node) || ts.isYieldExpression(node);

/** The order in which one function's steps may follow each other. */
export class Graph {
  readonly steps: Step[] = [];
  readonly entry: Step;
  readonly exit: Step;
  readonly #kinds = ts.SyntaxKind;
  readonly #byNode = new Map<TS.Node, Step>();
  readonly #targets: Target[] = [];
  #returns: Step[] = [];

  constructor(
    private readonly model: Model,
    readonly fn: TS.Node,
  ) {
    this.entry = this.#add(fn, []);
    const body = ts.isSourceFile(fn) ? fn : (fn as TS.FunctionLikeDeclaration).body;
    const end = body ? this.#visit(body, [this.entry]) : [this.entry];
    this.exit = this.#add(fn, [...end, ...this.#returns]);
  }

  /** The step of a call, or the one that begins a statement. */
  at(node: TS.Node): Step | undefined {
    return this.#byNode.get(node);
  }

  #add(node: TS.Node, open: Open, reads: readonly Key[] = [], writes: readonly Key[] = []): Step {
    const step: Step = { node, graph: this, reads, writes, next: [], previous: [] };
    link(open, step);
    this.steps.push(step);
    this.#byNode.set(node, step);
    return step;
  }

  #children(node: TS.Node, open: Open): Open {
    ts.forEachChild(node, (child) => void (open = this.#visit(child, open)));
    return open;
  }

  #visit(node: TS.Node | undefined, open: Open): Open {
    const kinds = this.#kinds;
    if (!node || (node.kind >= kinds.FirstTypeNode && node.kind <= kinds.LastTypeNode)) return open;
    switch (node.kind) {
      case kinds.Identifier: {
        const { name } = node.parent as TS.NamedDeclaration;
        const isValue =
          name === node
            ? node.parent.kind === kinds.ShorthandPropertyAssignment
            : isVariableName(node as TS.Identifier);
        return isValue ? this.#own(node, open) : open;
      }
      case kinds.ConditionalExpression: {
        const { condition, whenTrue, whenFalse } = node as TS.ConditionalExpression;
        open = this.#visit(condition, open);
        return [...new Set([...this.#visit(whenTrue, open), ...this.#visit(whenFalse, open)])];
      }
      case kinds.BinaryExpression:
        return this.#operation(node as TS.BinaryExpression, open);
      case kinds.CallExpression:
      case kinds.NewExpression:
      case kinds.TaggedTemplateExpression:
      case kinds.AwaitExpression:
      case kinds.YieldExpression:
        return this.#own(node, this.#children(node, open), true);
      case kinds.PropertyAccessExpression:
      case kinds.ElementAccessExpression:
        return this.#own(node, this.#children(node, open), calleesAt(this.model, node).length > 0);
      case kinds.PrefixUnaryExpression:
      case kinds.PostfixUnaryExpression:
      case kinds.DeleteExpression:
        return this.#own(node, this.#children(node, open));
      case kinds.ClassDeclaration:
      case kinds.ClassExpression:
        return open;
    }
    if (node.kind >= kinds.FirstStatement && node.kind <= kinds.LastStatement) {
      return this.#statement(node as TS.Statement, [this.#add(node, open)]);
    }
    if (node.kind <= kinds.LastToken || isFunctionNode(node)) return open;
    return this.#children(node, node.kind === kinds.Block ? [this.#add(node, open)] : open);
  }

  #operation(node: TS.BinaryExpression, open: Open): Open {
    const operator = ts.tokenToString(node.operatorToken.kind)!;
    if (/^(?:\?\?|\|\||&&)=?$/.test(operator)) {
      open = this.#visit(node.left, open);
      return [...new Set([...open, ...this.#own(node, this.#visit(node.right, open))])];
    }
    if (operator !== '=') return this.#own(node, this.#children(node, open));
    // What is only assigned to is not read.
    const target = unwrap(node.left);
    const owner = isAccess(target) && !ts.isIdentifier(target.expression) ? target.expression : undefined;
    const key = ts.isElementAccessExpression(target) ? target.argumentExpression : undefined;
    return this.#own(node, this.#visit(node.right, this.#visit(key, this.#visit(owner, open))));
  }

  #own(node: TS.Node, open: Open, isStep = false): Open {
    const state = stateOf(this.model);
    const [reads, writes] = [state.readAt(node), state.writtenAt(node)];
    return isStep || reads.length + writes.length > 0 ? [this.#add(node, open, reads, writes)] : open;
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
    return ts.isReturnStatement(node) || ts.isThrowStatement(node) ? [] : open;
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
    const head: Step = { node, graph: this, reads: [], writes: [], next: [], previous: [], isLoopHead: true };
    link(start, head);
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

function link(open: Open, step: Step): void {
  for (const before of new Set(open)) {
    before.next.push(step);
    step.previous.push(before);
  }
}

const graphsIn = perObject((model: Model) => perObject((fn: TS.Node) => new Graph(model, fn)));

export const graphOf = (model: Model, fn: TS.Node): Graph => graphsIn(model)(fn);

/** The step of a call or a statement. One in a class field or a parameter's default has none. */
export function stepAt(model: Model, node: TS.Node): Step | undefined {
  return graphOf(model, ts.findAncestor(node.parent, isFunctionNode) ?? node.getSourceFile()).at(node);
}
