"""Loads the embedding model of the `semantic` extra. Without a working model, matching compares words instead."""

import logging
import threading
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

import numpy as np
from django.conf import settings
from numpy.typing import NDArray
from platformdirs import user_cache_path

from procedures_app.core.ranking.terms import is_mostly_latin

_ENGLISH_ONLY = ("all-minilm", "-en-", "-en/")
_FIRST_WAIT = 30  # Callers wait for the model only for this many seconds after loading begins.
_RETRY_AFTER = 300
_log = logging.getLogger(__name__)


class Model:
    def __init__(self, name: str) -> None:
        self.name = name
        self.problem = ""
        self._engine: Any = None
        self._lock = threading.Lock()
        self._loading: threading.Thread | None = None
        self._began = 0.0

    def is_ready(self, *, wait: float = _FIRST_WAIT) -> bool:
        """Whether the model is loaded. Loading starts here, in its own thread, because a download may hang."""
        if self._engine is not None:
            return True
        with self._lock:
            is_due = time.monotonic() - self._began > _RETRY_AFTER
            if self._loading is None or (is_due and not self._loading.is_alive()):
                self._began, self._loading = time.monotonic(), threading.Thread(target=self._load, daemon=True)
                self._loading.start()
        if not self.problem:
            self._loading.join(max(0.0, min(wait, self._began + _FIRST_WAIT - time.monotonic())))
        return self._engine is not None

    def understands(self, text: str) -> bool:
        """Whether the model suits the text's script. To an English model, all texts in another script look alike."""
        return is_mostly_latin(text) or not any(mark in f"{self.name.lower()}/" for mark in _ENGLISH_ONLY)

    def embed(self, texts: list[str]) -> NDArray[np.float32]:
        # One at a time: padding a batch to its longest text costs more on a CPU than batching saves.
        vectors = np.array(list(self._engine.embed(texts, batch_size=1)), np.float32)
        return cast(NDArray[np.float32], vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def _load(self) -> None:
        try:
            self._engine, self.problem = _engine(self.name), ""
        except Exception as error:
            _log.warning("The embedding model %s could not be loaded: %s", self.name, error)
            self.problem = f"The embedding model could not be loaded ({type(error).__name__}). See the server's log."


def _engine(name: str) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    folder = Path(name).expanduser()
    if name.lower() not in {known["model"].lower() for known in TextEmbedding.list_supported_models()}:
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=0)
    local = str(folder) if folder.is_dir() else None
    return TextEmbedding(name, str(user_cache_path("proclib")), threads=1, specific_model_path=local)


@cache
def _model(name: str) -> Model | None:
    return Model(name) if name.lower() != "none" and find_spec("fastembed") else None


def configured() -> Model | None:
    return _model(settings.PROCLIB_EMBEDDING_MODEL)


def status() -> dict[str, str]:
    model = configured()
    if model is None:
        return {"method": "words", "problem": ""}
    if model.is_ready(wait=2):
        return {"method": "semantic", "problem": ""}
    return {"method": "words", "problem": model.problem or "The embedding model is still loading."}
