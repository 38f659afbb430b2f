"""Which US GAAP and IFRS tags make up each figure.

A figure has recipes, best first. A recipe adds its terms for one period of one filing: `-Term` is subtracted,
`Term?` may be absent, and a term in lower case is a figure defined above it.
"""

_PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxes"

MONEY = {
    "revenue": (
        "RevenuesNetOfInterestExpense",
        "Revenues",
        "InterestIncomeExpenseNet NoninterestIncome",
        "RegulatedAndUnregulatedOperatingRevenue",
        "RevenueFromContractWithCustomerExcludingAssessedTax",
        "SalesRevenueNet",
        "RevenueFromContractWithCustomerIncludingAssessedTax",
        "SalesRevenueGoodsNet SalesRevenueServicesNet?",
        "SalesRevenueServicesNet",
        "RealEstateRevenueNet",
        "OperatingLeaseLeaseIncome",
        "Revenue",
        "RevenueFromContractsWithCustomers",
    ),
    "cost_of_sales": (
        "CostOfRevenue",
        "CostOfGoodsAndServicesSold",
        "CostOfGoodsSold CostOfServices?",
        "CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization",
        "CostOfSales",
    ),
    "gross_profit": ("GrossProfit", "revenue -cost_of_sales"),
    "interest": ("InterestExpense", "InterestExpenseNonoperating", "InterestExpenseDebt", "FinanceCosts"),
    "operating_income": (
        "OperatingIncomeLoss",
        "ProfitLossFromOperatingActivities",
        f"{_PRETAX}ExtraordinaryItemsNoncontrollingInterest interest?",
        f"{_PRETAX}MinorityInterestAndIncomeLossFromEquityMethodInvestments interest?",
        "ProfitLossBeforeTax interest?",
    ),
    "net_income": (
        "NetIncomeLoss",
        "ProfitLossAttributableToOwnersOfParent",
        "ProfitLoss -NetIncomeLossAttributableToNoncontrollingInterest?",
        "NetIncomeLossAvailableToCommonStockholdersBasic",
    ),
    "operating_cash_flow": (
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations"
        " CashProvidedByUsedInOperatingActivitiesDiscontinuedOperations?",
        "CashFlowsFromUsedInOperatingActivities",
    ),
    "research": (
        "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost",
        "ResearchAndDevelopmentExpense",
        "ResearchAndDevelopmentExpenseSoftwareExcludingAcquiredInProcessCost",
    ),
    "depreciation": (
        "DepreciationDepletionAndAmortization",
        "DepreciationAmortizationAndAccretionNet",
        "DepreciationAndAmortization",
        "Depreciation AmortizationOfIntangibleAssets?",
        "DepreciationAndAmortisationExpense",
        "DepreciationExpense AmortisationExpense?",
    ),
    "capex": (
        "PaymentsToAcquirePropertyPlantAndEquipment",
        "PaymentsToAcquireProductiveAssets",
        "PaymentsToAcquireOilAndGasPropertyAndEquipment",
        "PaymentsToAcquireOtherPropertyPlantAndEquipment",
        "PaymentsToAcquireOtherProductiveAssets",
        "PaymentsForCapitalImprovements",
        "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
    ),
    "buybacks": (
        "PaymentsForRepurchaseOfCommonStock",
        "PaymentsForRepurchaseOfEquity",
        "PaymentsToAcquireOrRedeemEntitysShares",
    ),
    "dividends": (
        "PaymentsOfDividendsCommonStock",
        "PaymentsOfDividends",
        "PaymentsOfOrdinaryDividends",
        "DividendsPaidClassifiedAsFinancingActivities",
    ),
    "total_assets": ("Assets", "LiabilitiesAndStockholdersEquity"),
    "current_assets": ("AssetsCurrent", "CurrentAssets"),
    "investments": (
        "ShortTermInvestments",
        "MarketableSecuritiesCurrent",
        "AvailableForSaleSecuritiesCurrent",
        "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
    ),
    "cash": (
        "CashCashEquivalentsAndShortTermInvestments",
        "CashAndCashEquivalentsAtCarryingValue investments?",
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents investments?",
        "CashAndCashEquivalents",
    ),
    "stockholders_equity": (
        "StockholdersEquity",
        "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest -MinorityInterest?",
        "EquityAttributableToOwnersOfParent",
        "Equity",
    ),
    "total_liabilities": (
        "Liabilities",
        "total_assets -StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
        "total_assets -stockholders_equity -MinorityInterest?",
    ),
    "current_liabilities": ("LiabilitiesCurrent", "CurrentLiabilities"),
    "short_debt": ("ShortTermBorrowings", "CommercialPaper", "ShorttermBorrowings"),
    "current_debt": (
        "DebtCurrent",
        "LongTermDebtAndCapitalLeaseObligationsCurrent short_debt?",
        "LongTermDebtCurrent short_debt?",
        "CurrentPortionOfLongtermBorrowings short_debt?",
        "short_debt",
    ),
    "debt": (
        "LongTermDebtNoncurrent current_debt?",
        "LongTermDebtAndCapitalLeaseObligations current_debt?",
        "DebtLongtermAndShorttermCombinedAmount",
        "DebtAndCapitalLeaseObligations",
        "LongTermDebt short_debt?",
        "NotesPayable short_debt?",
        "ConvertibleDebtNoncurrent current_debt?",
        "Borrowings",
        "LongtermBorrowings NoncurrentPortionOfNoncurrentBondsIssued? current_debt?",
    ),
}

SHARES = {
    "earnings_per_share": ("EarningsPerShareBasic", "EarningsPerShareBasicAndDiluted"),
    "cover_shares": ("EntityCommonStockSharesOutstanding",),
    "balance_shares": ("CommonStockSharesOutstanding",),
    "weighted_shares": (
        "WeightedAverageNumberOfSharesOutstandingBasic",
        "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
    ),
}

# Some filers put the best tag for these on a minor line, which a lesser tag then dwarfs.
OFTEN_PARTIAL = ("revenue", "depreciation", "debt")
# A cash flow statement has no line for these when nothing was paid.
ZERO_IF_ABSENT = ("buybacks", "dividends")
