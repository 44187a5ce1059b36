"""Give the wheel its dependencies from requirements.txt, so that they are listed once."""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class RequirementsHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        runtime, _, _ = Path(self.root, "requirements.txt").read_text().partition("# Development")
        metadata["dependencies"] = [line.partition("#")[0].strip() for line in runtime.strip().splitlines()]
