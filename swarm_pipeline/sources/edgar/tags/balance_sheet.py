"""The balance sheet's assets, equity and totals."""

ALL_CASH = "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents"

BALANCE_SHEET = {
    "total_assets": ("Assets", "LiabilitiesAndStockholdersEquity", "EquityAndLiabilities"),
    "liabilities_and_equity": ("LiabilitiesAndStockholdersEquity", "EquityAndLiabilities"),
    "current_assets": ("AssetsCurrent", "CurrentAssets"),
    "cash_and_investments": ("CashCashEquivalentsAndShortTermInvestments",),
    "restricted_cash": (
        "RestrictedCashAndCashEquivalents",
        "RestrictedCash",
        "RestrictedCashAndCashEquivalentsAtCarryingValue? RestrictedCashAndCashEquivalentsNoncurrent?",
        "RestrictedCashCurrent? RestrictedCashNoncurrent?",
    ),
    "cash": (
        "CashAndCashEquivalentsAtCarryingValue",
        "CashAndCashEquivalents",
        f"{ALL_CASH} -restricted_cash?",
        f"{ALL_CASH}IncludingDisposalGroupAndDiscontinuedOperations -restricted_cash?",
        "CashAndDueFromBanks InterestBearingDepositsInBanks?",
        "Cash",
    ),
    "investments": (
        "ShortTermInvestments",
        "MarketableSecuritiesCurrent",
        "AvailableForSaleSecuritiesCurrent",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
        "DebtSecuritiesAvailableForSaleExcludingAccruedInterestCurrent",
        "OtherShortTermInvestments",
        "HeldToMaturitySecuritiesCurrent",
        "DebtSecuritiesHeldToMaturityAmortizedCostAfterAllowanceForCreditLossCurrent",
        "DebtSecuritiesCurrent",
        "CurrentInvestments",
    ),
    "restricted_investments": ("RestrictedCashAndInvestmentsCurrent", "RestrictedInvestmentsCurrent"),
    "amortizing_intangibles": ("FiniteLivedIntangibleAssetsNet",),
    "goodwill": ("Goodwill",),
    "other_intangibles": (
        "IntangibleAssetsNetExcludingGoodwill",
        "FiniteLivedIntangibleAssetsNet? IndefiniteLivedIntangibleAssetsExcludingGoodwill?",
        "IntangibleAssetsOtherThanGoodwill",
    ),
    "intangibles": (
        "IntangibleAssetsNetIncludingGoodwill",
        "IntangibleAssetsAndGoodwill",
        "goodwill? other_intangibles?",
    ),
    "preferred_equity": (
        "PreferredStockIncludingAdditionalPaidInCapitalNetOfDiscount",
        "PreferredStockIncludingAdditionalPaidInCapital",
        "PreferredStockValue",
        "PreferredStockValueOutstanding",
    ),
    "partners_capital": ("PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest", "PartnersCapital"),
    "stockholders_equity": (
        "StockholdersEquity",
        "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest -MinorityInterest?",
        "PartnersCapital",
        "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest"
        " -PartnersCapitalAttributableToNoncontrollingInterest?",
        "MembersEquity",
        "EquityAttributableToOwnersOfParent",
        "Equity -NoncontrollingInterests?",
    ),
    "group_equity": (
        "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
        "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest",
        "Equity",
        "stockholders_equity MinorityInterest?",
    ),
    "redeemable_equity": (
        "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests",
        "TemporaryEquityCarryingAmountAttributableToParent? RedeemableNoncontrollingInterestEquityCarryingAmount?",
    ),
    "total_liabilities": ("Liabilities",),
    "current_liabilities": ("LiabilitiesCurrent", "CurrentLiabilities"),
}
