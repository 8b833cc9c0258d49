import type { JsModel } from '../../handlers/model.js';
import { fixLingering } from './lingering.js';
import type { ServingFixers } from './types.js';

export const servingFixersFor = (model: JsModel): ServingFixers => ({
  endWithStdin: (calls, server, scope) => fixLingering(model, calls, server, scope),
});
