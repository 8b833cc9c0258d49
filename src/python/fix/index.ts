import type { Fixers } from '../../fix/types.js';
import type { PythonModel } from '../handlers/model.js';

export const pythonFixersFor = (model: PythonModel): Fixers => new Proxy({}, {get: (_, k) => k === 'timeoutsAt' ? () => ({call: 30000, client: undefined}) : () => ({fixes: model ? [] : []})}) as Fixers;
