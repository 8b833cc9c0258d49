import { CALLED_IMPLICITLY } from '../../catalog/names.js';
import { describePlace } from '../../handlers/describe.js';
import type { Model } from '../../handlers/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { declarationOf } from '../../syntax/declarations.js';
import { isFunctionNode, isOperation, literalName, unwrap } from '../../syntax/nodes.js';
import { walk } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { attempt, Blocked } from '../kit/plan.js';
import { isTyped } from '../kit/style.js';
import { checkGeneric, checkKeyedTypes, followBorrowed, takesTypeOfValue, typesNaming } from './borrowed-types.js';
import { hasRun, isTestFile, judgeCallback, type Fn } from './callbacks.js';
import { checkerFor, declarationsOf, typeInTable } from './checker.js';
import { isOnlyTested, isPassedOn, isRegistered, takerOf } from './consumers.js';
import { bareUsesOf } from './globals.js';
import { functionIn, kinOf } from './members.js';
import { exportAt, isAccess, memberName, Mentions, outermost, rootOf } from './mentions.js';
import { dependentsOf, exportedName, sourceOf } from './modules.js';
import { checkOutsiders } from './outsiders.js';
import { admitsPromise, overloadsOf } from './signatures.js';
import { IN_ORDER } from './support.js';
import { checkDescriptor, checkStandIn, checkTrap } from './traps.js';

/** Everything that must follow when one function turns async. Throws `Blocked` where something cannot. */
export class Uses {
  readonly calls = new Set<TS.CallExpression>();
  /** The calls of array methods that are given it. */
  readonly visits = new Set<TS.CallExpression>();
  readonly relatives = new Set<Fn>();
  /** The types that describe it. `true` where they must go on fitting synchronous functions too. */
  readonly signatures = new Map<TS.SignatureDeclaration, boolean>();
  /** Each `ReturnType<typeof it>`. */
  readonly returnTypes = new Set<TS.Node>();
  readonly files = new Set<string>();
  caveat: string | undefined;
  readonly #seen = new Set<TS.Node>();
  /** The names under which it is a member, and whose every use has been found. */
  readonly #names = new Set<string>();
  /** Where it goes into a table, a list or a result, from which only the model can follow it. */
  readonly #escapes: TS.Node[] = [];
  /** The types and variables that may take their type from it. */
  readonly #borrowers = new Set<TS.Node>();

  constructor(
    private readonly model: Model,
    private readonly fn: Fn,
  ) {
    checkTrap(model, fn);
    const exported = ts.isFunctionDeclaration(fn) ? exportedName(fn) : exportAt(fn);
    if (ts.isMethodDeclaration(fn) && exported === undefined) this.#member(literalName(fn.name), fn);
    else if (fn.name && ts.isIdentifier(fn.name) && !ts.isMethodDeclaration(fn)) this.#variable(fn.name);
    if (exported !== undefined) this.#mentions(new Mentions(model.project).addExport(fn.getSourceFile(), exported));
    else if (ts.isExpression(fn)) this.#value(fn);
    for (const overload of overloadsOf(fn)) this.signatures.set(overload, false);
    if (exported !== undefined) this.#addTypesNaming(fn, exported);
    this.#followBorrowers();
    checkStandIn(model, fn, this.#names);
    this.#addSeenCalls();
    if (exported === 'default' && this.#seen.size <= 1 && model.callsTo(fn).length === 0) {
      throw new Blocked(`a host may call the default export at ${describePlace(fn)}`);
    }
  }

  #addTypesNaming(declaration: TS.Node, name: string | undefined): void {
    if (name === undefined) return;
    checkKeyedTypes(this.model.project, declaration, name);
    for (const type of typesNaming(this.model.project, declaration, name))
      if (!this.returnTypes.has(type.parent)) this.#borrowers.add(type);
  }

