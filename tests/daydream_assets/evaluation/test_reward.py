import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

from daydream_assets.corpus.export.answers import NO_FINDINGS, write_answer
from daydream_assets.corpus.export.rows import Remark
from daydream_assets.evaluation.reward import review_reward
from tests.daydream_assets.evaluation.reviews import INJECTION, LEAK, NAMING, TIMEOUT, UNHEARD_OF

ACCEPTED = [TIMEOUT, INJECTION]


def reward(answer, accepted=ACCEPTED, rejected=(NAMING,)):
    text = answer if isinstance(answer, str) else write_answer(answer)
    (earned,) = review_reward([text], *msgspec.to_builtins([[accepted], [rejected]]))
    return earned


WORSE = {
    "silence": [],
    "half of it": [TIMEOUT],
    "a vague comment on every line": [Remark(f.path, n, "This may fail", "") for f in ACCEPTED for n in range(1, 99)],
    "the right words on every line": [replace(f, line=n) for f in ACCEPTED for n in range(1, 99)],
    "a repeated finding": [*ACCEPTED, TIMEOUT],
    "a rejected finding too": [*ACCEPTED, NAMING],
    "the right words in another file": [replace(f, path="shop/cart.py") for f in ACCEPTED],
    "the right words far away": [replace(f, line=f.line + 100) for f in ACCEPTED],
    "the right words a little way off": [replace(f, line=f.line + 5) for f in ACCEPTED],
    "the right words with no line": [replace(f, line=None) for f in ACCEPTED],
    "the wrong words in the right place": [replace(LEAK, path=f.path, line=f.line) for f in ACCEPTED],
}


@pytest.mark.parametrize("name", WORSE)
def test_nothing_scores_as_well_as_the_true_answer(name):
    assert -1 <= reward(WORSE[name]) < reward(ACCEPTED) == 1


def test_the_order_of_imperfect_answers():
    answers = [[TIMEOUT], [TIMEOUT, UNHEARD_OF], [TIMEOUT, NAMING], [], [NAMING], "Hmm."]
    assert list(map(reward, answers)) == pytest.approx([2 / 3, 1 / 2, 1 / 4, 0, -1 / 3, -1])


def test_silence_wins_on_a_clean_diff():
    assert [reward(answer, [], []) for answer in (NO_FINDINGS, [UNHEARD_OF], "")] == [1, 0, -1]


def test_saying_a_rejected_finding_again_and_again_does_not_water_it_down():
    assert reward([NAMING] * 5) < reward([NAMING]) < 0


def test_a_finding_said_twice_does_not_earn_its_twin_further_down():
    twins = [TIMEOUT, replace(TIMEOUT, line=24)]
    assert reward([TIMEOUT, TIMEOUT], twins) < reward([TIMEOUT], twins) < reward(twins[::-1], twins) == 1


def test_other_words_and_gits_prefix_earn_it_all():
    answer = "1. **b/shop/feed.py:13**: Set a timeout on this request, or a stalled server blocks the worker."
    assert reward(answer, [TIMEOUT]) == 1


def test_it_takes_the_arguments_of_trls_trainer():
    said = [[{"role": "assistant", "content": text}] for text in (write_answer([LEAK]), NO_FINDINGS, None)]
    columns = {"accepted_findings": [[msgspec.to_builtins(LEAK)]] * 3, "rejected_findings": [[]] * 3, "id": ["a"] * 3}
    others = {"prompts": ["Review"] * 3, "completion_ids": [[1]] * 3, "trainer_state": None}
    assert review_reward(completions=said, **columns, **others) == [1, 0, -1]


def test_its_import_is_light():
    program = "import sys, daydream_assets.evaluation.reward; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"dagster", "pydantic", "numpy", "scipy", "polars", "daydreamd"}.intersection(loaded)
