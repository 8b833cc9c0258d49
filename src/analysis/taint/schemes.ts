// An address whose scheme is neither of the web's names no host for a request, so a guard may let it by.

import type { Taint, Value } from '../types.js';
import { both, guarded, Sanitizer, type Guards } from './sanitizers.js';
import { hasTag, taintsIn } from './taints.js';

const WEB_SCHEMES = ['http', 'https'];

const refusal = ({ subject }: Taint, scheme: string): string => `${subject} is not ${scheme}`;

/** Adds to a test of a scheme for these texts what its failure shows, together with the tests before it. */
export function withOtherScheme(test: Value, tested: Value, texts: readonly string[], before: Guards): Value {
  const schemes = taintsIn(tested).filter((data) => hasTag(data, 'scheme'));
  if (schemes.length === 0) return test;
  const refused = WEB_SCHEMES.filter((scheme) => texts.includes(`${scheme}:`));
  const shown = schemes.flatMap((data) =>
    WEB_SCHEMES.every((scheme) => refused.includes(scheme) || before.subjects.has(refusal(data, scheme)))
      ? [data.subject]
      : refused.map((scheme) => refusal(data, scheme)),
  );
  return test.map((atom) =>
    atom.kind === 'guard' ? { ...atom, whenFalse: both(atom.whenFalse, guarded(shown, Sanitizer.host)) } : atom,
  );
}
