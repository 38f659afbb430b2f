import pytest

from swarm_pipeline.analysts.masking import Mask

MASK = Mask({"AAPL": "Apple Inc.", "MSFT": "Microsoft Corp", "X": "United States Steel", "V": "Visa Inc.", "ZZ": None})


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Apple (NASDAQ:AAPL) tops Microsoft", "Company X tops [other firm]"),
        ("Why $AAPL, APPLE and Apple's rivals", "Why Company X, Company X and Company X's rivals"),
        ("Apple sues ZZ and Widget (NYSE: WDG)", "Company X sues [other firm] and Widget ([other firm])"),
        ("Pineapple sales rose 2000% to 3.1%", "Pineapple sales rose 2000% to 3.1%"),
        ("Worth $3.2 trillion, $90B, €5m or 12 billion", "Worth [amount], [amount], [amount] or [amount]"),
        ("On Sept. 12, 2024-09-12, 9/12/24 and 3 May", "On [date], [date], [date] and [date]"),
        ("Best since 2008, in March or FY24, for Q3 2023", "Best since [date], in [date] or [date], for [date]"),
        ("Shares May Rise 5%", "Shares May Rise 5%"),
        ("See https://apple.com/2024/results", "See [link]"),
    ],
)
def test_names_dates_and_sums_are_hidden(text, masked):
    assert MASK.apply(text, "AAPL") == masked


def test_the_alias_follows_the_company_that_is_asked_about():
    assert MASK.apply("Visa (V) beats Apple", "V") == "Company X beats [other firm]"
