"""What a model's tokens cost."""

from dataclasses import dataclass

from swarm_pipeline.core.settings.llm import SELF_HOSTED, LlmSettings
from swarm_pipeline.llm.endpoint import Endpoint


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    prompt: float
    answer: float

    def of(self, prompt_tokens: int, answer_tokens: int) -> float:
        return (prompt_tokens * self.prompt + answer_tokens * self.answer) / 1e6


FREE = Price(0, 0)
ASSUMED = Price(30, 180)  # among the dearest, so that a budget stops early rather than late


def price_of(model: str, endpoint: Endpoint, settings: LlmSettings) -> Price:
    if model in settings.prices:
        return Price(*settings.prices[model])
    if endpoint.server in SELF_HOSTED:
        return FREE
    # A listed name on this machine may be a proxy for the paid model.
    return _listed(endpoint) or (FREE if endpoint.is_local else ASSUMED)


def _listed(endpoint: Endpoint) -> Price | None:
    import genai_prices  # its table takes a while to load, and a run from the cache needs none

    provider = "openrouter" if "/" in endpoint.name else "openai"
    try:
        usage = genai_prices.Usage(input_tokens=1000, output_tokens=1000)
        listed = genai_prices.calc_price(usage, endpoint.name, provider_id=provider)
    except LookupError:
        return None
    return Price(1000 * float(listed.input_price), 1000 * float(listed.output_price)) if listed.total_price else None
