"""The contents of swarm.toml."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from swarm_pipeline.core.plugins import require_sound
from swarm_pipeline.core.settings.consensus import ConsensusSettings
from swarm_pipeline.core.settings.execution import ExecutionSettings
from swarm_pipeline.core.settings.limits import Costs, Limits, Tickers
from swarm_pipeline.core.settings.llm import LlmSettings
from swarm_pipeline.core.settings.memory import MemorySettings
from swarm_pipeline.core.settings.presets import Preset, broken_presets, is_broken_preset, presets_in
from swarm_pipeline.core.settings.research import ResearchSettings
from swarm_pipeline.core.settings.section import Section, StrategySettings
from swarm_pipeline.core.settings.sources import SourceSettings
from swarm_pipeline.core.symbols import TICKER_PATTERN, canonical

Own = TypeVar("Own", bound=StrategySettings)


def _names(names: object) -> object:
    return names.lower().replace(",", " ").split() if isinstance(names, str) else names


def _one_ticker(symbol: str) -> str:
    if not re.fullmatch(TICKER_PATTERN, ticker := canonical(symbol)):
        raise ValueError(f"{symbol!r} is not a ticker; write it like SPY")
    return ticker


class Settings(Section):
    """Beside the fields below, each preset that has settings of its own has a table with its name."""

    model_config = ConfigDict(extra="allow")

    tickers: Tickers = ()
    benchmark: Annotated[str, AfterValidator(_one_ticker)] = "SPY"
    preset: str = "swing"
    analysts: Annotated[tuple[str, ...], BeforeValidator(_names)] = ()  # none means all
    broker: str = "simulated"  # or alpaca, or one of the user's own
    starting_cash: PositiveFloat = 100_000.0

    limit_overrides: Limits = Field(Limits(), alias="limits")
    costs: Costs = Costs()
    consensus: ConsensusSettings = ConsensusSettings()
    llm: LlmSettings = LlmSettings()
    sources: SourceSettings = SourceSettings()
    execution: ExecutionSettings = ExecutionSettings()
    research: ResearchSettings = ResearchSettings()
    memory: MemorySettings = MemorySettings()

    _home: Path | None = None  # where the user's own presets are
    _missing: str | None = None  # a preset whose place the default takes

    @classmethod
    def parse(cls, values: Mapping[str, Any], home: Path | None) -> Self:
        """Validates values in the layout of swarm.toml. They may name a preset of that home's own."""
        return cls.model_validate(values, context=home)

    @field_validator("preset")
    @classmethod
    def _known_preset(cls, name: str, info: ValidationInfo) -> str:
        if name.lower() not in (presets := presets_in(info.context)):
            require_sound(broken_presets(info.context), needed=True)
            raise ValueError(f"there is no preset {name!r}; choose from {', '.join(presets)}")
        return name.lower()

    @model_validator(mode="after")
    def _with_strategy_sections(self, info: ValidationInfo) -> Self:
        assert self.model_extra is not None
        self._home = info.context or self._home
        require_sound(broken_presets(self._home), needed=False)
        for name in [each for each in self.model_extra if self.is_broken(each)]:
            del self.model_extra[name]
        self.model_extra.update(_sections_of(*self.presets.values()).model_validate(self.model_extra))
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process has to load the user's presets before it can hold their settings."""
        return Settings.parse, (self.model_dump(by_alias=True, exclude_unset=True), self._home)

    def revised(self, values: Mapping[str, Any]) -> Self:
        """Other settings for the same home."""
        return self.parse(values, self._home)

    def standing_in_for(self, preset: str) -> Self:
        """Settings that lead to the account of a preset that cannot be loaded. They are good only for getting out."""
        settings = self.model_copy(update={"preset": preset})
        settings._missing = preset
        return settings

    def is_broken(self, preset: str) -> bool:
        """Whether that preset is missing because its file is broken."""
        return is_broken_preset(self._home, preset)

    @property
    def presets(self) -> dict[str, Preset]:
        presets = presets_in(self._home)
        if self._missing:
            presets[self._missing] = replace(presets[Settings.model_fields["preset"].default], name=self._missing)
        return presets

    @property
    def profile(self) -> Preset:
        """The preset that `preset` names."""
        return self.presets[self.preset]

    def section(self, preset: str, kind: type[Own]) -> Own:
        """A preset's own settings."""
        own = getattr(self, preset)
        assert isinstance(own, kind)
        return own

    @property
    def skips_vote(self) -> bool:
        """Whether `--force`, or the setting that it stands for, was given for any preset."""
        return any(getattr(each, "skip_vote", False) for each in (self.model_extra or {}).values())

    @property
    def limits(self) -> Limits:
        return self.limits_of(self.preset)

    @property
    def replacement_gap(self) -> float:
        """How far a candidate's score must lead a holding's to pay for selling the one and buying the other."""
        return (self.costs.spread_bp + 2 * self.costs.fee_bp) / self.limits.score_worth_bp

    def preset_of(self, name: str | None) -> Preset:
        """The preset of that name, or the current one if it no longer exists."""
        return self.presets.get(name or self.preset) or self.profile

    def limits_of(self, preset: str | None) -> Limits:
        """A preset's limits, with what the user changed."""
        found = self.preset_of(preset)
        changes = self.limit_overrides.model_dump(exclude_unset=True)
        return found.limits.model_copy(update=changes if found.may_short else changes | {"allow_shorts": False})

    def deciding(self) -> dict[str, Any]:
        """The settings that bear on a decision, other than the universe and the roster."""
        names = {"preset", "benchmark", "starting_cash", "costs", "consensus", self.preset}
        return self.model_dump(mode="json", include=names) | {
            "limits": self.limits.model_dump(mode="json"),
            "llm": self.llm.deciding(),
            "execution": self.execution.model_dump(include={"max_price_drift", "limit_margin_bp"}),
        }


@cache
def _sections_of(*presets: Preset) -> type[Section]:
    sections: dict[str, Any] = {each.name: (each.section, each.section()) for each in presets if each.section}
    return create_model("Settings", __base__=Section, **sections)
