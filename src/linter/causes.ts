// One cause, one finding. Comments, the baseline and fixes work on each place; a report joins those that are left.
import type { Cause } from '../../rules/rule.js';
import { describeReach } from '../analysis/describe.js';
import { jointReach } from '../analysis/reach.js';
import type { Place } from '../analysis/types.js';
import { append, memo } from '../util/memo.js';
import { hasLineDirective, verdictsOn, type Suppression } from './directives.js';
import { jointPlan } from './joint-plan.js';
import { problemOf, type Parts, type Problem } from './problem.js';

/** The one problem, at `node`, that stands for several. */
function joined(cause: Cause, node: Place, parts: Parts): Problem {
  const [{ rule, finding }] = parts;
  const reach = finding.reach && jointReach([finding.reach, ...parts.flatMap((part) => part.finding.reach ?? [])]);
  const data = {
    ...cause.data,
    places: `${parts.length} ${cause.noun}${parts.length === 1 ? '' : 's'}`,
    reach: reach ? describeReach(reach) : '',
  };
  const fix = parts.some((part) => part.finding.fix) ? jointPlan(parts, node.getSourceFile()) : undefined;
  return { ...problemOf(rule, { ...finding, node, messageId: cause.messageId, data, reach, fix }), parts };
}

const byPlace = (a: Problem, b: Problem): number => (a.file === b.file ? a.start - b.start : a.file < b.file ? -1 : 1);

function byCause(problems: Iterable<Problem>): Map<Cause, Parts> {
  const groups = new Map<Cause, [Problem, ...Problem[]]>();
  for (const problem of problems) if (problem.finding.cause) append(groups, problem.finding.cause, problem);
  for (const parts of groups.values()) parts.sort(byPlace);
  return groups;
}

/** A comment accepts the whole cause; or it may be reported at its own place; or only at one that it affects. */
type Standing = Suppression | 'reportable' | 'displaced';

/** The causes that the problems of one project share. */
export class Causes {
  readonly #parts: ReadonlyMap<Cause, Parts>;
  readonly #wholes = new Map<Cause, Problem | undefined>();
  readonly #standings = new Map<Cause, Standing>();

  /** `files` are those that the project reports on. */
  constructor(
    problems: Iterable<Problem>,
    private readonly files: readonly string[],
  ) {
    this.#parts = byCause(problems);
  }

  /** Each cause that lies in a file, as a problem, so that a comment there has something to disable. */
  lyingIn(file: string): Problem[] {
    return [...this.#parts.keys()]
      .filter(({ node }) => node?.getSourceFile().fileName === file)
      .flatMap((cause) => this.#wholeOf(cause) ?? []);
  }

  /** All the problems of a cause, by place. */
  partsOf(cause: Cause): readonly Problem[] {
    return this.#parts.get(cause) ?? [];
  }

  /** The comment at a problem's cause that accepts it. */
  suppressionOf({ finding: { cause } }: Problem): Suppression | undefined {
    const standing = cause && this.#standingOf(cause);
    return typeof standing === 'object' ? standing : undefined;
  }

  /** The file of a problem's cause, where it may be reported there. */
  fileOf({ finding: { cause } }: Problem): string | undefined {
    return cause && this.#standingOf(cause) === 'reportable' ? this.#wholeOf(cause)?.file : undefined;
  }

  /** One problem for each cause among these: at the cause if `covers` has its file, and else at its first place. */
  join(open: readonly Problem[], covers: (file: string) => boolean = () => true): Problem[] {
    const shared = [...byCause(open)].map(([cause, parts]) => {
      const { node } = cause;
      if (node && covers(node.getSourceFile().fileName) && this.#standingOf(cause) === 'reportable')
        return joined(cause, node, parts);
      return parts.length === 1 ? parts[0] : joined(cause, parts[0].finding.node, parts);
    });
    return [...open.filter(({ finding }) => !finding.cause), ...shared];
  }

  #wholeOf(cause: Cause): Problem | undefined {
    return memo(this.#wholes, cause, () => {
      const [{ node }, parts] = [cause, this.#parts.get(cause)];
      return node && parts && this.files.includes(node.getSourceFile().fileName)
        ? joined(cause, node, parts)
        : undefined;
    });
  }

  #standingOf(cause: Cause): Standing {
    return memo(this.#standings, cause, (): Standing => {
      const whole = this.#wholeOf(cause);
      if (!whole) return 'displaced';
      const near = this.partsOf(cause).filter(({ file }) => file === whole.file);
      const verdicts = verdictsOn(whole.source, [whole, ...near]);
      const verdict = verdicts.get(whole);
      if (verdict === undefined) return 'reportable';
      // A block that disables places in this file says nothing of those in others.
      const isForOthers = near.some((part) => verdicts.has(part)) && !hasLineDirective(whole);
      return verdict === 'off' || isForOthers ? 'displaced' : verdict;
    });
  }
}
