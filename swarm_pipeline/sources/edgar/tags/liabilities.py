"""The balance sheet's debt, and what else is owed."""

_MATURING = "LongTermDebtMaturitiesRepaymentsOfPrincipal"

# Filers tag debt by when it is due, by its kind, or both. `debt.py` finds the total that they agree on.
DEBT = {
    "short_term_debt": (
        "ShortTermBorrowings",
        "ShorttermBorrowings",
        "CommercialPaper? ShortTermBankLoansAndNotesPayable? OtherShortTermBorrowings?",
    ),
    "debt_falling_due": (
        "LongTermDebtAndCapitalLeaseObligationsCurrent",
        "LongTermDebtCurrent",
        "CurrentPortionOfLongtermBorrowings",
    ),
    "current_debt": ("DebtCurrent", "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings"),
    "noncurrent_debt": (
        "LongTermDebtAndCapitalLeaseObligations",
        "LongTermDebtNoncurrent",
        "LongtermBorrowings",
    ),
    "noncurrent_debt_without_leases": ("LongTermDebtNoncurrent",),
    "long_term_debt": ("LongTermDebt",),
    "long_term_debt_with_current": ("LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities",),
    "total_debt": ("DebtLongtermAndShorttermCombinedAmount", "DebtAndCapitalLeaseObligations", "Borrowings"),
    "debt_principal": (
        f"{_MATURING}InNextTwelveMonths {_MATURING}InYearTwo? {_MATURING}InYearThree? {_MATURING}InYearFour?"
        f" {_MATURING}InYearFive? {_MATURING}AfterYearFive",
        "DebtInstrumentCarryingAmount",
    ),
    "current_convertibles": ("ConvertibleDebtCurrent", "ConvertibleNotesPayableCurrent"),
    "current_notes": (
        "NotesPayableCurrent",
        "SeniorNotesCurrent",
        "UnsecuredDebtCurrent",
        "CurrentBondsIssuedAndCurrentPortionOfNoncurrentBondsIssued",
    ),
    "current_loans": ("LoansPayableCurrent", "LoansPayableToBankCurrent", "NotesPayableToBankCurrent"),
    "current_secured": ("SecuredDebtCurrent",),
    "current_credit_lines": ("LinesOfCreditCurrent",),
    "current_other": ("OtherLongTermDebtCurrent", "OtherNotesPayableCurrent", "NotesAndLoansPayableCurrent"),
    "noncurrent_convertibles": ("ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable"),
    "noncurrent_notes": ("LongTermNotesPayable", "LongTermNotesAndLoans"),
    "noncurrent_senior": ("SeniorLongTermNotes", "NoncurrentPortionOfNoncurrentBondsIssued"),
    "noncurrent_unsecured": ("UnsecuredLongTermDebt",),
    "noncurrent_loans": ("LongTermLoansPayable", "LongTermLoansFromBank", "NotesPayableToBankNoncurrent"),
    "noncurrent_secured": ("SecuredLongTermDebt",),
    "noncurrent_credit_lines": ("LongTermLineOfCredit",),
    "noncurrent_other": ("OtherLongTermDebtNoncurrent", "OtherLongTermNotesPayable", "SubordinatedLongTermDebt"),
    "convertibles": ("ConvertibleDebt", "ConvertibleNotesPayable"),
    "notes": ("NotesPayable", "NotesAndLoansPayable"),
    "senior_notes": ("SeniorNotes",),
    "unsecured_debt": ("UnsecuredDebt",),
    "secured_debt": ("SecuredDebt",),
    "bank_loans": ("LoansPayable", "LoansPayableToBank", "NotesPayableToBank"),
    "credit_lines": ("LineOfCredit",),
    "subordinated_debt": ("SubordinatedDebt? JuniorSubordinatedNotes?",),
    "other_debt": ("OtherLongTermDebt", "OtherBorrowings", "OtherNotesPayable"),
    "home_loan_bank_advances": ("AdvancesFromFederalHomeLoanBanks", "FederalHomeLoanBankAdvancesLongTerm"),
}

# What is owed other than debt. A balance sheet that these explain has no room for any.
OTHER_LIABILITIES = {
    "payables": (
        "AccountsPayableAndAccruedLiabilitiesCurrent",
        "AccountsPayableAndOtherAccruedLiabilitiesCurrent",
        "AccountsPayableCurrent? AccountsPayableTradeCurrent? AccruedLiabilitiesCurrent?",
    ),
    "prepaid_by_customers": ("ContractWithCustomerLiabilityCurrent", "DeferredRevenueCurrent"),
    "other_current_liabilities": (
        "payables? prepaid_by_customers? EmployeeRelatedLiabilitiesCurrent? OtherLiabilitiesCurrent?"
        " OtherAccruedLiabilitiesCurrent? OperatingLeaseLiabilityCurrent? AccruedIncomeTaxesCurrent?"
        " TaxesPayableCurrent? DividendsPayableCurrent? AccruedSalesCommissionCurrent? CustomerDepositsCurrent?"
        " AccruedLiabilitiesAndOtherLiabilities? BillingsInExcessOfCost? CustomerAdvancesCurrent?",
    ),
    "deferred_tax": ("DeferredIncomeTaxLiabilitiesNet", "DeferredTaxLiabilitiesNoncurrent"),
    "prepaid_for_later": ("ContractWithCustomerLiabilityNoncurrent", "DeferredRevenueNoncurrent"),
    "other_noncurrent_liabilities": (
        "deferred_tax? prepaid_for_later? OtherLiabilitiesNoncurrent? OperatingLeaseLiabilityNoncurrent?"
        " FinanceLeaseLiabilityNoncurrent? AccruedIncomeTaxesNoncurrent? LiabilityForUncertainTaxPositionsNoncurrent?"
        " DeferredCompensationLiabilityClassifiedNoncurrent? DeferredRentCreditNoncurrent?"
        " PensionAndOtherPostretirementDefinedBenefitPlansLiabilitiesNoncurrent?"
        " DefinedBenefitPensionPlanLiabilitiesNoncurrent? AssetRetirementObligationsNoncurrent?"
        " BusinessCombinationContingentConsiderationLiabilityNoncurrent? OtherAccruedLiabilitiesNoncurrent?"
        " DerivativeLiabilitiesNoncurrent? SelfInsuranceReserveNoncurrent?",
    ),
    "other_liabilities": (
        "deferred_tax? deposits? claim_reserves? life_reserves? UnearnedPremiums? OtherLiabilities?"
        " AccountsPayableAndAccruedLiabilitiesCurrentAndNoncurrent? AccountsPayableAndOtherAccruedLiabilities?"
        " AccountsPayableCurrentAndNoncurrent? AccruedLiabilitiesCurrentAndNoncurrent? OperatingLeaseLiability?"
        " EmployeeRelatedLiabilitiesCurrentAndNoncurrent? TaxesPayableCurrentAndNoncurrent? AccruedIncomeTaxes?"
        " ContractWithCustomerLiability? PayablesToBrokerDealersAndClearingOrganizations? PayablesToCustomers?"
        " DeferredCompensationLiabilityCurrentAndNoncurrent? AccruedLiabilitiesAndOtherLiabilities?"
        " DeferredCompensationArrangementWithIndividualRecordedLiability? SecuritiesLoaned?",
    ),
}
