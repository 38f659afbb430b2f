"""How a book's consensus was reached: the analysts' record, the debate and the committee's minutes."""

from swarm_pipeline.store.table import COUNT, DATE, NUMBER, TEXT, Table, between, one_of

HORIZONS = {"return_1w": 5, "return_1m": 21, "return_3m": 63, "return_6m": 126, "return_12m": 252}  # trading days

TRACK_RECORD = Table(
    "track_record",
    "Each analyst's weight in the day's vote, and the record that it rests on.",
    {
        "date": DATE,
        "analyst": TEXT,
        "weight": NUMBER,
        "voice": NUMBER,  # 1 if it repeats nobody; a day's sum is the number of independent voices
        "skill": NUMBER,  # in standard errors
        "calls": COUNT,  # bullish or bearish, and judged
        "hit_rate": NUMBER,
        "rank_correlation": NUMBER,
        "coverage": NUMBER,
        "bullish_share": NUMBER,
    },
    key=("date", "analyst"),
    dated_by="date",
    expectations=(between("weight", 0), between("voice", 0, 1)),
)

DEBATE_PANEL = Table(
    "debate_panel",
    "Who sat in the debate, with their weight, their market outlook and any failure.",
    {
        "date": DATE,
        "analyst": TEXT,
        "weight": NUMBER,
        "picks_judged": COUNT,
        "win_rate": NUMBER,
        "outlook": TEXT,
        "failure": TEXT,
        "ranking_answer": TEXT,  # like every `answer`, the key of a model's prompt and reply in the AnswerStore
        "scoring_answer": TEXT,
    },
    key=("date", "analyst"),
    dated_by="date",
)

DEBATE_PICKS = Table(
    "debate_picks",
    "Each voter's ranked picks. The expected returns are opinions, and size nothing.",
    {
        "date": DATE,
        "analyst": TEXT,
        "rank": COUNT,
        "ticker": TEXT,
        "confidence": NUMBER,
        **dict.fromkeys(HORIZONS, NUMBER),
        "catalysts": TEXT,
        "risks": TEXT,
    },
    key=("date", "analyst", "rank"),
    dated_by="date",
)

DEBATE_SCORES = Table(
    "debate_scores",
    "What each voter gave the others' picks, from 0 to 10.",
    {"date": DATE, "ticker": TEXT, "analyst": TEXT, "score": NUMBER, "reason": TEXT},
    key=("date", "ticker", "analyst"),
    dated_by="date",
    expectations=(between("score", 0, 10),),
)

DEBATE_ROUNDS = Table(
    "debate_rounds",
    "What became of each pick: the round in which it dropped out, or that it survived.",
    {
        "date": DATE,
        "ticker": TEXT,
        "mean_score": NUMBER,
        "sector_shift": NUMBER,
        "status": TEXT,
        "round": COUNT,
        "reason": TEXT,
    },
    key=("date", "ticker"),
    dated_by="date",
    expectations=(one_of("status", "survived", "eliminated", "undecided"),),
)

PLANS = Table(
    "plans",
    "Which analysts the committee's planner chose to hear on each ticker.",
    {"date": DATE, "ticker": TEXT, "analysts": TEXT, "reason": TEXT, "answer": TEXT},
    key=("date", "ticker"),
    dated_by="date",
)

ALLOCATIONS = Table(
    "allocations",
    "The share of equity that the risk officer allowed, and what the manager decided.",
    {
        "date": DATE,
        "ticker": TEXT,
        "held": NUMBER,
        "allocation": NUMBER,
        "allocation_reason": TEXT,
        "allocation_answer": TEXT,
        "decision": TEXT,
        "reason": TEXT,
        "answer": TEXT,
    },
    key=("date", "ticker"),
    dated_by="date",
    expectations=(between("allocation", 0, 1), one_of("decision", "buy", "sell", "short", "cover", "hold", "failed")),
)

DEBATE_TABLES = (DEBATE_PANEL, DEBATE_PICKS, DEBATE_SCORES, DEBATE_ROUNDS)
DELIBERATION_TABLES = (TRACK_RECORD, *DEBATE_TABLES, PLANS, ALLOCATIONS)
