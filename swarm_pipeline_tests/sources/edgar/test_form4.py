from datetime import date

import pandas as pd
import pytest

from swarm_pipeline.sources.edgar.envelope import is_submission, parse_submission
from swarm_pipeline.sources.edgar.form4 import parse_form4
from swarm_pipeline_tests.stand_ins.sec_documents import form4, trade

PLAN = "Sold under a Rule 10b5-1 plan."


def test_joint_owners_share_one_row_per_transaction():
    xml = form4(trade("S", -50, 12.5, "2024-03-01-05:00"), trade("M", table="derivative"), owners=("Fund", "Adviser"))
    sale, exercise = parse_form4(xml).trades
    assert (sale["owners"], sale["role"]) == ("Adviser; Fund", "director")
    assert (sale["code"], sale["shares"], sale["price"], sale["traded"]) == ("S", -50, 12.5, date(2024, 3, 1))
    assert (sale["derivative"], exercise["derivative"], exercise["line"]) == (False, True, 2)


@pytest.mark.parametrize(
    ("extra", "note", "planned"),
    [
        ("", "A weighted average price.", [False, False]),
        ("<aff10b5One>true</aff10b5One>", "A weighted average price.", [True, True]),
        ("<aff10b5One>0</aff10b5One>", PLAN, [True, False]),
        (f"<remarks>{PLAN}</remarks>", "", [True, True]),
        ("", "THE SALES ON THIS FORM FOLLOW A 10B5-1 PLAN.", [True, True]),
        ("", "This sale was not made under a Rule 10b5-1 plan.", [False, False]),
        ("<aff10b5One>1</aff10b5One>", "Sold outside the 10b5-1 plan.", [False, True]),
    ],
)
def test_a_plan_is_told_by_checkbox_footnote_or_remark(extra, note, planned):
    xml = form4(trade("S", -1, note="F1"), trade("S", -2), notes={"F1": note}, extra=extra)
    assert [each["planned"] for each in parse_form4(xml).trades] == planned


def test_an_amendment_names_the_day_of_its_original():
    xml = form4(trade(), form="4/A", extra="<dateOfOriginalSubmission>2024-03-04</dateOfOriginalSubmission>")
    assert parse_form4(xml).trades[0]["amends"] == date(2024, 3, 4)


def test_real_forms_agree_with_their_index(real_data):
    folder = real_data / "edgar" / "form4"
    index = pd.read_csv(folder / "index.csv", dtype="str", keep_default_na=False)
    assert len(index) == 47
    for row in index.itertuples():
        text = (folder / row.file).read_text()
        if is_submission(text):
            envelope = parse_submission(text)
            assert (envelope.accession, str(envelope.filed)) == (row.accession, row.filed)
            text = envelope.main
        form = parse_form4(text)
        assert (form.cik, form.form, len(form.trades)) == (int(row.issuer_cik), row.form, int(row.transactions))
        assert "".join(sorted({each["code"] for each in form.trades})) == row.codes
        assert all(each["ticker"] == row.ticker for each in form.trades)
        assert all(each["owners"].count("; ") + 1 == int(row.owners) for each in form.trades)
        # The index misses a mention in capitals.
        planned = row.aff10b5One in ("1", "true") or row.text_mentions_10b5_1 == "1" or "RULE 10B5-1" in text
        assert any(each["planned"] for each in form.trades) == planned, row.file
