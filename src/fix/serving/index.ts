import type { JsModel } from '../../handlers/model.js';
import type { ServingFixers } from './types.js';

export const servingFixersFor = (_model: JsModel): ServingFixers => ({});
