import type { JsModel } from '../../handlers/model.js';
import { fixUncancelledCall, fixUncancelledPoll } from './cancellation.js';
import { fixPastedValues } from './parameters.js';
import { fixOpenPattern } from './pattern.js';
import type { InputFixers } from './types.js';

export const inputFixersFor = (model: JsModel): InputFixers => ({
  bindParameters: (giver, sink, scope) => fixPastedValues(model, giver, sink, scope),
  escapePattern: (calls, scope) => fixOpenPattern(model, calls, scope),
  passSignal: (calls, scope) => fixUncancelledCall(model, calls, scope),
  checkSignal: (loops, scope) => fixUncancelledPoll(model, loops, scope),
});
