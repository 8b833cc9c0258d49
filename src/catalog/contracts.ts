export interface ContractFacts {}
