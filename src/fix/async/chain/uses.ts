import { CALLED_IMPLICITLY } from '../../../catalog/heuristics.js';
import type { JsModel } from '../../../handlers/model.js';
import { calleeText } from '../../../javascript/language/names.js';
import { ts, type TS } from '../../../project/typescript.js';
import { declarationOf } from '../../../syntax/declarations.js';
import { isFunctionNode, isOperation, literalName, unwrap } from '../../../syntax/nodes.js';
import { asNode, nodeOf } from '../../../syntax/places.js';
import { jsonIn } from '../../kit/json.js';
import { walk } from '../../kit/names.js';
import { perPair } from '../../kit/per-pair.js';
import { placeIn } from '../../kit/place.js';
import { attempt, Blocked, valueOrThrow } from '../../kit/plan.js';
import { isTyped } from '../../kit/style.js';
import { exportAt, isAccess, memberName, Mentions, outermost, rootOf } from '../../references/mentions.js';
import { dependentsOf, exportedName, isTestFile, sourceOf } from '../../references/modules.js';
import { hasRun, judgeCallback, type Fn } from './callbacks.js';
import { checkerFor, declarationsOf, typeInTable } from './checker.js';
import { isOnlyTested, isPassedOn, isRegistered, takerOf } from './consumers.js';
import { functionIn, relatedMembersOf } from './members.js';
import { libraryCallGiven } from './owners.js';
import { admitsPromise, overloadsOf } from './signatures.js';
import { mockAt, settingsOf, spiesOn, throwAssertionOn, type ThrowAssertion } from './tests.js';
import { IN_ORDER } from './visit-helpers.js';

/** Everything that must follow when one function turns async. */
export class Uses {
  readonly calls = new Set<TS.CallExpression>();
  /** The calls of array methods that are given it. */
  readonly visits = new Set<TS.CallExpression>();
  readonly relatives = new Set<Fn>();
  /** The types that describe it. `true` where they must go on fitting synchronous functions too. */
  readonly signatures = new Map<TS.SignatureDeclaration, boolean>();
  /** Each `ReturnType<typeof it>`. */
  readonly returnTypes = new Set<TS.Node>();
  /** Its test doubles, and the calls that tell a mock of it what to give. */
  readonly doubles = new Set<Fn | TS.CallExpression>();
  /** The assertions that are given it by name. */
  readonly assertions = new Map<TS.Node, ThrowAssertion>();
  /** The places in tests that cannot follow. They do not stop the fix. */
  readonly unfixableInTests = new Set<TS.Node>();
  readonly files = new Set<string>();
  caveat: string | undefined;
  readonly #seen = new Set<TS.Node>();
  /** Where it goes into a table, a list or a result, from which only the model can follow it. */
  readonly #escapes: TS.Node[] = [];

  private constructor(
    private readonly model: JsModel,
    private readonly fn: Fn,
  ) {}

  /** Throws `Blocked` where a use cannot follow. */
  static find(model: JsModel, fn: Fn): Uses {
    const uses = new Uses(model, fn);
    uses.#collect();
    return uses;
  }

