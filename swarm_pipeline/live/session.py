"""One process's hold on an account: it reconciles, sends through the one sender, and leaves everything protected."""

from dataclasses import replace

from swarm_pipeline.core.account import Account
from swarm_pipeline.core.orders import Outcome
from swarm_pipeline.live.ownership import holder_of_manual_orders, other_owner
from swarm_pipeline.live.sender import Sender
from swarm_pipeline.store.journal import Event
from swarm_pipeline.strategies.protocol import Strategy
from swarm_pipeline.strategies.registry import strategy_of


class Session(Sender):
    def reconcile(self) -> list[Outcome]:
        """Looks, closes what a halt or a strategy's own exits call for, and protects the rest."""
        self.look()
        halt = self.records.store.halt()
        flatten = halt.flatten if halt and not self.clock.closed else None
        reason = f"flatten: {halt.reason}" if halt else ""

        def due() -> list[str]:
            positions = self.broker.account().positions.values() if flatten else ()
            return [each.ticker for each in positions if each.managed and (flatten == "everything" or not each.stop)]

        outcomes = self.close(dict.fromkeys(due(), reason)) + self.settle()
        for strategy in self._strategies():
            if exits := strategy.manage(self, reason if flatten == "everything" else None):
                outcomes += exits + self.settle()

        def is_left() -> bool:
            return bool(due() or self.records.is_unsure() or (flatten == "everything" and self.open_risks()))

        if flatten and not is_left():
            self.look()  # nothing more is closed once it counts as done, so a second look has to agree
        if halt and flatten and not is_left() and self.records.store.halt() == halt:
            done = Event(self.records.now(), "state", "Nothing is left to flatten.")
            self.records.set_halt(halt.model_copy(update={"flatten": None}), done)
        return outcomes

    def adopt(self, ticker: str) -> None:
        """Makes the user's shares ours, and this preset's unless another of its strategy holds some already."""
        state, settings = self.records.state, self.home.settings
        preset = holder_of_manual_orders(settings)
        if ticker not in state.lots or other_owner(ticker, state, settings, preset):
            state.note_opened(ticker, preset, self.clock.day)
        self.broker.adopt(ticker)

    def open_risks(self) -> list[str]:
        """What strategies hold, other than shares, that can still lose money."""
        return [name for strategy in self._strategies() for name in strategy.open_risks(self.records.state)]

    def own_tickers(self, preset: str) -> set[str]:
        state, settings = self.records.state, self.home.settings
        known = [ticker for ticker, opener in state.opened_by.items() if opener in settings.presets]
        return {ticker for ticker in known if not other_owner(ticker, state, settings, preset)}

    def own_account(self) -> Account:
        """The account for a decision, which leaves alone what it does not own, or would value at a wrong price."""
        account, state = self.broker.account(), self.records.state
        splitting = {ticker for ticker, lot in state.lots.items() if not lot.is_on_stored_basis(self.clock.day)}
        positions = {
            ticker: replace(each, managed=False)
            if ticker in splitting or other_owner(ticker, state, self.home.settings)
            else each
            for ticker, each in account.positions.items()
        }
        return replace(account, positions=positions)

    def _strategies(self) -> list[Strategy]:
        """Those that have something in the account, whichever preset is running."""
        state, settings = self.records.state, self.home.settings
        presets = {state.opened_by.get(ticker) for ticker in self.broker.account().positions}
        if any((state.model_extra or {}).values()) or (state.snapshot and state.snapshot.options):
            presets |= {name for name, preset in settings.presets.items() if preset.trades_options}
        return list(dict.fromkeys(strategy_of(settings, name) for name in settings.presets if name in presets))