  #followBorrowers(): void {
    for (const signature of this.signatures.keys())
      this.#addTypesNaming(signature, literalName(signature.name ?? (signature.parent as TS.NamedDeclaration).name));
    const signatures = new Map<TS.Node, boolean>([[this.fn, false], ...this.signatures]);
    for (const relative of this.relatives) signatures.set(relative, false);
    const { returnTypes, calls } = followBorrowed(this.model.project, [...this.#borrowers], signatures);
    for (const type of returnTypes) this.returnTypes.add(type);
    for (const call of calls) this.calls.add(call);
    for (const node of [...returnTypes, ...calls]) this.files.add(node.getSourceFile().fileName);
  }

  #addSeenCalls(): void {
    let isFollowed = false;
    for (const { node, via } of this.model.callsTo(this.fn)) {
      if (via === 'outside') {
        if ([...this.calls].some((call) => !isTestFile(call.getSourceFile().fileName))) continue;
        throw new Blocked(`code outside the project calls the function at ${describePlace(this.fn)}`);
      }
      if (via === 'handler' || via === 'continuation') isFollowed = true;
      else if (ts.isNewExpression(node) && via === 'inline') this.#callback(node);
      else if (!ts.isCallExpression(node))
        throw new Blocked(`called where it cannot be awaited at ${describePlace(node)}`);
      else if (!this.calls.has(node) && !this.#seen.has(node)) {
        isFollowed = true;
        this.files.add(node.getSourceFile().fileName);
        if (via === 'direct') this.calls.add(node);
        else this.#callback(node);
      }
    }
    for (const escape of this.#escapes) {
      if (!isFollowed || !hasRun(this.model, escape)) throw new Blocked(`used as a value at ${describePlace(escape)}`);
      this.#checkHolder(escape);
    }
  }

