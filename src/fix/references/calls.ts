// Every call of a function, found by its references. The model's calls prove nothing, since it may miss some.
import { REPORT_TIMEOUTS } from '../../catalog/libraries/deadline-support.js';
import type { JsModel } from '../../handlers/model.js';
import type { Project } from '../../project/types.js';
import { ts, type TS } from '../../project/typescript.js';
import { enclosingFunction, literalName } from '../../syntax/nodes.js';
import { nodeOf } from '../../syntax/places.js';
import { memo, perObject } from '../../util/memo.js';
import { spellingOf } from '../../util/words.js';
import { jsonIn } from '../kit/json.js';
import { walkMatches } from '../kit/names.js';
import { perPair } from '../kit/per-pair.js';
import { fileIn, placeIn } from '../kit/place.js';
import { attempt, Blocked } from '../kit/plan.js';
import { isAccess, memberName, Mentions, outermost } from './mentions.js';
import { dependentsOf } from './modules.js';
import { processFilesOf } from './processes.js';

type Fn = TS.FunctionLikeDeclaration;

const LOAD = /\b(?:import|require)\s*\(\s*[^\s'")]|\b(?:import|require)\s*\([^)]*\+/;

/** A place that loads a module by a computed name, and so may reach any export. */
const computedLoadIn = perObject((project: Project): TS.Node | undefined => {
  const loads: TS.Node[] = [];
  for (const source of project.filesMatching(LOAD).flatMap((file) => project.source(file) ?? [])) {
    walkMatches(source, /\b(?:import|require)\b/g, (node) => {
      const isLoad = ts.isCallExpression(node) && /^(?:import|require)$/.test(node.expression.getText());
      if (isLoad && !node.arguments.some(ts.isStringLiteralLike)) loads.push(node);
    });
  }
  return loads[0];
});

/** The places in each file that read a member of some name. Undefined for a file that may, and does not parse. */
const accessesIn = perPair(({ project }: JsModel, name: string) => {
  const byFile = new Map<string, TS.Node[] | undefined>();
  return (file: string): TS.Node[] | undefined =>
    memo(byFile, file, () => {
      if (!project.text(file)?.includes(name)) return [];
      const [source, uses] = [project.source(file), new Array<TS.Node>()];
      if (!source) return undefined;
      walkMatches(source, name.startsWith('#') ? /#/g : spellingOf(name), (node) => {
        const read = ts.isBindingElement(node) ? literalName(node.propertyName ?? node.name) : undefined;
        if ((isAccess(node) ? memberName(node) : read) === name) uses.push(node);
      });
      return uses;
    });
});

/** Follows a function as a value, and gives up with `Blocked` where it goes out of sight. */
class Search {
  readonly #seen = new Set<TS.Node>();

  constructor(private readonly model: JsModel) {}

  callsOf(fn: Fn): TS.CallExpression[] {
    const name = fn.name && ts.isIdentifier(fn.name) ? fn.name : undefined;
    const calls = ts.isMethodDeclaration(fn)
      ? this.#ofMember(fn, fn)
      : [...(name ? this.#ofVariable(name, fn) : []), ...(name && !ts.isExpression(fn) ? [] : this.#ofValue(fn, fn))];
    const other = this.model.callsTo(fn).find(({ via, node }) => via !== 'handler' && !calls.some((it) => it === node));
    if (other) throw new Blocked(`a function above it is called indirectly at ${this.#place(nodeOf(other))}`);
    return calls;
  }

  #place(node: TS.Node): string {
    return placeIn(this.model.project, node);
  }

  #checkLoads(): void {
    const load = computedLoadIn(this.model.project);
    if (load) throw new Blocked(`the computed import at ${this.#place(load)} may reach a function above it`);
  }

  #ofVariable(name: TS.Identifier, fn: Fn): TS.CallExpression[] {
    const { nodes, isPublic, isExported, looseNames } = new Mentions(this.model.project).addVariable(name);
    if (isPublic || looseNames.size > 0) {
      throw new Blocked(`unseen code may call \`${name.text}\`, which is exported at ${this.#place(name)}`);
    }
    if (isExported) this.#checkLoads();
    return [...nodes].flatMap((mention) => this.#ofValue(mention, fn));
  }

  /** Any access by the member's name counts, unless the model saw it call something else. */
  #ofMember(member: TS.NamedDeclaration, fn: Fn): TS.CallExpression[] {
    const { project } = this.model;
    const name = member.name && ts.isComputedPropertyName(member.name) ? undefined : literalName(member.name);
    if (ts.isObjectLiteralExpression(member.parent) && this.#isRegistered(member.parent)) return [];
    const isPublic = (file: string): boolean => {
      const { folder, entries, commands } = project.packageOf(file);
      return entries.includes(file) && !commands.includes(file) && !jsonIn(project, folder, 'package.json')?.private;
    };
    const isPrivate = ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private || name?.startsWith('#');
    const dependents = [...dependentsOf(project, member.getSourceFile().fileName)];
    if (name === undefined || (!isPrivate && dependents.some(isPublic))) {
      throw new Blocked(`unseen code may call the method at ${this.#place(member)}`);
    }
    if (!isPrivate) this.#checkLoads();
    const uses: TS.Node[] = [];
    const home = member.getSourceFile();
    for (const file of isPrivate ? [home.fileName] : new Set([...processFilesOf(this.model, home), ...dependents])) {
      const accesses = accessesIn(this.model, name)(file);
      if (!accesses) throw new Blocked(`${fileIn(project, file)} may call it, and cannot be analysed`);
      uses.push(...accesses);
    }
    const callsOther = (use: TS.Node): boolean => {
      const { parent } = outermost(use);
      const events = ts.isCallExpression(parent) && parent.expression === use ? this.model.eventsAt(parent) : [];
      return (
        events.length > 0 && events.every((it) => (it.kind === 'call' ? it.callee.node !== fn : it.kind === 'library'))
      );
    };
    return uses.filter((use) => !callsOther(use)).flatMap((use) => this.#ofValue(use, fn));
  }

  #isRegistered(value: TS.Node): boolean {
    return this.model.eventsAt(outermost(value).parent).some((it) => it.kind === 'library' && it.api.registers);
  }

  #ofValue(expression: TS.Node, fn: Fn): TS.CallExpression[] {
    const value = outermost(expression);
    const { parent } = value;
    if (ts.isCallExpression(parent) && parent.expression === value) return [parent];
    if (this.#seen.has(value) || ts.isTypeQueryNode(parent) || this.#isRegistered(value)) return [];
    this.#seen.add(value);
    if (ts.isVariableDeclaration(parent) && ts.isIdentifier(parent.name)) return this.#ofVariable(parent.name, fn);
    if (ts.isPropertyAssignment(parent) || ts.isPropertyDeclaration(parent)) return this.#ofMember(parent, fn);
    const maker = ts.isReturnStatement(parent) || ts.isArrowFunction(parent) ? enclosingFunction(value) : undefined;
    if (maker) return this.callsOf(maker).flatMap((call) => this.#ofValue(call, fn));

    const events = ts.isCallExpression(parent) ? this.model.eventsAt(parent) : [];
    if (events.some((it) => it.kind === 'library' && it.callee.path === REPORT_TIMEOUTS))
      return this.#ofValue(parent, fn);
    const list: readonly TS.Node[] = ts.isCallExpression(parent) ? parent.arguments : [];
    const parameters = events.map((it) => {
      const isPlain = it.kind === 'call' && it.via === 'direct' && !list.some(ts.isSpreadElement);
      const parameter = isPlain ? (it.callee.node as Partial<Fn>).parameters?.[list.indexOf(value)] : undefined;
      return parameter && !parameter.dotDotDotToken && ts.isIdentifier(parameter.name) ? parameter.name : undefined;
    });
    if (parameters.length === 0 || !parameters.every((it) => it !== undefined)) {
      throw new Blocked(`a function above it is handed on at ${this.#place(value)}, and may be called from anywhere`);
    }
    return [...new Set(parameters)].flatMap((parameter) => this.#ofVariable(parameter, fn));
  }
}

/** The calls of a function, apart from a framework's. Its `reason` says why there may be others. */
export const callsOf = perPair((model: JsModel, fn: Fn) => attempt(() => new Search(model).callsOf(fn)));
