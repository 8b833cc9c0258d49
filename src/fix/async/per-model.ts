import { perObject } from '../../flow/syntax.js';
import type { Model } from '../../handlers/types.js';

/** Remembers a function's answer for each subject, for as long as the model lives. */
export function perModel<Subject, Answer>(
  compute: (model: Model, subject: Subject) => Answer,
): (model: Model, subject: Subject) => Answer {
  const answersIn = perObject<Model, Map<Subject, Answer>>(() => new Map());
  return (model, subject) => {
    const answers = answersIn(model);
    let answer = answers.get(subject);
    if (answer === undefined && !answers.has(subject)) answers.set(subject, (answer = compute(model, subject)));
    return answer as Answer;
  };
}
