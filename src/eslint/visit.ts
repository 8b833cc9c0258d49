import type { Rule as ESLintRule } from 'eslint';
import type { Rule } from '../../rules/rule.js';
import { mayServeMcp } from '../handlers/model.js';
import type { Notice } from '../project/types.js';
import { SettingsError } from '../project/workspace.js';
import { Analysis } from './analysis.js';
import { gapsIn } from './gaps.js';
import { invalidSettings, unanalysedCode } from './levels.js';
import { offersFor, type Offer } from './offers.js';
import type { Problem } from './problem.js';
import { fileOf, snapshotWith, type LintedText } from './projects.js';
import { causeOf, internalError, sentence } from './text.js';

/** Something to say that is no finding, and the rule that should say it. */
export interface Remark {
  rule: string;
  position: number;
  cause: string;
}

interface Outcome {
  offers: ReadonlyMap<Problem, Offer>;
  remarks: Remark[];
}

/**
 * One lint of one file, shared by the rules that are on for it. ESLint creates all the rules before it runs any, so
 * that the first to run can do the work of all, and weigh their fixes against each other.
 */
export class Visit {
  static #latest: { sourceCode: object; visit: Visit } | undefined;

  static join(context: ESLintRule.RuleContext, name: string, rule?: Rule): Visit {
    const { sourceCode, cwd, filename, physicalFilename } = context;
    const latest = Visit.#latest;
    // oxlint gives every file the same `sourceCode` object.
    const isOpen = latest?.sourceCode === sourceCode && !latest.visit.#outcome && !latest.visit.#names.has(name);
    const visit = isOpen ? latest.visit : new Visit({ cwd, filename, physicalFilename, text: sourceCode.text });
    Visit.#latest = { sourceCode, visit };
    visit.#names.add(name);
    if (rule) visit.#checks.set(rule, (context.options[0] as { strict?: boolean } | undefined)?.strict === true);
    return visit;
  }

  readonly #names = new Set<string>();
  /** The rules that are on, and whether each is strict. */
  readonly #checks = new Map<Rule, boolean>();
  #outcome: Outcome | undefined;

  private constructor(private readonly linted: LintedText) {}

  problemsOf(name: string): [Problem, Offer][] {
    return [...this.#run().offers].filter(([{ rule }]) => rule.name === name);
  }

  /** Where nothing was checked and the rule that would say so is off, the first rule says it: silence means clean. */
  remarksOf(name: string): Remark[] {
    const [first] = this.#names;
    const speakerOf = ({ rule }: Remark): string | undefined =>
      this.#names.has(rule) || rule === unanalysedCode.name ? rule : first;
    return this.#run().remarks.filter((remark) => speakerOf(remark) === name);
  }

  #run(): Outcome {
    try {
      this.#outcome ??= this.#analyse();
    } catch (error) {
      // Thrown on, it would end the run of all the project's other rules too.
      const cause = error instanceof SettingsError ? causeOf(error) : internalError(error);
      const remark = { rule: invalidSettings.name, position: 0, cause: `No MCP rule ran. ${cause}` };
      this.#outcome = { offers: new Map(), remarks: [remark] };
    }
    return this.#outcome;
  }

  #analyse(): Outcome {
    const nothing = { offers: new Map(), remarks: [] };
    const file = fileOf(this.linted);
    if (file === undefined) return nothing;
    const project = snapshotWith(file, this.linted);
    if (project.kindOf(file) !== 'source') return nothing;

    const isOn = (name: string): boolean => project.settings.rules[name] !== 'off';
    const remarksOn = (notices: readonly Notice[]): Remark[] =>
      (isOn(unanalysedCode.name) ? gapsIn(file, project, notices) : []).map(({ position, message }) => ({
        rule: unanalysedCode.name,
        position,
        cause: sentence(message),
      }));
    // Half-typed code has no findings, and the model from before it can be revised once the code parses.
    if (project.mentions(mayServeMcp) && !project.source(file))
      return { ...nothing, remarks: remarksOn(project.notices()) };
    const analysis = Analysis.of(project);
    const problems = [...this.#checks].flatMap(([rule, strict]) =>
      isOn(rule.name) ? (analysis.problems(rule, strict).get(file) ?? []) : [],
    );
    const crashes = [...analysis.crashes].filter(([rule]) => this.#checks.has(rule));
    return {
      offers: offersFor(problems, project.read(file)?.utf8 !== false),
      remarks: [
        ...remarksOn(analysis.notices),
        ...crashes.map(([{ name }, error]) => ({
          rule: name,
          position: 0,
          cause: `This rule did not run. ${internalError(error)}`,
        })),
      ],
    };
  }
}
