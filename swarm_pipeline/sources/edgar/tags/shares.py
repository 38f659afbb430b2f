"""Counts of shares, and earnings per share."""

SHARES = {
    "earnings_per_share": (
        "EarningsPerShareBasic",
        "EarningsPerShareBasicAndDiluted",
        "EarningsPerShareDiluted",
        "BasicEarningsLossPerShare",
    ),
    "cover_shares": ("EntityCommonStockSharesOutstanding",),
    "balance_shares": ("CommonStockSharesOutstanding",),
    "weighted_shares": (
        "WeightedAverageNumberOfSharesOutstandingBasic",
        "WeightedAverageNumberOfShareOutstandingBasicAndDiluted",
        "WeightedAverageShares",
    ),
    "weighted_units": ("WeightedAverageLimitedPartnershipUnitsOutstanding",),
    "diluted_shares": ("WeightedAverageNumberOfDilutedSharesOutstanding",),
}
