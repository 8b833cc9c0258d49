import { perObject } from '../../util/memo.js';

/** Remembers a function's answer for each subject, for as long as its owner lives: a model, a project or a tree. */
export function perPair<Owner extends object, Subject, Answer>(
  compute: (owner: Owner, subject: Subject) => Answer,
): (owner: Owner, subject: Subject) => Answer {
  const answersOf = perObject<Owner, Map<Subject, Answer>>(() => new Map());
  return (owner, subject) => {
    const answers = answersOf(owner);
    let answer = answers.get(subject);
    if (answer === undefined && !answers.has(subject)) answers.set(subject, (answer = compute(owner, subject)));
    return answer as Answer;
  };
}
