"""What the account has at stake, counting working orders and what the gate has just approved."""

from swarm_pipeline.core.account import Account
from swarm_pipeline.core.quote import Market, Quote


class Exposure:
    def __init__(self, account: Account, market: Market) -> None:
        self._market = market
        self._by_sector: dict[str, float] | None = None
        self.entries_today = account.entries_today
        shares: dict[str, float] = {}
        dollars: dict[str, float] = {}
        for ticker, position in account.positions.items():
            shares[ticker], dollars[ticker] = position.quantity, abs(position.quantity * position.price)
        self.shares, self.dollars = shares, dollars
        self.closable = shares.copy()  # signed, like the shares
        for order in account.pending:
            held = account.positions.get(order.ticker)
            if held and held.quantity * order.quantity < 0:
                # It frees no room until it fills, but its shares cannot be sold a second time.
                self.closable[order.ticker] += order.quantity
            else:
                self.grow(market.quote(order.ticker), order.quantity, order.price)

    def in_sector(self, sector: str) -> float:
        if self._by_sector is None:
            totals: dict[str, float] = {}
            quote = self._market.quote
            for ticker, dollars in self.dollars.items():
                its_own = quote(ticker).sector
                totals[its_own] = totals[its_own] + dollars if its_own in totals else dollars
            self._by_sector = totals
        return self._by_sector.get(sector, 0.0)

    def in_company(self, quote: Quote, price: float) -> float:
        """In the ticker, at `price` if that is more, and in the company's other classes of shares."""
        ticker, company = quote.ticker, quote.company
        held = max(self.dollars[ticker], abs(self.shares[ticker]) * price) if ticker in self.shares else 0.0
        if company:
            for other, dollars in self.dollars.items():
                if other != ticker and self._market.quote(other).company == company:
                    held += dollars
        return held

    def grow(self, quote: Quote, signed_shares: float, price: float) -> None:
        ticker, dollars = quote.ticker, abs(signed_shares) * price
        if ticker in self.shares:
            self.shares[ticker] += signed_shares
            self.dollars[ticker] += dollars
        else:
            self.shares[ticker], self.dollars[ticker] = signed_shares, dollars
        if self._by_sector is not None:
            self._by_sector[quote.sector] = self._by_sector.get(quote.sector, 0.0) + dollars

    def reduce(self, ticker: str, signed_shares: int) -> None:
        self.closable[ticker] += signed_shares
        held = self.shares[ticker]
        if held + signed_shares:
            self.shares[ticker] = held + signed_shares
            self.dollars[ticker] *= 1 - abs(signed_shares / held)
        else:
            del self.shares[ticker], self.dollars[ticker]
        self._by_sector = None
