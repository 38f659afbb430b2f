"""An account's records as a trading session uses them. Getting out of a position must not need the disk."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock

from swarm_pipeline.core.errors import SwarmError
from swarm_pipeline.core.home import Home
from swarm_pipeline.store.accounts import AccountStore, DayEquity, account_names
from swarm_pipeline.store.books import fingerprint
from swarm_pipeline.store.journal import Event, Journal
from swarm_pipeline.store.migrations.format import require_known_format


@dataclass
class _Unsaved:
    documents: dict[str, str] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


# By home and account, until the database takes them. The broker's own orders make up for any that are lost.
_UNSAVED: dict[tuple[Path, str], _Unsaved] = {}
_WRITING = Lock()  # or two threads would both write what is waiting


class TradingStore(AccountStore):
    """Where the database cannot be written it keeps changes in memory, and `failure` says why, which blocks entries.

    `key` is the API key in use. Keys that lead to another account at the broker get records of their own.
    """

    def __init__(self, home: Home, name: str, key: str | None = None) -> None:
        require_known_format(home.data)
        self._home, self._family = home, name
        self.key_id = fingerprint(key, 16) if key else None
        try:
            super().__init__(home, name)
        except (SwarmError, OSError) as error:
            self.name, self.journal, self.failure = name, _readable_journal(home), str(error)
        self.name = (self._read(f"keys {self.key_id}") if key else None) or name

    def switch_to(self, broker_id: str) -> None:
        """From now on, and whenever this key is used, these are the records of that account at the broker."""
        halt, names = self.halt(), []
        with suppress(SwarmError, OSError):
            names = account_names(self._home)
        own_name, self.name = f"{self._family}-{fingerprint(broker_id, 6)}", self._family
        chosen = self._family if self.state().broker_id == broker_id else own_name
        self._write({f"keys {self.key_id}": chosen})
        self.name = chosen
        if halt and not halt.drawdown and chosen not in names:  # it may have been meant for this account
            self.set_halt(halt.model_copy(update={"flatten": None}), [])

    def anchor(self) -> None:
        with suppress(SwarmError, OSError):
            self.journal.anchor()

    def _read(self, name: str) -> str | None:
        if name in (unsaved := _UNSAVED.get((self._home.path, self.name), _Unsaved())).documents:
            return unsaved.documents[name]
        try:
            return super()._read(name)
        except SwarmError as error:
            self.failure = str(error)
            return None

    def _write(
        self, documents: Mapping[str, str], events: Sequence[Event] = (), days: Sequence[DayEquity] = ()
    ) -> None:
        with _WRITING:
            unsaved = _UNSAVED.setdefault((self._home.path, self.name), _Unsaved())
            unsaved.documents.update(documents)
            unsaved.events += events
            if not self.failure:
                try:
                    super()._write(unsaved.documents, unsaved.events, days)
                    del _UNSAVED[self._home.path, self.name]
                except SwarmError as error:
                    self.failure = str(error)


def _readable_journal(home: Home) -> Journal:
    """The stored one if it can still be read, and otherwise an empty one."""
    with suppress(SwarmError, OSError):
        return Journal(replace(home, read_only=True))
    nowhere = home.env.model_copy(update={"swarm_database_url": None})
    return Journal(replace(home, path=Path(os.devnull), env=nowhere, read_only=True))