  #collect(): void {
    const { model, fn } = this;
    const exported = ts.isFunctionDeclaration(fn) ? exportedName(fn) : exportAt(fn);
    if (ts.isMethodDeclaration(fn) && exported === undefined) this.#member(literalName(fn.name), fn);
    else if (fn.name && ts.isIdentifier(fn.name) && !ts.isMethodDeclaration(fn)) this.#variable(fn.name);
    if (exported !== undefined) this.#mentions(new Mentions(model.project).addExport(fn.getSourceFile(), exported));
    else if (ts.isExpression(fn)) this.#value(fn);
    for (const overload of overloadsOf(fn)) this.signatures.set(overload, false);
    this.#addSeenCalls();
    if (exported === 'default' && this.#seen.size <= 1 && model.callsTo(fn).length === 0) {
      throw new Blocked(`a host may call the default export at ${this.#place(fn)}`);
    }
  }

  #place(node: TS.Node): string {
    return placeIn(this.model.project, node);
  }

  #isInTest(node: TS.Node): boolean {
    return isTestFile(this.model.project, node.getSourceFile().fileName);
  }

  #addSeenCalls(): void {
    let isFollowed = false;
    for (const event of this.model.callsTo(this.fn)) {
      const [node, { via }] = [nodeOf(event), event];
      if (via === 'outside') {
        if ([...this.calls].some((call) => !this.#isInTest(call))) continue;
        throw new Blocked(`code outside the project calls the function at ${this.#place(this.fn)}`);
      }
      if (via === 'handler' || via === 'continuation') isFollowed = true;
      else if (ts.isNewExpression(node) && via === 'inline') this.#callback(node);
      else if (!ts.isCallExpression(node))
        throw new Blocked(`called where it cannot be awaited at ${this.#place(node)}`);
      else if (!this.calls.has(node) && !this.#seen.has(node)) {
        isFollowed = true;
        this.files.add(node.getSourceFile().fileName);
        if (via === 'direct') this.calls.add(node);
        else this.#callback(node);
      }
    }
    for (const escape of this.#escapes) {
      if (this.#isInTest(escape)) this.unfixableInTests.add(escape);
      else if (isFollowed && hasRun(this.model, escape)) this.#checkHolder(escape);
      else throw new Blocked(`used as a value at ${this.#place(escape)}`);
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
    if (isPublic) this.#export(`\`${holder.name.text}\`, which holds it`);
    const unseen = [...nodes].find((it) => !ts.isPartOfTypeNode(it.parent) && !hasRun(this.model, it));
    if (unseen)
      this.caveat ??= `code at ${this.#place(unseen)} may call it through \`${holder.name.text}\` without waiting`;
  }

  /** A library's exports are its contract. A package that is run as a command may change those that it also has. */
  #export(what: string): void {
    const { project } = this.model;
    const { bin } = jsonIn(project, project.packageOf(this.fn.getSourceFile().fileName).folder, 'package.json') ?? {};
    if (bin === undefined) throw new Blocked(`the package exports ${what}`);
    this.caveat = `the package exports ${what}, and code that imports it must now await it`;
  }

  #variable(name: TS.Identifier): void {
    if (this.#seen.has(name)) return;
    this.#seen.add(name);
    this.#mentions(new Mentions(this.model.project).addVariable(name));
  }

  #mentions({ nodes, isPublic, looseNames }: Mentions): void {
    if (isPublic) this.#export(`the function at ${this.#place(this.fn)}`);
    for (const node of nodes) this.#value(node);
    for (const name of looseNames) this.#member(name, this.fn);
  }

  #member(name: string | undefined, member: TS.Node): void {
    if (name === undefined) return void this.#escapes.push(member);
    if (CALLED_IMPLICITLY.test(name)) throw new Blocked(`\`${name}\` at ${this.#place(member)} is called implicitly`);
    if (ts.isObjectLiteralExpression(member.parent) && !ts.isCallOrNewExpression(takerOf(member.parent))) {
      this.#checkHolder(member);
    }
    if (ts.isMethodDeclaration(member)) this.#widen(typeInTable(this.model.project, member, name));
    const related = relatedMembersOf(this.model, name, member, this.fn);
    if (related.reads.length === 0) this.#checkOwner(name, member);
    if (related.doubtful)
      this.caveat ??= `the call at ${this.#place(related.doubtful)} may be of \`${name}\` too, and does not wait`;
    for (const replacement of related.replacements) this.doubles.add(replacement);
    for (const spy of spiesOn(this.model.project, member, name)) this.#mock(spy);
    for (const relative of related.relatives) {
      const fn = functionIn(relative);
      if (fn?.body) this.relatives.add(fn);
      else if (ts.isObjectLiteralExpression(relative.parent))
        throw new Blocked(`a synchronous function at ${this.#place(relative)} must have the same type`);
      else this.#describe(relative, { isShared: false });
    }
    for (const signature of related.signatures) this.#describe(signature, { isShared: related.hasNamesakes });
    for (const read of related.reads) {
      if (isAccess(read)) this.#value(read);
      else if (ts.isIdentifier(read.name)) this.#variable(read.name);
    }
  }

  /** A member that the project never reads is there for whoever is given its object. */
  #checkOwner(name: string, member: TS.Node): void {
    const isSeen = functionIn(member) === this.fn && this.model.callsTo(this.fn).length > 0;
    const taker = isSeen ? undefined : libraryCallGiven(this.model, member);
    if (taker)
      throw new Blocked(`\`${calleeText(taker)}\` at ${this.#place(taker)} may call \`${name}\` without waiting`);
  }

  #describe(declaration: TS.NamedDeclaration, { isShared }: { isShared: boolean }): void {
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
    if (!this.#isInTest(value)) return this.#follow(value, node);
    const mock = mockAt(value);
    const assertion = throwAssertionOn(value);
    if (mock) this.#mock(mock);
    else if (assertion) this.assertions.set(value, assertion);
    else if (!attempt(() => this.#follow(value, node)).ok) this.unfixableInTests.add(value);
  }

  #mock(mock: TS.Node): void {
    this.files.add(mock.getSourceFile().fileName);
    for (const setting of settingsOf(mock)) this.doubles.add(setting);
  }

  #follow(value: TS.Node, node: TS.Node): void {
    const user = value.parent;
    if (ts.isTypeQueryNode(user)) {
      const outer = user.parent;
      if (ts.isTypeReferenceNode(outer) && outer.typeName.getText() === 'ReturnType') this.returnTypes.add(outer);
    } else if (ts.isCallExpression(user) && user.expression === value) this.calls.add(user);
    else if (ts.isCallOrNewExpression(user) && user.expression !== value) this.#argument(user, value, node);
    else if (isAccess(user)) {
      const call = outermost(user).parent;
      const name = ts.isCallExpression(call) ? memberName(user) : undefined;
      if (name === 'bind') this.#value(call);
      else if (name === 'call' || name === 'apply') this.calls.add(call as TS.CallExpression);
    } else if (ts.isNewExpression(user) || ts.isTaggedTemplateExpression(user) || ts.isDecorator(user)) {
      throw new Blocked(`called where it cannot be awaited at ${this.#place(user)}`);
    } else if (isPassedOn(value)) this.#value(user);
    else if (!isOnlyTested(value)) this.#store(value, node);
  }

  #store(value: TS.Node, inner: TS.Node): void {
    const user = value.parent;
    const isPlain = ts.isVariableDeclaration(user) && !user.type && value === inner;
    if (!isPlain && !isRegistered(this.model, value, this.fn)) this.#fit(inner);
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
    for (const taker of [...takers].map(asNode)) {
      const parameters = isFunctionNode(taker) ? taker.parameters.filter((it) => it.name.getText() !== 'this') : [];
      const parameter = parameters[call.arguments!.indexOf(value as TS.Expression)];
      const isPlain = parameter && !parameter.dotDotDotToken && !ts.isParameterPropertyDeclaration(parameter, taker);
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

const known = perPair((model: JsModel, fn: Fn) => attempt(() => Uses.find(model, fn)));

export function usesOf(model: JsModel, fn: Fn): Uses {
  return valueOrThrow(known(model, fn));
}
