"""Searching lessons and notes."""

from pathlib import Path

from swarm_pipeline.core.settings.section import Section


class MemorySettings(Section):
    model_folder: Path | None = None  # holds tokenizer.json and model.onnx; unset, they come from Hugging Face
