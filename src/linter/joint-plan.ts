// The fixes of a problem that stands for several.
import type { SourceFile } from '../analysis/types.js';
import type { Fix, FixPlan, FixScope } from '../fix/types.js';
import { append } from '../util/memo.js';
import { Batch } from './batch.js';
import type { Parts } from './problem.js';
import { sentence } from './text.js';

/** As many of these fixes as go together. They are equally safe, and have one title. */
function merged(fixes: readonly [Fix, ...Fix[]], source: SourceFile): Fix[] {
  const batch = new Batch(() => source);
  const made = fixes.filter(({ edits }) => batch.add(edits) === 'added');
  if (made.length <= 1) return made;
  const caveats = [...new Set(made.flatMap(({ caveat }) => caveat ?? []))];
  return [
    {
      ...fixes[0],
      edits: [...batch.editsOf(source.fileName)],
      ...(caveats.length > 1 && { caveat: caveats.map(sentence).join(' ') }),
      ...(made.some(({ retypes }) => retypes) && { retypes: true }),
    },
  ];
}

/** ESLint takes one fix a report, so like fixes within its file become one. The command fixes each part by itself. */
export const jointPlan =
  (parts: Parts, source: SourceFile) =>
  (scope: FixScope): FixPlan => {
    const plans = parts.flatMap((part) => part.plan(scope) ?? []);
    const fixes = plans.flatMap((plan) => ('fixes' in plan ? plan.fixes : []));
    if (fixes.length === 0) return plans[0] ?? { fixes };
    if (scope !== 'file') return { fixes };

    const alike = new Map<string, [Fix, ...Fix[]]>();
    for (const fix of fixes) {
      if (fix.edits.every((edit) => edit.file === source.fileName)) append(alike, `${fix.safety} ${fix.title}`, fix);
    }
    return { fixes: [...alike.values()].flatMap((group) => merged(group, source)) };
  };
