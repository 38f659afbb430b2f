import pytest
from hypothesis import given
from hypothesis import strategies as st

from swarm_pipeline.analysts.citations import unsupported_figures

EVIDENCE = "return on equity 23.7%\ndebt to equity 0.42\n21-day return -12.4%\ninsider purchases $1,240,000\nRSI 68"


@pytest.mark.parametrize(
    ("reason", "invented"),
    [
        ("Returns of 23.7%, about 24% or 23 percent, or 0.24.", []),
        ("Debt is 0.4x equity, or 42%; RSI is 68.", []),
        ("It fell 12% in 21 days (-12.4%), and insiders bought $1.2M or $1.24 million.", []),
        ("The 10-K, two 8-Ks and Q3 show 3 years of gains on 4 of 5 measures.", []),
        ("Return on equity is 31%.", ["31%"]),
        ("Return on equity is 23.9%.", ["23.9%"]),
        ("It is up +12.4%.", ["+12.4%"]),
        ("It grew 21%, at a P/E of 8.", ["21%", "8"]),
        ("The target is $68, and insiders bought $1.2 billion.", ["$68", "$1.2 billion"]),
        ("Margins of 45-50% since 2019.", ["45", "50%", "2019"]),
    ],
)
def test_only_figures_in_the_evidence_may_be_cited(reason, invented):
    assert unsupported_figures(reason, EVIDENCE) == invented


@given(st.floats(-1e6, 1e6), st.sampled_from(["{:.1%}", "{:+.2f}", "{:,.0f}", "{:+.0%}", "${:,.0f}"]))
def test_a_figure_copied_from_the_evidence_is_always_supported(value, style):
    assert unsupported_figures(f"It is {style.format(value)}.", f"margin {style.format(value)}") == []


def test_endless_digits_are_unsupported_rather_than_a_crash():
    assert len(unsupported_figures(f"{'9' * 400} and 0.{'1' * 400}", EVIDENCE)) == 2
