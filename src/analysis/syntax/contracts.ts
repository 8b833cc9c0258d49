export interface ContractSyntax {}
