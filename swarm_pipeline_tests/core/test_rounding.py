import math

from hypothesis import example, given, settings
from hypothesis import strategies as st

from swarm_pipeline.core.rounding import rounded

ANY_AMOUNT = st.floats(-1e11, 1e11)
NEAR_A_TIE = st.builds(
    lambda digits, places, toward: math.nextafter(tie := (digits + 0.5) / 10**places, tie + toward),
    st.integers(-(10**9), 10**9),
    st.sampled_from([2, 4]),
    st.sampled_from([-1, 0, 1]),
)


@settings(max_examples=500)
@given(ANY_AMOUNT | NEAR_A_TIE)
@example(2.675)
@example(0.125)
@example(math.inf)
def test_rounding_agrees_with_pythons_own(dollars):
    assert [rounded(dollars, places) for places in range(5)] == [round(dollars, places) for places in range(5)]
