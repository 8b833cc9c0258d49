import type { FixPlan, SharedFixers } from '../../fix/types.js';
import type { PythonModel } from '../handlers/model.js';
import { fixBlocking } from './offload.js';
import { fixResultSize } from './size.js';
import { fixStdout } from './stderr.js';
import { fixTimeout, timeoutAt } from './timeout.js';
import { fixOpenHost } from './url.js';

/** For a fault whose remedy is its author's to choose. The message says what that is. */
const advise = (): FixPlan => ({ fixes: [] });

export const pythonFixersFor = (model: PythonModel): SharedFixers => ({
  awaitCall: (call) => fixBlocking(model, call),
  awaitSleep: (call) => fixBlocking(model, call),
  addDeadline: (call) => fixTimeout(model, call),
  timeoutsAt: (call) => ({ call: timeoutAt(model, call), client: undefined }),
  spellTimeout: (option, ms) => `${option}=${ms / 1000}`,
  guardHost: ([call]) => fixOpenHost(model, call),
  cutResult: (payload, senders, _, maxBytes) => fixResultSize(payload, senders, maxBytes),
  writeToStderr: (call, readers) => fixStdout(model, call, readers),
  freeEventLoop: advise,
  guardPath: advise,
  avoidShell: advise,
  limitFanOut: advise,
  bindParameters: advise,
});
