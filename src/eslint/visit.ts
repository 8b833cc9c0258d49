import type { RuleContext } from '@typescript-eslint/utils/ts-eslint';
import type { Rule, RuleOptions } from '../../rules/rule.js';
import { mayServeMcp } from '../handlers/sources.js';
import { Analysis } from '../linter/analysis.js';
import { reportFixesFor, type FixOptions, type ReportFixes } from '../linter/fixes.js';
import { invalidSettings, unanalysedCode, type RuleInfo } from '../linter/levels.js';
import type { Problem } from '../linter/problem.js';
import { reportsIn } from '../linter/reports.js';
import { causeOf, internalError, sentence } from '../linter/text.js';
import type { Notice } from '../project/facts.js';
import type { Project } from '../project/types.js';
import { SettingsError, type Snapshot } from '../project/workspace.js';
import { compileFailures } from './compiling.js';
import { configGapsIn, gapsIn } from './gaps.js';
import { parser } from './parser.js';
import { fileOf, snapshotWith, type LintedText } from './projects.js';

/** Something to say that is no finding, and the rule that should say it. */
export interface RuleNotice {
  rule: string;
  position: number;
  cause: string;
}

interface Outcome {
  fixes: ReadonlyMap<Problem, ReportFixes>;
  notices: RuleNotice[];
}

const isOn = ({ name }: RuleInfo, { settings }: Project): boolean => settings.rules[name] !== 'off';

function noticesOn(file: string, project: Project, notices: readonly Notice[]): RuleNotice[] {
  const gaps = isOn(unanalysedCode, project) ? gapsIn(file, project, notices) : [];
  return gaps.map(({ position, message }) => ({ rule: unanalysedCode.name, position, cause: sentence(message) }));
}

/**
 * One lint of one file, shared by the rules that are on for it. ESLint creates all the rules before it runs any, so
 * that the first to run can do the work of all, and weigh their fixes against each other.
 */
export class Visit {
  static #latest: { sourceCode: object; visit: Visit } | undefined;

  static join(
    context: RuleContext<string, readonly unknown[]>,
    name: string,
    rule: Rule | undefined,
    options: RuleOptions,
  ): Visit {
    const { sourceCode, cwd, filename, physicalFilename } = context;
    const latest = Visit.#latest;
    // oxlint gives every file the same `sourceCode` object.
    const isOpen = latest?.sourceCode === sourceCode && !latest.visit.#outcome && !latest.visit.#names.has(name);
    const visit = isOpen
      ? latest.visit
      : new Visit(
          { cwd, filename, physicalFilename, text: sourceCode.text },
          context.languageOptions?.parser?.meta?.name === parser.meta.name ? 'ours' : 'other',
        );
    Visit.#latest = { sourceCode, visit };
    visit.#names.add(name);
    if (rule) visit.#checks.set(rule, options.strict);
    return visit;
  }

  readonly #names = new Set<string>();
  /** The rules that are on, and whether each is strict. */
  readonly #checks = new Map<Rule, boolean>();
  #outcome: Outcome | undefined;

  private constructor(
    private readonly linted: LintedText,
    /** Ours passes any text, so the code may be broken. */
    private readonly parsedBy: 'ours' | 'other',
  ) {}

  problemsOf(name: string): [Problem, ReportFixes][] {
    return [...this.#run().fixes].filter(([{ rule }]) => rule.name === name);
  }

  /** Where nothing was checked and the rule that would say so is off, the first rule says it: silence means clean. */
  noticesOf(name: string): RuleNotice[] {
    const [first] = this.#names;
    const reporterOf = ({ rule }: RuleNotice): string | undefined =>
      this.#names.has(rule) || rule === unanalysedCode.name ? rule : first;
    return this.#run().notices.filter((notice) => reporterOf(notice) === name);
  }

  #run(): Outcome {
    try {
      this.#outcome ??= this.#analyse();
    } catch (error) {
      // Thrown on, it would end the run of all the project's other rules too.
      const cause = error instanceof SettingsError ? causeOf(error) : internalError(error);
      const notice = { rule: invalidSettings.name, position: 0, cause: `No MCP rule ran. ${cause}` };
      this.#outcome = { fixes: new Map(), notices: [notice] };
    }
    return this.#outcome;
  }

  #analyse(): Outcome {
    const nothing = { fixes: new Map(), notices: [] };
    const file = fileOf(this.linted);
    if (file === undefined) return nothing;
    const project = snapshotWith(file, this.linted);
    if (project.kindOf(file) !== 'source') return nothing;

    // Half-typed code has no findings, and the model from before it can be revised once the code parses.
    if (this.parsedBy === 'ours' && project.mentions(mayServeMcp) && !project.source(file))
      return { ...nothing, notices: noticesOn(file, project, project.notices()) };
    return this.#check(file, project);
  }

  #check(file: string, project: Snapshot): Outcome {
    const analysis = Analysis.of(project);
    const byRule = [...this.#checks].flatMap(([rule, strict]) =>
      isOn(rule, project) ? [analysis.problems(rule, { strict })] : [],
    );
    const problems = reportsIn(file, byRule, project.files);
    const options: FixOptions = {
      isUtf8: project.read(file)?.utf8 !== false,
      unsafeFixes: project.settings.unsafeFixes,
      compileFailures: (fixes) => compileFailures(project, fixes),
    };
    const crashes = [...analysis.crashes].filter(([rule]) => this.#checks.has(rule));
    return {
      fixes: problems.length > 0 ? reportFixesFor(problems, options) : new Map(),
      notices: [
        ...noticesOn(file, project, [...analysis.notices, ...configGapsIn(file, analysis)]),
        ...crashes.map(([{ name }, error]) => ({
          rule: name,
          position: 0,
          cause: `This rule did not run. ${internalError(error)}`,
        })),
      ],
    };
  }
}