  /** The model has seen every call out of a table only if it has seen all the code that uses the table. */
  #checkHolder(node: TS.Node): void {
    const user = ts.findAncestor(
      node.parent,
      (it) => ts.isVariableDeclaration(it) || ts.isStatement(it) || isFunctionNode(it),
    )!;
    const target = ts.isExpressionStatement(user) ? unwrap(user.expression) : undefined;
    const root = target && rootOf(ts.isBinaryExpression(target) ? target.left : target);
    const holder = root && ts.isIdentifier(root) ? declarationOf(root) : user;
    if (!holder || !ts.isVariableDeclaration(holder) || !ts.isIdentifier(holder.name)) return;
    const { nodes, isPublic } = new Mentions(this.model.project).addVariable(holder.name);
    if (isPublic) throw new Blocked(`the package exports \`${holder.name.text}\`, which holds it`);
    const unseen = [...nodes].find((it) => !ts.isPartOfTypeNode(it.parent) && !hasRun(this.model, it));
    if (unseen)
      this.caveat ??= `code at ${describePlace(unseen)} may call it through \`${holder.name.text}\` without waiting`;
  }

  #variable(name: TS.Identifier): void {
    if (this.#seen.has(name)) return;
    this.#seen.add(name);
    this.#mentions(new Mentions(this.model.project).addVariable(name));
  }

  #mentions({ nodes, isPublic, looseNames }: Mentions): void {
    if (isPublic) throw new Blocked(`the package exports the function at ${describePlace(this.fn)}`);
    for (const node of nodes) this.#value(node);
    for (const name of looseNames) this.#member(name, this.fn);
  }

  #member(name: string | undefined, member: TS.Node): void {
    if (name === undefined) return void this.#escapes.push(member);
    this.#names.add(name);
    if (CALLED_IMPLICITLY.test(name)) throw new Blocked(`\`${name}\` at ${describePlace(member)} is called implicitly`);
    checkDescriptor(member);
    if (ts.isObjectLiteralExpression(member.parent) && !ts.isCallOrNewExpression(takerOf(member.parent))) {
      this.#checkHolder(member);
    }
    if (ts.isMethodDeclaration(member)) this.#widen(typeInTable(this.model.project, member, name));
    const kin = kinOf(this.model, name, member, this.fn);
    if (kin.doubtful)
      this.caveat ??= `the call at ${describePlace(kin.doubtful)} may be of \`${name}\` too, and does not wait`;
    const bare = bareUsesOf(this.model.project, name);
    checkOutsiders(this.model, member, this.fn, kin.reads.length + bare.length > 0);
    for (const use of bare) this.#value(use);
    this.#addTypesNaming(member, name);
    for (const relative of kin.relatives) {
      const fn = functionIn(relative);
      if (fn?.body) this.relatives.add(fn);
      else if (ts.isObjectLiteralExpression(relative.parent))
        throw new Blocked(`a synchronous function at ${describePlace(relative)} must have the same type`);
      else this.#describe(relative, false);
    }
    for (const signature of kin.signatures) this.#describe(signature, kin.hasNamesakes);
    for (const read of kin.reads) {
      if (isAccess(read)) this.#value(read);
      else if (ts.isIdentifier(read.name)) this.#variable(read.name);
    }
  }

  #describe(declaration: TS.NamedDeclaration, isShared: boolean): void {
    this.files.add(declaration.getSourceFile().fileName);
    if (ts.isFunctionLike(declaration)) return void this.signatures.set(declaration, isShared);
    const { type } = declaration as TS.PropertySignature;
    if (type && ts.isFunctionTypeNode(type)) this.signatures.set(type, isShared);
    else if (type) this.#widen(checkerFor(this.model.project, [type]).getTypeFromTypeNode(type));
  }

  /** Lets the type that is expected of an expression give a promise. */
  #fit(value: TS.Node): void {
    if (!isTyped(value)) return;
    this.#widen(checkerFor(this.model.project, [value]).getContextualType(value as TS.Expression));
  }

  #widen(type: TS.Type | undefined): void {
    const { project } = this.model;
    for (const { declaration } of type?.getNonNullableType().getCallSignatures() ?? []) {
      if (!declaration || ts.isJSDocSignature(declaration) || this.signatures.has(declaration)) continue;
      const file = declaration.getSourceFile().fileName;
      if (isFunctionNode(declaration) || admitsPromise(declaration) || !project.files.includes(file)) continue;
      this.signatures.set(declaration, true);
      this.files.add(file);
      const alias = ts.isCallSignatureDeclaration(declaration) || ts.isTypeAliasDeclaration(declaration.parent);
      if (alias) this.#addCallsThrough(declaration, (declaration.parent as TS.NamedDeclaration).name?.getText() ?? '');
    }
  }

  /** A named type serves other functions too, whose calls then have a promise's type. */
  #addCallsThrough(signature: TS.SignatureDeclaration, name: string): void {
    const { project } = this.model;
    const sources = [...dependentsOf(project, signature.getSourceFile().fileName)]
      .filter((file) => project.text(file)?.includes(name))
      .map((file) => sourceOf(project, file));
    const checker = checkerFor(project, sources);
    const isThrough = (call: TS.CallExpression): boolean =>
      !declarationsOf(checker, call.expression).some(isFunctionNode) &&
      checker.getResolvedSignature(call)?.declaration === signature;
    for (const source of sources) walk(source, (it) => ts.isCallExpression(it) && isThrough(it) && this.calls.add(it));
  }

  /** Follows an expression whose value is the function. */
  #value(node: TS.Node): void {
    const value = outermost(node);
    if (this.#seen.has(value)) return;
    this.#seen.add(value);
    this.files.add(value.getSourceFile().fileName);
    const user = value.parent;
    if (ts.isTypeQueryNode(user)) {
      const outer = user.parent;
      if (ts.isTypeReferenceNode(outer) && outer.typeName.getText() === 'ReturnType') this.returnTypes.add(outer);
      else this.#borrowers.add(user);
    } else if (ts.isCallExpression(user) && user.expression === value) this.calls.add(user);
    else if (ts.isCallOrNewExpression(user) && user.expression !== value) this.#argument(user, value, node);
    else if (isAccess(user)) {
      const call = outermost(user).parent;
      const name = ts.isCallExpression(call) ? memberName(user) : undefined;
      if (name === 'bind') this.#value(call);
      else if (name === 'call' || name === 'apply') this.calls.add(call as TS.CallExpression);
    } else if (ts.isNewExpression(user) || ts.isTaggedTemplateExpression(user) || ts.isDecorator(user)) {
      throw new Blocked(`called where it cannot be awaited at ${describePlace(user)}`);
    } else if (isPassedOn(value)) this.#value(user);
    else if (!isOnlyTested(value)) this.#store(value, node);
  }

  #store(value: TS.Node, inner: TS.Node): void {
    const user = value.parent;
    const isPlain = ts.isVariableDeclaration(user) && !user.type && value === inner;
    if (!isPlain && !isRegistered(this.model, value, this.fn)) this.#fit(inner);
    if (isTyped(value) && takesTypeOfValue(user)) this.#borrowers.add(value);
    const exported = exportAt(value);
    const target = isOperation(user, ts.SyntaxKind.EqualsToken) ? unwrap(user.left) : undefined;
    const variable = target && ts.isIdentifier(target) ? declarationOf(target) : user;
    if (exported !== undefined) {
      this.#mentions(new Mentions(this.model.project).addExport(value.getSourceFile(), exported));
    } else if (variable && (ts.isVariableDeclaration(variable) || ts.isParameter(variable))) {
      if (ts.isIdentifier(variable.name)) this.#variable(variable.name);
    } else if (ts.isBindingElement(user) && ts.isIdentifier(user.name)) this.#variable(user.name);
    else if (isRegistered(this.model, value, this.fn)) return;
    else if (ts.isObjectLiteralElement(user) || ts.isPropertyDeclaration(user))
      this.#member(literalName(user.name), user);
    else if (target && isAccess(target)) this.#member(memberName(target), user);
    else this.#escapes.push(value);
  }

  #argument(call: TS.CallExpression | TS.NewExpression, value: TS.Node, inner: TS.Node): void {
    if (isRegistered(this.model, value, this.fn)) return;
    const callees = this.model
      .eventsAt(call)
      .flatMap((it) => (it.kind === 'call' && it.via === 'direct' ? it.callee.node : []));
    const callee = unwrap(call.expression);
    const local = ts.isIdentifier(callee) ? declarationOf(callee) : undefined;
    const takers = new Set(callees.length > 0 ? callees : [(local && functionIn(local)) ?? []].flat());
    const isStored = isAccess(callee) && /^(?:set|add|push|unshift)$/.test(memberName(callee) ?? '');
    if (takers.size === 0 && !isStored) return this.#callback(call);
    this.#fit(inner);
    if (takers.size === 0) this.#escapes.push(value);
    for (const taker of takers) {
      const parameters = isFunctionNode(taker) ? taker.parameters.filter((it) => it.name.getText() !== 'this') : [];
      const parameter = parameters[call.arguments!.indexOf(value as TS.Expression)];
      const isPlain = parameter && !parameter.dotDotDotToken && !ts.isParameterPropertyDeclaration(parameter, taker);
      if (parameter) checkGeneric(parameter);
      if (isPlain && ts.isIdentifier(parameter.name)) this.#variable(parameter.name);
      else this.#escapes.push(value);
    }
  }

  #callback(call: TS.CallExpression | TS.NewExpression): void {
    this.#seen.add(call);
    const callee = unwrap(call.expression);
    const isVisit =
      ts.isCallExpression(call) && ts.isPropertyAccessExpression(callee) && IN_ORDER.has(callee.name.text);
    if (isVisit && this.model.eventsAt(call).every((event) => event.kind !== 'call' || event.via === 'inline')) {
      this.visits.add(call);
    } else {
      const caveat = judgeCallback(this.model, call, this.fn);
      this.caveat ??= caveat;
    }
  }
}

const known = perPair((model: Model, fn: Fn) => attempt(() => new Uses(model, fn)));

export function usesOf(model: Model, fn: Fn): Uses {
  const uses = known(model, fn);
  if (uses instanceof Blocked) throw uses;
  return uses;
}
