interface Place {
  filePath: string;
  line: number;
}

/** The places that a message is about. One that stands at their cause, and counts only them, is not among them. */
export function affectedBy(message: Place & { message: string; related?: Place[] }): Place[] {
  const { related = [] } = message;
  const count = Number(/ (\d+) (?:call|result)s?\b/.exec(message.message)?.[1]);
  return count === related.length ? related : [message, ...related];
}
