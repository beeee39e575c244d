import re

from daydreamd.common.storage import digest
from tests.support.checkout import ROOT

# A changed prompt needs a new version in its header, and a new line here. Lines are never edited.
PROMPTS = {
    ("critic", 1): "1e09d70c536b64f0",
    ("judge", 1): "552f62600b67fb3f",
    ("judge_change", 1): "87a315b90c834b89",
    ("judge_match", 1): "3d4e73529f6682e1",
    ("generate", 1): "89182e09877342c7",
    ("cards", 1): "8b426eb0d0d7b674",
    ("critic_single", 1): "87694c87f5f5689f",
    ("generate_pair", 1): "14a7fe0ff405a400",
    ("generate_single", 1): "aa9193dde8eeaea2",
    ("generate_single_strict", 1): "87f93fb1ea31425a",
    ("dream", 1): "bef088bb7ed1c36d",
    ("dream_critic", 1): "88224cf9eeb79021",
    ("gists", 1): "8670faae6fe01556",
    ("scout", 1): "acd48007af2a4c36",
    ("match_gold", 1): "ca8b1c08ca563e23",
}


def test_a_prompt_changes_only_with_its_version():
    for file in (ROOT / "prompts").glob("*.md"):
        text = file.read_text(encoding="utf-8")
        version = re.match(rf"<!-- prompt: {file.stem} \| version: (\d+) \| role: .+ \| model: .+ -->\n", text)[1]
        assert PROMPTS.get((file.stem, int(version))) == digest(text)[:16], file.name
