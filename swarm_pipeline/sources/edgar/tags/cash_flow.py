"""The lines of the cash flow statement."""

from swarm_pipeline.sources.edgar.tags.balance_sheet import ALL_CASH

_INVESTING = "ClassifiedAsInvestingActivities"

CASH_FLOW = {
    "operating_cash_flow": (
        "NetCashProvidedByUsedInOperatingActivities",
        "NetCashProvidedByUsedInOperatingActivitiesContinuingOperations",
        "CashFlowsFromUsedInOperatingActivities",
    ),
    "implied_operating_cash_flow": (
        f"{ALL_CASH}PeriodIncreaseDecreaseIncludingExchangeRateEffect"
        " -NetCashProvidedByUsedInInvestingActivities -NetCashProvidedByUsedInFinancingActivities",
        "CashAndCashEquivalentsPeriodIncreaseDecrease"
        " -NetCashProvidedByUsedInInvestingActivities -NetCashProvidedByUsedInFinancingActivities",
    ),
    "stock_compensation": (
        "ShareBasedCompensation",
        "AllocatedShareBasedCompensationExpense",
        "AdjustmentsForSharebasedPayments",
    ),
    "depreciation": (
        "DepreciationDepletionAndAmortization",
        "DepreciationAmortizationAndAccretionNet",
        "DepreciationAndAmortisationExpense",
        "AdjustmentsForDepreciationAndAmortisationExpense",
        "UtilitiesOperatingExpenseDepreciationAndAmortization",
    ),
    "depreciation_expense": ("DepreciationAndAmortization",),
    "depreciation_in_costs": (
        "CostOfGoodsAndServicesSoldDepreciationAndAmortization",
        "CostDepreciationAmortizationAndDepletion",
    ),
    "other_depreciation": ("OtherDepreciationAndAmortization",),
    "plant_depreciation": (
        "Depreciation",
        "DepreciationNonproduction",
        "DepreciationExpense",
        "DepreciationPropertyPlantAndEquipment DepreciationRightofuseAssets?",
    ),
    "amortization": (
        "AmortizationOfIntangibleAssets",
        "AdjustmentForAmortization",
        "FiniteLivedIntangibleAssetsAmortizationExpense",
        "AmortisationExpense",
        "AmortisationIntangibleAssetsOtherThanGoodwill",
    ),
    "all_assets_bought": (
        "PaymentsToAcquireProductiveAssets",
        "PurchaseOfPropertyPlantAndEquipmentIntangibleAssetsOtherThanGoodwillInvestmentPropertyAndOtherNoncurrentAssets",
    ),
    "plant_bought": (
        "PaymentsToAcquirePropertyPlantAndEquipment",
        f"PurchaseOfPropertyPlantAndEquipment{_INVESTING}",
    ),
    "special_plant_bought": (
        "PaymentsToAcquireOilAndGasPropertyAndEquipment? PaymentsToExploreAndDevelopOilAndGasProperties?"
        " PaymentsToAcquireOilAndGasProperty? PaymentsToAcquireOilAndGasEquipment? PaymentsToAcquireMiningAssets?"
        " PaymentsToDevelopRealEstateAssets? PaymentsToAcquireAndDevelopRealEstate? PaymentsForCapitalImprovements?"
        " PaymentsForConstructionInProcess? PaymentsForFlightEquipment? PaymentsToAcquireWaterAndWasteWaterSystems?"
        " PaymentsToAcquireWaterSystems? PaymentsToAcquireMachineryAndEquipment? PaymentsForNuclearFuel?",
    ),
    "other_plant_bought": ("PaymentsToAcquireOtherPropertyPlantAndEquipment? PaymentsToAcquireOtherProductiveAssets?",),
    "rental_equipment_bought": ("PaymentsToAcquireEquipmentOnLease",),
    "intangibles_bought": (
        "PaymentsForSoftware PaymentsToAcquireIntangibleAssets?",
        "PaymentsToDevelopSoftware? PaymentsToAcquireSoftware? PaymentsToAcquireIntangibleAssets?",
        f"PurchaseOfIntangibleAssets{_INVESTING}",
    ),
    "plant_added": (
        "PaymentsForProceedsFromProductiveAssets",
        "SegmentExpenditureAdditionToLongLivedAssets",
        "PropertyPlantAndEquipmentAdditions",
    ),
    "buybacks": (
        "PaymentsForRepurchaseOfCommonStock",
        "PaymentsForRepurchaseOfEquity",
        "PaymentsToAcquireOrRedeemEntitysShares",
        "PurchaseOfTreasuryShares",
    ),
    "dividends": (
        "PaymentsOfDividendsCommonStock",
        "PaymentsOfDividends",
        "PaymentsOfOrdinaryDividends",
        "DividendsPaidToEquityHoldersOfParentClassifiedAsFinancingActivities",
        "DividendsPaidClassifiedAsFinancingActivities",
        "DividendsCommonStockCash",
        "DividendsCommonStock",
        "DividendsCash",
    ),
    "all_dividends": ("PaymentsOfDividends",),
    "dividends_per_share": ("CommonStockDividendsPerShareCashPaid", "CommonStockDividendsPerShareDeclared"),
}
