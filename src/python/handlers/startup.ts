// Runs the code that sets a server up: its modules, their main blocks, and the functions that only a launcher would call.

import { unionOf, UNKNOWN } from '../../analysis/domain/values.js';
import { Scope } from '../../analysis/state/scope.js';
import type { Place, Summary } from '../../analysis/types.js';
import { SERVER } from '../../catalog/heuristics.js';
import { FRAMEWORK_IMPORT } from '../../catalog/python/frameworks.js';
import { pathBelow } from '../../project/paths.js';
import { append } from '../../util/memo.js';
import { instanceOf } from '../interpreter/annotations.js';
import { classesIn } from '../interpreter/lineage.js';
import { moduleAt } from '../interpreter/modules.js';
import { readName } from '../interpreter/variables.js';
import { given, type LoadedModule, type Machine } from '../machine.js';
import type { PythonProject } from '../project.js';
import { bindingsOf, outlineOf } from '../syntax/names.js';
import { functionAround, is, isMainGuard, type Definition, type Module } from '../syntax/nodes.js';
import { makesServer, registers, startsServer } from './signs.js';

/** The files that import a framework, and those that lead to one of them. */
function serverFilesOf(project: PythonProject): string[] {
  const named = project.settings.handlers.flatMap(({ file }) => file ?? []);
  const importsFramework = (file: string): boolean =>
    project
      .importsOf(file)
      .some((name) => FRAMEWORK_IMPORT.test(name) && project.resolve(name.split('.')[0]!, file) === undefined);
  const found = new Set(
    project.files.filter((file) => named.includes(file) || (/mcp/.test(project.text(file)) && importsFramework(file))),
  );
  if (found.size === 0) return [];
  const importers = new Map<string, string[]>();
  for (const file of project.files)
    for (const name of project.importsOf(file)) append(importers, project.resolve(name, file) ?? '', file);
  for (const file of found) importers.get(file)?.forEach((importer) => found.add(importer));
  return [...found].filter((file) => !SERVER.aside.test(`/${pathBelow(project.root, file)}`) || importsFramework(file));
}

export class Startup {
  /** The summaries of the code that nothing in the project runs. */
  readonly discovered: Summary[] = [];
  readonly #modules: LoadedModule[] = [];

  constructor(private readonly machine: Machine) {}

  run(): this {
    const { machine } = this;
    const { project } = machine;
    const files = serverFilesOf(project);
    for (const file of files) {
      const tree = project.source(file);
      if (tree)
        machine.atStartup(() =>
          machine.attempt(machine.outerFrame(tree), 'This module', tree, () => moduleAt(machine, file, tree)),
        );
    }
    this.#modules.push(...files.flatMap((file) => machine.memory.modules.get(file) ?? []));
    for (const module of this.#modules) this.#runMainBlocks(module);
    const commands = files
      .flatMap((file) => project.packageOf(file).commands)
      .map((command) => command.split(/[:.]/).at(-1));
    this.#discover((fn) => fn.name === 'main' || commands.includes(fn.name));
    // A function that nothing mentions is dead code, unless it is all there is.
    const isMentioned = ({ name }: Definition): boolean =>
      project.files.reduce((count, file) => count + project.text(file).split(name).length - 1, 0) > 1;
    const isUsed = (fn: Definition): boolean => fn.decorator_list.length > 0 || isMentioned(fn);
    const { memory } = machine;
    this.#discover((fn) => registers(machine, fn) && isUsed(fn));
    // One of a program's commands starts the server, and the others have nothing to do with it.
    this.#discover((fn) => startsServer(machine, fn) === 'surely' && isUsed(fn));
    const isServed = (): boolean => memory.events.some((it) => it.kind === 'library' && it.api.servesStdio);
    this.#discover((fn) => startsServer(machine, fn) === 'maybe' && isUsed(fn) && !isServed());
    if (memory.registered.length === 0) this.#discover((fn) => registers(machine, fn) || makesServer(fn));
    return this;
  }

  #within({ summary, scope }: LoadedModule, node: Place, work: () => void): void {
    const { machine } = this;
    const frame = machine.outerFrame(summary.node, new Scope(scope));
    machine.atStartup(() => machine.attempt(frame, 'This start-up code', node, work));
    this.discovered.push(frame.summary);
  }

  #runMainBlocks(module: LoadedModule): void {
    for (const block of (module.summary.node as Module).body.filter(isMainGuard)) {
      this.#within(module, block, () => {
        // What the block assigns is the module's, as a server that is made there is.
        for (const name of bindingsOf(block).own.keys())
          module.scope.variables.get(name)!.mutable = module.scope.variables.get(name)!.value.length > 0;
        this.machine.execute(block.body);
      });
    }
  }

  #discover(wants: (fn: Definition) => boolean): void {
    const { machine } = this;
    for (const module of this.#modules) {
      for (const fn of outlineOf(module.summary.node as Module).definitions) {
        const owner = is(fn.parent, 'ClassDef') ? fn.parent : undefined;
        const isTaken = (): boolean =>
          machine.memory.entered.has(fn) ||
          machine.memory.registered.some(({ callee }) => callee.some((it) => it.kind === 'function' && it.node === fn));
        if (functionAround(fn) || !wants(fn) || isTaken()) continue;
        this.#within(module, fn, () => {
          const named = readName(machine, (owner ?? fn).name, fn);
          const self = owner ? unionOf(classesIn(named), (cls) => instanceOf(machine, cls, fn)) : undefined;
          if (!isTaken())
            machine.call(
              self ? machine.attribute(self, fn.name, fn) : named,
              { ...given(), open: UNKNOWN },
              { node: fn, via: 'outside' },
            );
        });
      }
    }
  }
}
