export interface ContractFixers {}
