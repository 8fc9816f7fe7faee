"""Train the networks that weigh a correction, and rewrite capture/claims/weights.npz. It needs `jax` and `optax`.

    python benchmarks/fit_corrections.py [FILE]

Run it after any change to what they are shown. To set the thresholds in verdict.py, train on a part of the tuning set
and score the rest.
"""

import random
import sys
from collections import Counter
from pathlib import Path

import jax
import numpy as np
import optax
from corrections import DATA, embed, meeting, read, strangers

from scrubjay.capture.claims.features import DIMENSIONS, Features, features_of
from scrubjay.capture.claims.network import HEADS, LAYERS, WEIGHTS, forward
from scrubjay.capture.claims.pair import Pair

NETWORKS, WIDTH, WORD_WIDTH, EPOCHS, BATCH = 8, 48, 16, 14, 32
# With rarer words, it learns the subjects of the set by heart.
MIN_USES = 120
WORDS_HIDDEN, VECTORS_HIDDEN, WITHOUT_MODEL = 0.1, 0.4, 0.25
# Strangers have no labels, and two that are this alike often do contradict each other.
STRANGERS, TOO_ALIKE = 2000, 0.55


def examples(cases):
    """Of a text with several claims, the label is taken to be about the two with most in common."""
    for case in cases:
        if pairs := [Pair(earlier.reading, later.reading) for earlier, later in meeting(case, "fact")]:
            yield max(pairs, key=lambda pair: len(pair.old.parts & pair.new.parts)), case["replaces"]
    apart = [both for both in strangers(cases) if np.dot(*embed([each.text for each in both])) < TOO_ALIKE]
    yield from ((Pair(old.reading, new.reading), False) for old, new in random.Random(0).sample(apart, STRANGERS))


def initial(rng, sample, words):
    relations = sample.relations.shape[-1]
    shapes = {
        "meaning": (DIMENSIONS, WORD_WIDTH),
        "input": (2 * WORD_WIDTH + sample.roles.shape[1], WIDTH),
        "pooled": (2 * WIDTH + len(sample.overall), WIDTH),
        "odds": (WIDTH, 1),
    }
    for layer in range(LAYERS):
        shapes[f"heads{layer}"], shapes[f"bias{layer}"] = (WIDTH, 3 * WIDTH), (relations, HEADS)
        shapes[f"heard{layer}"] = WIDTH + HEADS * relations, WIDTH
        shapes[f"up{layer}"], shapes[f"down{layer}"] = (WIDTH, 2 * WIDTH), (2 * WIDTH, WIDTH)
    weights = {"words": rng.normal(0, 0.1, (words, WORD_WIDTH))}
    for name, (inputs, outputs) in shapes.items():
        spread = 1.5 if "bias" in name else 0.3 if name == "meaning" else 0.7 / inputs**0.5
        weights[name] = np.vstack([np.zeros(outputs), rng.normal(0, spread, (inputs, outputs))])
    return {name: array.astype(np.float32) for name, array in weights.items()}


def padded(batch, rng):
    """To one of a few lengths, since each is compiled anew."""
    lengths = np.array([len(each.words) for each in batch])
    length = -(-lengths.max() // 8) * 8
    shapes = [
        (len(batch), *[length] * axes, *a.shape[axes:]) for a, axes in zip(batch[0], (1, 1, 1, 2, 0), strict=True)
    ]
    features = Features(*(np.zeros(shape, array.dtype) for shape, array in zip(shapes, batch[0], strict=True)))
    for at, each in enumerate(batch):
        for whole, array in zip(features, each, strict=True):
            whole[(at, *map(slice, array.shape))] = array
    features.words[rng.random(features.words.shape) < WORDS_HIDDEN] = 0
    features.vectors[rng.random(features.words.shape) < VECTORS_HIDDEN] = 0
    return features, np.arange(length) < lengths[:, None]


def train(features, labels, words):
    """Each of `features` is with the embedding model, and without."""
    batches, lengths = len(labels) // BATCH, np.array([len(each.words) for each, _ in features])
    rate = optax.cosine_onecycle_schedule(EPOCHS * batches, 0.002, 0.15)
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adamw(rate, weight_decay=0.3))

    def loss(weights, batch, present, labels):
        odds = jax.vmap(forward, (None, 0, 0))(weights, batch, present)
        return optax.sigmoid_binary_cross_entropy(odds, 0.01 + 0.98 * labels).mean()

    @jax.jit
    def step(weights, state, *batch):
        updates, state = optimiser.update(jax.grad(loss)(weights, *batch), state, weights)
        return optax.apply_updates(weights, updates), state

    for rng in map(np.random.default_rng, range(NETWORKS)):
        state = optimiser.init(weights := initial(rng, features[0][0], words))
        for _ in range(EPOCHS):
            by_length = np.argsort(lengths + 4 * rng.random(len(lengths)))
            for chosen in rng.permutation(by_length[: batches * BATCH].reshape(-1, BATCH)):
                batch = [features[at][int(rng.random() < WITHOUT_MODEL)] for at in chosen]
                weights, state = step(weights, state, *padded(batch, rng), labels[chosen])
        yield weights


def main(file=DATA / "pairs-tuning.jsonl"):
    pairs, labels = zip(
        *[each for each in examples(read(Path(file))) if each[0].old.terms and each[0].new.terms], strict=True
    )
    uses = Counter(word for pair in pairs for word in {term.written for term in pair.old.terms + pair.new.terms})
    words = ["", *sorted(word for word, count in uses.items() if count >= MIN_USES)]
    vocabulary = {word: at for at, word in enumerate(words)}
    features = [[features_of(pair, vocabulary, model) for model in (embed, None)] for pair in pairs]
    networks = list(train(features, np.array(labels, np.float32), len(words)))
    arrays = {name: np.stack([each[name] for each in networks]).astype(np.float16) for name in networks[0]}
    np.savez_compressed(WEIGHTS, vocabulary=words, **arrays)


if __name__ == "__main__":
    main(*sys.argv[1:])
