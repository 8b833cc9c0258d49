import type { JsModel } from '../handlers/model.js';
import { asNode } from '../syntax/places.js';
import { spellOption } from '../util/options.js';
import { fixBlockingCall } from './async/plan.js';
import { fixFanOut, fixSerialLoop } from './concurrency.js';
import { contractFixersFor } from './contracts/index.js';
import { fixShell } from './exec-file.js';
import { fixTraversal } from './guards/path.js';
import { fixOpenHost } from './guards/url.js';
import { inputFixersFor } from './inputs/index.js';
import { fixBusyLoop, fixSleep } from './loops/fix.js';
import { servingFixersFor } from './serving/index.js';
import { fixResultSize } from './size/fix.js';
import { fixStdout } from './stderr.js';
import { fixTimeout, timeoutsAt } from './timeout/fix.js';
import type { Fixers } from './types.js';

/** The fixes for JavaScript and TypeScript. */
export const fixersFor = (model: JsModel): Fixers => ({
  awaitCall: (call, scope) => fixBlockingCall(model, asNode(call), scope),
  awaitSleep: (call, scope) => fixSleep(model, asNode(call), scope),
  freeEventLoop: (loop, scope) => fixBusyLoop(model, asNode(loop), scope),
  addDeadline: (call, scope, coverage) => fixTimeout(model, asNode(call), scope, coverage),
  timeoutsAt: (call, coverage) => timeoutsAt(model, asNode(call), coverage),
  spellTimeout: (option, ms) => spellOption(option, String(ms)),
  guardHost: (calls, scope) => fixOpenHost(model, calls, scope),
  guardPath: (calls, scope) => fixTraversal(model, calls, scope),
  avoidShell: (call, scope) => fixShell(model, call, scope),
  cutResult: (payload, senders, scope, maxBytes) => fixResultSize(model, asNode(payload), senders, scope, maxBytes),
  limitFanOut: (fanOut, scope) => fixFanOut(model, fanOut, scope),
  dispatchConcurrently: (wait, scope) => fixSerialLoop(model, asNode(wait), scope),
  writeToStderr: (call, readers, scope) => fixStdout(model, call, readers, scope),
  ...servingFixersFor(model),
  ...contractFixersFor(model),
  ...inputFixersFor(model),
});
