import type { JsModel } from '../../handlers/model.js';
import type { InputFixers } from './types.js';

export const inputFixersFor = (_model: JsModel): InputFixers => ({});
