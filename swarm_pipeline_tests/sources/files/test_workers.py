import json
import os

import pytest

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.sources.files import workers
from swarm_pipeline.sources.files.import_options import ImportOptions
from swarm_pipeline.sources.files.kinds import import_files
from swarm_pipeline.store.delta import Store
from swarm_pipeline_tests.sources.bars.quotes import split_adjusted, traded
from swarm_pipeline_tests.sources.edgar.facts import PREDECESSOR, SUCCESSOR

FILES = {
    "bars": {f"{ticker}.csv": split_adjusted(traded(40, splits={15: 4})).to_csv(index=False) for ticker in "ABD"}
    | {"C.csv": "nothing", "E.csv": "date,TICKER,OPENPRC,ASKHI,BIDLO,PRC\n20240102,E,9,9,9,9\n20240103,E,,9,9,-9\n"},
    "edgar": {"ACME.json": json.dumps(SUCCESSOR), "broken.json": "{", "old.json": json.dumps(PREDECESSOR)},
}


@pytest.mark.parametrize("kind", FILES)
def test_several_processes_give_the_rows_notes_and_refusals_of_one(tmp_path, monkeypatch, kind):
    for limit in ("LEAST_BYTES", "BYTES_A_TASK", "BYTES_AHEAD"):
        monkeypatch.setattr(workers, limit, 1)
    (folder := tmp_path / "files").mkdir()
    for name, text in FILES[kind].items():
        (folder / name).write_text(text)

    def imported(count):
        store, said = Store(tmp_path / str(count)), []
        options = ImportOptions(workers=count, note=said.append, refuse=lambda refusal: said.append(str(refusal)))
        tables = [each.table for each in import_files(store, kind, [folder], options)]
        return said, [store.read(table).sort_values(list(table.key)).to_csv(index=False) for table in tables]

    alone = imported(1)
    assert len(alone[0]) >= 2
    assert imported(2) == alone


def die(file, options):
    os._exit(1)


def test_a_worker_that_dies_is_reported(tmp_path):
    files = [workers.File(tmp_path / name, bytes, workers.LEAST_BYTES) for name in "ab"]
    with pytest.raises(SwarmError, match="lack of memory"):
        list(workers.read_on_all_cores(files, die, ImportOptions(workers=2)))
