import type { JsModel } from '../../handlers/model.js';
import type { ContractFixers } from './types.js';

export const contractFixersFor = (_model: JsModel): ContractFixers => ({});
