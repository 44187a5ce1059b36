"""JSON from dataclasses, pydantic models and NumPy arrays."""

from typing import Any

import numpy as np
import orjson
from pydantic import BaseModel


def to_json(value: Any) -> bytes:
    """Non-finite numbers become null."""
    return orjson.dumps(value, default=_simpler, option=orjson.OPT_SERIALIZE_NUMPY)


def _simpler(value: Any) -> Any:
    if isinstance(value, np.ndarray):  # orjson writes only contiguous arrays that have an axis
        return (
            value.item() if value.ndim == 0 else value.tolist() if value.flags.c_contiguous else value.copy()
        )
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise TypeError(type(value))
