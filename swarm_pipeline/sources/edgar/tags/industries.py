"""The lines that only banks, insurers and property trusts have."""

BANKS_INSURERS_AND_TRUSTS = {
    "noninterest_expense": ("NoninterestExpense",),
    "credit_losses": (
        "InterestIncomeExpenseNet -InterestIncomeExpenseAfterProvisionForLoanLoss",
        "ProvisionForLoanLeaseAndOtherLosses",
        "ProvisionForLoanAndLeaseLosses",
        "FinancingReceivableExcludingAccruedInterestCreditLossExpenseReversal",
        "ProvisionForLoanLossesExpensed",
    ),
    "loans": (
        "FinancingReceivableExcludingAccruedInterestAfterAllowanceForCreditLoss",
        "LoansAndLeasesReceivableNetReportedAmount",
        "FinancingReceivableExcludingAccruedInterestBeforeAllowanceForCreditLoss",
        "LoansAndLeasesReceivableNetOfDeferredIncome",
        "NotesReceivableNet",
        "NotesReceivableGross",
        "LoansAndAdvancesToCustomers",
    ),
    "deposits": (
        "Deposits",
        "InterestBearingDepositLiabilities NoninterestBearingDepositLiabilities?",
        "DepositsFromCustomers",
    ),
    "premiums": ("PremiumsEarnedNet", "PremiumsEarnedNetPropertyAndCasualty"),
    "claims": (
        "PolicyholderBenefitsAndClaimsIncurredNet",
        "IncurredClaimsPropertyCasualtyAndLiability",
        "LiabilityForUnpaidClaimsAndClaimsAdjustmentExpenseIncurredClaims1",
    ),
    "underwriting_costs": (
        "claims DeferredPolicyAcquisitionCostAmortizationExpense OtherUnderwritingExpense",
        "BenefitsLossesAndExpenses -interest?",
        "total_costs -interest?",
    ),
    "claim_reserves": ("LiabilityForClaimsAndClaimsAdjustmentExpense",),
    "life_reserves": ("LiabilityForFuturePolicyBenefits? PolicyholderFunds? PolicyholderContractDeposits?",),
    "real_estate": (
        "RealEstateInvestmentPropertyNet",
        "RealEstateInvestmentPropertyAtCost -RealEstateInvestmentPropertyAccumulatedDepreciation",
        "RealEstateGrossAtCarryingValue -RealEstateAccumulatedDepreciation",
    ),
    "property_gains": (
        "GainsLossesOnSalesOfInvestmentRealEstate",
        "GainLossOnSaleOfProperties",
        "GainLossOnSaleOfPropertiesNetOfApplicableIncomeTaxes",
        "GainLossOnDispositionOfRealEstateDiscontinuedOperations",
        "GainLossOnSaleOfPropertyPlantEquipment",
        "GainLossOnDispositionOfAssets1",
        "GainLossOnDispositionOfAssets",
    ),
    "property_write_downs": ("ImpairmentOfRealEstate", "AssetImpairmentCharges"),
    "property_sold": (
        "ProceedsFromSaleOfRealEstateHeldforinvestment",
        "ProceedsFromSaleOfRealEstate",
        "ProceedsFromRealEstateAndRealEstateJointVentures",
    ),
}
