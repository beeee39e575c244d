import hashlib
import subprocess

from daydream_assets.annotation.replies.features import features_of
from daydream_assets.annotation.replies.reading import read_features
from experiments.replies.examples import written_examples
from experiments.replies.sources import zeta_replies
from experiments.replies.train import fit

ARCHIVED = """### Thread 1: a.py:3 (resolved)

**@reviewer** (2026-01-01T00:00:00Z):

Close the file.

**@author** (2026-01-02T00:00:00Z):

The caller closes it.

## General comments
"""


def test_a_model_trained_on_a_sample_reads_plain_replies():
    model = fit(written_examples()[::4])
    sides = [read_features(features_of(reply), model).side for reply in ("Good catch, fixed.", "By design.", "Why?")]
    assert sides == ["agree", "dispute", None]


def test_an_archived_reply_is_found_by_its_id(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    store = ["git", "-C", tmp_path, "hash-object", "-w", "--stdin"]
    blob = subprocess.check_output(store, input=ARCHIVED, text=True).strip()
    key = f"{blob}:{hashlib.sha256(b'The caller closes it.').hexdigest()[:8]}"
    assert zeta_replies(tmp_path, {key})[key] == "The caller closes it."
