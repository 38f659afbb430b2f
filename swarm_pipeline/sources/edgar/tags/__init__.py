"""Which US GAAP and IFRS tags make up each line of the statements.

A line has recipes, best first. A recipe adds its terms for one period of one filing: `-Term` is subtracted, `Term?`
may be absent, and a term in lower case is a line that comes earlier in `LINES`. `identities.py` and `debt.py` then
check the lines against each other.
"""

from swarm_pipeline.sources.edgar.tags.balance_sheet import BALANCE_SHEET
from swarm_pipeline.sources.edgar.tags.cash_flow import CASH_FLOW
from swarm_pipeline.sources.edgar.tags.income import INCOME
from swarm_pipeline.sources.edgar.tags.industries import BANKS_INSURERS_AND_TRUSTS
from swarm_pipeline.sources.edgar.tags.liabilities import DEBT, OTHER_LIABILITIES
from swarm_pipeline.sources.edgar.tags.shares import SHARES

LINES = INCOME | BANKS_INSURERS_AND_TRUSTS | CASH_FLOW | BALANCE_SHEET | DEBT | OTHER_LIABILITIES | SHARES
# Amounts paid cannot be negative, but filers often copy the minus sign that the cash flow statement prints.
NEVER_NEGATIVE = ("Payments", "Purchase", "Dividends", "Depreciation", "CostOf", "InterestPaid", "InterestExpense")
