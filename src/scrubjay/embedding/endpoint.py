import re
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from scrubjay import remote
from scrubjay.embedding.model import Vector, unit
from scrubjay.errors import ModelBusy, ModelMissing, ModelSlow, TextRefused

MAX_TEXTS = 64
# llama.cpp says so with a 500.
TOO_LARGE = re.compile(r"too large|context (?:length|size)")


class Embedding(BaseModel):
    embedding: list[FiniteFloat]
    # Gemini leaves it out when it is 0.
    index: int = 0


class Embeddings(BaseModel):
    data: list[Embedding]


class Endpoint:
    """Any server with OpenAI's embeddings API. What it is sent has passed the privacy door."""

    batch = 16

    def __init__(self, url: str, model: str, key_file: Path) -> None:
        parts = urlsplit(url)
        self._url = parts._replace(path=parts.path.rstrip("/").removesuffix("/embeddings") + "/embeddings").geturl()
        self._host, self._model = parts.hostname or "", model
        variable = remote.key_variable(url)
        self._where_key = f"Put the key in {key_file}, or in {variable}."
        if (key := remote.read_key(key_file, variable, url)) is None:
            raise ModelMissing(f"The embedding key should be one line of plain ASCII. {self._where_key}")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._client = httpx2.Client(headers=headers, trust_env=not remote.is_local(url))
        self._dimensions: int | None = None
        self._most = MAX_TEXTS

    @property
    def name(self) -> str:
        """With the size of its vectors, once it has answered: some servers run one model whatever is asked for."""
        return f"{self._model}@{self._host}" + (f"/{self._dimensions}" if self._dimensions else "")

    def close(self) -> None:
        self._client.close()

    def embed(self, texts: Sequence[str], seconds: float) -> Vector:
        size = self._most
        return unit(
            np.concatenate([self._fitting(texts[at : at + size], seconds) for at in range(0, len(texts), size)])
        )

    def _fitting(self, texts: Sequence[str], seconds: float) -> Vector:
        """Some servers take only 10 or 32 at a time. If both halves pass, that was why."""
        try:
            return self._ask(texts, seconds)
        except TextRefused:
            if not (half := len(texts) // 2):
                raise
            vectors = np.concatenate([self._fitting(part, seconds) for part in (texts[:half], texts[half:])])
            self._most = min(self._most, half)
            return vectors

    def _ask(self, texts: Sequence[str], seconds: float) -> Vector:
        try:
            response = self._client.post(self._url, json={"model": self._model, "input": list(texts)}, timeout=seconds)
        except httpx2.TimeoutException as error:
            raise ModelSlow(self._fault(f"took over {seconds} s. Use a nearer one, or a local model.")) from error
        # RuntimeError is a client that was closed under a query, when the settings changed.
        except (httpx2.HTTPError, httpx2.InvalidURL, RuntimeError) as error:
            raise ModelMissing(
                self._fault(f"cannot be reached ({type(error).__name__}). Check embeddingUrl.")
            ) from error
        # The reply is never quoted, as it may repeat the text or the key.
        if (status := response.status_code) in (401, 403) or (status == 400 and "API key" in response.text):
            raise ModelMissing(self._fault(f"refused the key (HTTP {status}). {self._where_key}"))
        if status in (429, 503) and (wait := remote.retry_after(response.headers)):
            until = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(time.time() + wait))
            asked = f"asked for a pause until {until} (HTTP {status}). To try sooner, run `scrubjay stop`."
            raise ModelBusy(self._fault(asked), wait)
        if status != 200:
            fault = TextRefused if status in (400, 413, 422) or TOO_LARGE.search(response.text) else ModelMissing
            raise fault(self._fault(f"answered HTTP {status}. Check embeddingUrl, embeddingModel and your quota."))
        return self._vectors(response.content, len(texts))

    def _vectors(self, body: bytes, count: int) -> Vector:
        try:
            data = sorted(Embeddings.model_validate_json(body).data, key=lambda each: each.index)
        except ValidationError:
            data = []
        sizes = {len(each.embedding) for each in data} | {self._dimensions} - {None}
        if len(data) != count or len(sizes) != 1 or 0 in sizes:
            raise ModelMissing(self._fault("did not answer with a vector for each text. Check embeddingUrl."))
        self._dimensions = sizes.pop()
        return np.array([each.embedding for each in data], np.float32)

    def _fault(self, what: str) -> str:
        return f"Search goes by keyword: the embedding endpoint at {self._host} {what}"
