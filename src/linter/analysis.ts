import { readsPython, type Rule, type RuleOptions } from '../../rules/rule.js';
import type { Model } from '../analysis/model.js';
import type { SourceFile } from '../analysis/types.js';
import { fixersFor } from '../fix/index.js';
import type { Program } from '../fix/types.js';
import { buildModel, type JsModel } from '../handlers/model.js';
import { mayServeMcp } from '../handlers/sources.js';
import { areUnrelated } from '../handlers/unrelated.js';
import type { Notice } from '../project/facts.js';
import { isPython } from '../project/paths.js';
import { checkRuleNames, type Snapshot } from '../project/workspace.js';
import { allRules } from './levels.js';
import { problemOf, type Problem } from './problem.js';

/** What the rules find in one snapshot of a project. The model is built once, and each rule runs once. */
export class Analysis {
  static readonly #bySnapshot = new WeakMap<Snapshot, Analysis>();

  /** Throws a `SettingsError` if the settings name a rule that does not exist. */
  static of(project: Snapshot, python?: () => Program): Analysis {
    let analysis = Analysis.#bySnapshot.get(project);
    if (!analysis) Analysis.#bySnapshot.set(project, (analysis = Analysis.#build(project, python)));
    return analysis;
  }

  /** The same, or one with no model where no server can lead to the files that were named. */
  static ofFiles(project: Snapshot, files: readonly string[], python?: () => Program): Analysis {
    if (
      !areUnrelated(
        project,
        files.filter((file) => !isPython(file)),
      )
    )
      return Analysis.of(project, python);
    Analysis.#checkSettings(project);
    return new Analysis(project, undefined, python?.(), python ? undefined : 'unrelated');
  }

  /** For paths that hold no JavaScript. */
  static ofPython(project: Snapshot, python: () => Program): Analysis {
    Analysis.#checkSettings(project);
    return new Analysis(project, undefined, python());
  }

  static #checkSettings(project: Snapshot): void {
    checkRuleNames(
      project,
      allRules.map(({ name }) => name),
    );
  }

  static #build(project: Snapshot, python?: () => Program): Analysis {
    Analysis.#checkSettings(project);
    return new Analysis(project, project.mentions(mayServeMcp) ? buildModel(project) : undefined, python?.());
  }

  /** What each rule that crashed threw. The other rules' findings still stand. */
  readonly crashes = new Map<Rule, unknown>();
  readonly #problems = new Map<string, Map<string, Problem[]>>();

  private constructor(
    readonly project: Snapshot,
    /** Undefined where no file mentions MCP, and then no code is parsed. */
    readonly model: JsModel | undefined,
    readonly python: Program | undefined,
    /** Why a project that may have a server has no model. */
    readonly skipped?: 'unrelated',
  ) {}

  get notices(): readonly Notice[] {
    return [
      ...(this.model?.notices ?? (this.skipped ? this.project.notices() : [])),
      ...(this.python?.model.notices ?? []),
    ];
  }

  /** One for each language in which the project may have a server. */
  get models(): Model[] {
    return [this.model, this.python?.model].filter((model) => model !== undefined);
  }

  /** The files that are reported on. */
  get files(): readonly string[] {
    return this.python ? [...this.project.files, ...this.python.files] : this.project.files;
  }

  source(file: string): SourceFile | undefined {
    return isPython(file) ? this.python?.source(file) : this.project.source(file);
  }

  /** A rule's problems by file, each list in source order. */
  problems(rule: Rule, { strict }: RuleOptions): ReadonlyMap<string, readonly Problem[]> {
    const options = { strict: strict && rule.hasStrictOption === true };
    const key = `${rule.name} ${options.strict}`;
    let byFile = this.#problems.get(key);
    if (byFile) return byFile;

    byFile = new Map();
    // An import may lead into a file that is ignored: its code is followed, but not reported.
    const reported = new Set(this.files);
    for (const problem of this.#check(rule, options).sort((a, b) => a.start - b.start)) {
      if (!reported.has(problem.file)) continue;
      if (!byFile.has(problem.file)) byFile.set(problem.file, []);
      byFile.get(problem.file)?.push(problem);
    }
    this.#problems.set(key, byFile);
    return byFile;
  }

  #check(rule: Rule, options: RuleOptions): Problem[] {
    const { model, python } = this;
    try {
      const findings = model ? rule.check({ ...options, model, fixers: fixersFor(model) }) : [];
      const others =
        python && readsPython(rule) ? rule.check({ ...options, model: python.model, fixers: python.fixers }) : [];
      return [...findings, ...others].map((finding) => problemOf(rule, finding));
    } catch (error) {
      this.crashes.set(rule, error);
      return [];
    }
  }
}
