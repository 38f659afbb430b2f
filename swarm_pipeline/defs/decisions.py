"""The derived assets: one per analyst, the consensus and the validated orders."""

import dagster as dg

from swarm_pipeline.analysts.roster import roster
from swarm_pipeline.analysts.scorecard import Scorecard
from swarm_pipeline.core.home import Home
from swarm_pipeline.defs import checks
from swarm_pipeline.defs.metadata import describe_days, schema_of
from swarm_pipeline.defs.partitions import daily
from swarm_pipeline.defs.resources import SwarmResource
from swarm_pipeline.defs.sources import TABLES
from swarm_pipeline.research import stages
from swarm_pipeline.store.tables.book import CONSENSUS, ORDERS, SIGNALS

ANALYSIS_JOB = "analysis"


def signal_asset(home: Home, analyst: Scorecard) -> dg.AssetsDefinition:
    @dg.asset(
        key=["signals", analyst.name],
        group_name="analysts",
        description=analyst.style,
        metadata={"criteria": ", ".join(each.feature.label for each in analyst.criteria), **schema_of(SIGNALS)},
        deps=[kind for kind, tables in TABLES.items() if kind == "bars" or set(tables) & set(analyst.sources)],
        **daily(home),
    )
    def signals(context: dg.AssetExecutionContext, swarm: SwarmResource) -> None:
        run = swarm.run(context)
        if analyst.name in run.book.spec["analysts"]:
            describe_days(context, stages.write_signals(run, analyst), run.book.name)

    return signals


def definitions(home: Home) -> dg.Definitions:
    signals = [signal_asset(home, analyst) for analyst in roster(home)]

    @dg.asset(
        group_name="decision",
        description=CONSENSUS.description,
        metadata=schema_of(CONSENSUS),
        deps=signals,
        **daily(home),
    )
    def consensus(context: dg.AssetExecutionContext, swarm: SwarmResource) -> None:
        run = swarm.run(context)
        describe_days(context, stages.write_consensus(run), run.book.name)

    @dg.asset(
        group_name="decision",
        description=ORDERS.description,
        metadata=schema_of(ORDERS),
        deps=[consensus, *TABLES],  # the gate reads every source's verdicts
        check_specs=checks.specs("orders", checks.SUITE),
        **daily(home),
    )
    def orders(context: dg.AssetExecutionContext, swarm: SwarmResource) -> checks.Checked:
        run = swarm.run(context)
        describe_days(context, stages.write_orders(run), run.book.name)
        return dg.MaterializeResult(check_results=[checks.suite(run, run.book.store, (ORDERS,))])

    analysis = dg.define_asset_job(
        ANALYSIS_JOB, dg.AssetSelection.assets("report").upstream(), description="From sources to orders and a report."
    )
    return dg.Definitions(assets=[*signals, consensus, orders], jobs=[analysis])
