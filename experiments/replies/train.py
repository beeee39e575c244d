"""Rebuilds the reply model's weights, and prints how well it reads. See docs/replies.md."""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cache
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from daydream_assets.annotation.replies.features import features_of
from daydream_assets.annotation.replies.model import WEIGHTS_FILE, Model
from daydream_assets.annotation.replies.reading import read_features
from experiments.replies.examples import Example, development_examples, examples_by_split, labels_of, written_examples
from experiments.replies.figures import Readings, report
from experiments.replies.sources import awesome_reviewers_replies, zeta_replies

FOLDS = 5
REPLY_WEIGHT = 0.5  # as `C` would, which scikit-learn 1.10 replaces with an option that 1.9 lacks
MIN_REPLIES_PER_FEATURE = 3
MIN_WEIGHT = 0.15  # smaller ones change next to no reading, and would double the file

cached_features = cache(features_of)


def fit(examples: list[Example]) -> Model:
    rows = [cached_features(example.text) for example in examples]
    counts = Counter(name for row in rows for name in row)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: value for name, value in row.items() if counts[name] >= MIN_REPLIES_PER_FEATURE} for row in rows
    )
    regression = LogisticRegression(solver="newton-cg", tol=1e-8)
    regression.fit(matrix, [example.stance for example in examples], sample_weight=REPLY_WEIGHT)
    weights = zip(vectorizer.feature_names_, map(_against_neither, regression.coef_.T), strict=True)
    kept = {name: weight for name, weight in weights if max(map(abs, weight)) >= MIN_WEIGHT}
    return Model(biases=_against_neither(regression.intercept_), weights=kept)


def _against_neither(scores: Iterable[float]) -> list[float]:
    agree, dispute, neither, statement = map(float, scores)
    return [round(score - neither, 2) + 0.0 for score in (agree, dispute, statement)]  # adding 0 turns -0.0 into 0.0


def read_all(examples: Iterable[Example], model: Model) -> Readings:
    return [(read_features(cached_features(example.text), model), example.stance) for example in examples]


def cross_validate(sets: Mapping[str, list[Example]]) -> dict[str, Readings]:
    """Each reply as read by a model that did not see it."""
    examples = [example for each in sets.values() for example in each]
    models = [fit([example for example in examples if _fold(example) != fold]) for fold in range(FOLDS)]
    return {name: [read_all([one], models[_fold(one)])[0] for one in each] for name, each in sets.items()}


def _fold(example: Example) -> int:
    """Equal texts share a fold."""
    return zlib.crc32(example.text.lower().encode()) % FOLDS


def save(model: Model) -> None:
    """One feature a line, so that a diff shows what retraining changed."""
    lines = (
        json.dumps({name: each}, ensure_ascii=False, separators=",:")[1:-1] for name, each in model.weights.items()
    )
    head, weights = json.dumps({"biases": model.biases})[:-1], ",\n".join(lines)
    WEIGHTS_FILE.write_text(f'{head}, "weights": {{\n{weights}\n}}}}\n', encoding="utf-8")


def _splits_of(source: str, clone: Path, find: Callable[[Path, Set[str]], dict[str, str]]) -> dict[str, list[Example]]:
    labels = labels_of(source)
    try:
        return examples_by_split(labels, find(clone, {label["id"] for label in labels}))
    except KeyError as missing:
        raise SystemExit(f"{clone} lacks {missing}. Is it a `git clone --mirror` of {source}?") from None


def main() -> None:
    options = _options()
    real = {
        "awesome-reviewers": _splits_of("awesome-reviewers", options.awesome_reviewers, awesome_reviewers_replies),
        "Zeta": _splits_of("Zeta", options.zeta, zeta_replies),
    }
    training = {source: splits["training"] for source, splits in real.items()} | {"written": written_examples()}
    model = fit([example for examples in training.values() for example in examples])
    save(model)
    for name, readings in cross_validate(training).items():
        print(report(f"Cross-validated, {name}", readings))
    print(report("Development", read_all(development_examples(), model)))
    if options.held_out:
        for source, splits in real.items():
            print(report(f"Held out, {source}", read_all(splits["held_out"], model)))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("awesome_reviewers", type=Path, help="a clone of baz-scm/awesome-reviewers")
    parser.add_argument("zeta", type=Path, help="a mirror clone of Lucent-Financial-Group/Zeta")
    parser.add_argument("--held-out", action="store_true", help="also score the held-out replies; never tune on them")
    return parser.parse_args()


if __name__ == "__main__":
    main()
