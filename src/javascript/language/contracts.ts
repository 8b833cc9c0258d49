import type { ContractSyntax } from '../../analysis/syntax/contracts.js';

export const contracts: ContractSyntax = {};
