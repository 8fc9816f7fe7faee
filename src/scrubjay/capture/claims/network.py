"""A few small transformers read both statements at once, and their log-odds are averaged.

`benchmarks/fit_corrections.py` trains them, by running this same code on JAX's arrays.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .features import Embed, Features, features_of
from .pair import Pair

WEIGHTS = Path(__file__).with_name("weights.npz")
LAYERS, HEADS = 2, 4


def odds_of(pair: Pair, embed: Embed | None) -> float:
    """That the later replaces the earlier."""
    vocabulary, networks = trained()
    features = features_of(pair, vocabulary, embed)
    return float(np.mean([forward(weights, features, np.ones(len(features.words), bool)) for weights in networks]))


@cache
def trained() -> tuple[dict[str, int], list[dict[str, Any]]]:
    with np.load(WEIGHTS) as stored:
        vocabulary = {word: at for at, word in enumerate(stored["vocabulary"].tolist())}
        arrays = {name: stored[name].astype(np.float32) for name in stored.files if name != "vocabulary"}
    return vocabulary, [dict(zip(arrays, each, strict=True)) for each in zip(*arrays.values(), strict=True)]


def forward(weights: Mapping[str, Any], features: Features, present: Any) -> Any:
    """`present` is false for padding."""
    xp, count = present.__array_namespace__(), len(present)

    def dense(name: str, *inputs: Any) -> Any:
        return xp.concat(inputs, axis=-1) @ weights[name][1:] + weights[name][0]

    def normal(x: Any) -> Any:
        return x / xp.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5)

    x = dense("input", weights["words"][features.words], features.roles, dense("meaning", features.vectors))
    for layer in range(LAYERS):
        query, key, value = dense(f"heads{layer}", normal(x)).reshape(count, 3, HEADS, -1).transpose(1, 2, 0, 3)
        scores = query @ key.mT / key.shape[-1] ** 0.5 + dense(f"bias{layer}", features.relations).transpose(2, 0, 1)
        scores = xp.where(present, scores, -1e4)
        attention = xp.exp(scores - scores.max(axis=-1, keepdims=True))
        attention = attention / attention.sum(axis=-1, keepdims=True)
        heard = (attention @ value).transpose(1, 0, 2), attention.transpose(1, 0, 2) @ features.relations
        x = x + dense(f"heard{layer}", *(each.reshape(count, -1) for each in heard))
        x = x + dense(f"down{layer}", xp.maximum(dense(f"up{layer}", normal(x)), 0))
    x = normal(x)
    pooled = present @ x / present.sum(), xp.where(present[:, None], x, -1e4).max(axis=0)
    return dense("odds", xp.maximum(dense("pooled", *pooled, features.overall), 0))[0]
