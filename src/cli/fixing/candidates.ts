// Which fixes a pass may try.
import { rules } from '../../../rules/index.js';
import type { Place } from '../../analysis/types.js';
import type { Edit, Fix } from '../../fix/types.js';
import type { Problem } from '../../linter/problem.js';
import { memo, perObject } from '../../util/memo.js';
import { fileOf } from '../paths.js';

/** One fix, with every finding that brings it. */
export interface Candidate {
  fix: Fix;
  problems: [Problem, ...Problem[]];
}

/** These rules fix a call before the others do: the form that a call takes next depends on its options. */
const FIRST = ['require-timeout'];

const rankOf = ({ problems }: Candidate): number => {
  const order = [...FIRST, ...rules.map(({ name }) => name)];
  return Math.min(...problems.map(({ rule }) => order.indexOf(rule.name)));
};

const textOf = perObject((edits: readonly Edit[]) =>
  JSON.stringify(edits.map((it) => [it.file, it.start, it.end, it.text])),
);

/** Findings whose fixes make the same edits share one candidate. */
export function candidatesOf(fixes: ReadonlyMap<Problem, Fix>): Candidate[] {
  const candidates = new Map<string, Candidate>();
  for (const [problem, fix] of fixes) {
    const candidate = memo(candidates, textOf(fix.edits), (): Candidate => ({ fix, problems: [problem] }));
    if (candidate.problems[0] !== problem) candidate.problems.push(problem);
  }
  return [...candidates.values()];
}

/** Where fixes of several rules change one node, only the first rule's. The others are planned again on its result. */
export function firstAtEachNode(candidates: readonly Candidate[]): Candidate[] {
  const placeOf = (node: Place): string => `${fileOf(node)} ${node.getStart()}`;
  const ranked = candidates.map((candidate) => ({
    candidate,
    rank: rankOf(candidate),
    places: [...candidate.problems.map(({ finding }) => finding.node), ...(candidate.fix.covers ?? [])].map(placeOf),
  }));
  const lowest = new Map<string, number>();
  for (const { rank, places } of ranked) {
    for (const place of places) lowest.set(place, Math.min(rank, lowest.get(place) ?? rank));
  }
  return ranked.filter(({ rank, places }) => places.every((it) => lowest.get(it) === rank)).map((it) => it.candidate);
}
