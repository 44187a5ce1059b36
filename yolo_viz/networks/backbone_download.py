"""Fetch the pretrained backbone from Hugging Face, and give up when nothing arrives."""

import io
import os
import threading
import time
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from yolo_viz.errors import InputError

REPOSITORY, WEIGHTS_FILE = "timm/resnet18.a1_in1k", "model.safetensors"
SILENT_SECONDS = 30.0


def downloaded_backbone() -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # that transport can report no progress until the end
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache  # slow to import
    from huggingface_hub.utils import tqdm

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE), str):
        return Path(cached)
    constants.DOWNLOAD_CHUNK_SIZE = 2**18  # by default a slow line says nothing for 10 MB
    heard, fetched = time.monotonic(), Future[str]()

    class Heartbeat(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(file=io.StringIO(), disable=True)

        def update(self, n: float | None = 1) -> None:
            nonlocal heard
            heard = time.monotonic()

    def fetch() -> None:
        try:
            fetched.set_result(hf_hub_download(REPOSITORY, WEIGHTS_FILE, tqdm_class=Heartbeat))
        except Exception as error:  # the hub's errors and its HTTP client's share no base
            fetched.set_exception(error)

    # The hub's client retries for minutes, and would hear no request to stop meanwhile.
    threading.Thread(target=fetch, daemon=True).start()
    while not wait([fetched], timeout=0.1).done:
        if time.monotonic() - heard > SILENT_SECONDS:
            raise _not_fetched(f"nothing arrived for {SILENT_SECONDS:.0f} s")
    if error := fetched.exception():
        raise _not_fetched(type(error.__cause__ or error).__name__)
    return Path(fetched.result())


def _not_fetched(cause: str) -> InputError:
    return InputError(
        f"{REPOSITORY} could not be fetched from Hugging Face ({cause}). Connect to the internet once, or "
        f"put its {WEIGHTS_FILE} in a folder and give that as the backbone"
    )
