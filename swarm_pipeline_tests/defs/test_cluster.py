import os
import shutil
import signal
import subprocess

import pandas as pd
import pytest
import sqlalchemy as sa

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import assemble
from swarm_pipeline.llm.sharing import askers, share_of
from swarm_pipeline.store.books import stored_book
from swarm_pipeline.store.tables.book import CONSENSUS, EQUITY, FILLS, ORDERS, POSITIONS, SIGNALS
from swarm_pipeline_tests.browser import eventually
from swarm_pipeline_tests.cluster import SWARM, running, servers, workers
from swarm_pipeline_tests.stand_ins.openai import OpenAIStandIn
from swarm_pipeline_tests.stand_ins.opinions import opinionated

BACKFILL = [*SWARM, "backfill", "--start", "2024-11-01", "--end", "2024-12-31"]
QUEUE, DATABASE = "redis://127.0.0.1:1/0", "postgresql://swarm@127.0.0.1:1/swarm"


@pytest.fixture
def clustered(home, monkeypatch):
    monkeypatch.setenv("SWARM_QUEUE_URL", QUEUE)
    monkeypatch.setenv("SWARM_DATABASE_URL", DATABASE)


@pytest.mark.parametrize(("model", "parts", "each"), [("gpt-4o-mini", 2, (8, 250)), ("ollama:small", 1, (1, 500))])
@pytest.mark.usefixtures("clustered")
def test_workers_divide_a_servers_limits(model, parts, each):
    home = Home.open(llm={"model": model, "requests_per_minute": 500}, analysts="technical")
    share = share_of(model, home)
    assert (askers(home), (share.concurrency, share.requests_per_minute)) == (parts, each)
    pools = {tuple(node.key.path): node.pools for node in assemble(home).resolve_asset_graph().asset_nodes}
    assert [pool for path, pool in pools.items() if path[0] == "answers"] == [{"model"}] * parts
    assert pools["bars",] == pools["news",] == {"sources"}


@pytest.mark.usefixtures("clustered")
def test_a_queue_without_a_shared_database_is_refused(monkeypatch):
    monkeypatch.delenv("SWARM_DATABASE_URL")
    with pytest.raises(SwarmError, match="Set SWARM_DATABASE_URL"):
        assemble(Home.open())


@pytest.mark.skipif(
    not os.environ.get("SWARM_TEST_CLUSTER"), reason="set SWARM_TEST_CLUSTER=1; needs PostgreSQL, Redis"
)
def test_a_backfill_that_loses_a_worker_ends_in_the_tables_of_one_machine(generated_home, tmp_path):
    with (generated_home.path / "swarm.toml").open("a") as settings:
        settings.write("[llm]\nconcurrency = 4\n")
    alone = shutil.copytree(generated_home.path, tmp_path / "alone")
    with OpenAIStandIn(opinionated) as model, servers() as addresses:
        subprocess.run(BACKFILL, env=os.environ | model.environment | {"SWARM_HOME": str(alone)}, check=True)
        questions, model.delay, model.most_in_flight = len(model.requests), 0.5, 0
        env = os.environ | model.environment | addresses
        with workers(2, env, tmp_path) as (doomed, _), running(BACKFILL, env=env) as backfill:
            for attempt in eventually(240):
                with attempt:
                    assert model.most_in_flight == 4, "both workers are asking"
            assert len(model.requests) < 2 * questions - 4
            os.killpg(doomed.pid, signal.SIGKILL)
            assert backfill.wait(600) == 0
        assert model.most_in_flight == 4
        assert 2 * questions <= len(model.requests) <= 2 * questions + 2, "only calls under way are made again"
        with sa.create_engine(addresses["SWARM_DATABASE_URL"], poolclass=sa.NullPool).connect() as database:
            assert database.scalar(sa.text("select count(distinct key) from model_exchanges")) == questions
            assert database.scalars(sa.text("select status from runs")).all() == ["SUCCESS"]
            assert "not-for-logs" not in str(database.scalars(sa.text("select event from event_logs")).all())

    for table in (SIGNALS, CONSENSUS, ORDERS, FILLS, POSITIONS, EQUITY):
        ours, theirs = (
            stored_book(home).store.read(table).sort_values(list(table.key), ignore_index=True)
            for home in (generated_home, Home.open(alone))
        )
        assert len(ours)
        pd.testing.assert_frame_equal(ours, theirs)
