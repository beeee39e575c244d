"""Rebuilds the weights and prints the figures: `python -m tests.replies.train PUBLIC_FILE [SAMPLE_FILE]`."""

import argparse
import json
import zlib
from collections import Counter
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from daydream_assets.annotation.replies.features import features_of
from daydream_assets.annotation.replies.model import WEIGHTS_FILE, Model, Side
from tests.replies.examples import (
    Example,
    development_examples,
    held_out_examples,
    read_labelled,
    training_examples,
    written_examples,
)
from tests.replies.figures import figures_of

FOLDS = 10
INVERSE_PENALTY = 1.5
MIN_REPLIES_PER_FEATURE = 2


def fit(examples: list[Example]) -> Model:
    rows = [features_of(example.text) for example in examples]
    counts = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: value for name, value in row.items() if counts[name] >= MIN_REPLIES_PER_FEATURE} for row in rows
    )
    regression = LogisticRegression(C=INVERSE_PENALTY, tol=1e-8, max_iter=2000)
    regression.fit(matrix, [example.stance for example in examples])
    weights = dict(zip(vectorizer.feature_names_, map(_against_neither, regression.coef_.T), strict=True))
    return Model(biases=_against_neither(regression.intercept_), weights=weights)


def _against_neither(scores: list[float]) -> tuple[float, float]:
    agree, dispute, neither = map(float, scores)
    return round(agree - neither, 2) + 0.0, round(dispute - neither, 2) + 0.0  # adding zero turns -0.0 into 0.0


def cross_validate(examples: list[Example]) -> dict[Example, Side | None]:
    """Each reply as read by a model that did not see it. Equal texts share a fold."""
    folds = {example: zlib.crc32(example.text.lower().encode()) % FOLDS for example in examples}
    models = [fit([example for example in examples if folds[example] != fold]) for fold in range(FOLDS)]
    return {example: models[fold].side(features_of(example.text)) for example, fold in folds.items()}


def report(title: str, readings: list[tuple[str | None, str]]) -> None:
    print(f"{title}, {len(readings)} replies: {figures_of(readings)}")
    for side in ("agree", "dispute"):
        print(f"  {side}: {figures_of(readings, (side,))}")


def save(model: Model) -> None:
    """One weight a line, so that a diff shows what retraining changed."""
    weights = ",\n".join(json.dumps({name: pair}, ensure_ascii=False)[1:-1] for name, pair in model.weights.items())
    head = json.dumps({"biases": model.biases})[:-1]
    WEIGHTS_FILE.write_text(f'{head}, "weights": {{\n{weights}\n}}}}\n', encoding="utf-8")


def main() -> None:
    options = _options()
    real, written = training_examples(options.public_file), written_examples()
    model = fit(real + written)
    save(model)
    sides = cross_validate(real + written)
    for name, examples in (("real", real), ("written", written)):
        report(f"Cross-validated, {name}", [(sides[example], example.stance) for example in examples])
    report("Development", _read_by(model, development_examples()))
    if options.sample_file:
        report("Sample", _read_by(model, read_labelled(options.sample_file)))
    if options.held_out:
        report("Held out", _read_by(model, held_out_examples(options.public_file)))


def _read_by(model: Model, examples: list[Example]) -> list[tuple[str | None, str]]:
    return [(model.side(features_of(example.text)), example.stance) for example in examples]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("public_file", type=Path, help="replies-public.jsonl")
    parser.add_argument("sample_file", type=Path, nargs="?", help="labelled replies to score, never trained on")
    parser.add_argument("--held-out", action="store_true", help="also score the held-out third; never tune on it")
    return parser.parse_args()


if __name__ == "__main__":
    main()
