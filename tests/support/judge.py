"""A stand-in for the `claude` program, and a reply that only a judge can read."""

import sys

from daydream_assets.demo.review import MAINTAINER
from tests.support.exports import KEY
from tests.support.team import read_jsonl

UNCLEAR = f"Hm, @{MAINTAINER}, is {KEY} what the router would do?"
CLAUDE = f"""#!{sys.executable}
import json, pathlib, sys
here = pathlib.Path(__file__).parent
with (here / "prompts").open("a") as log:
    print(json.dumps(sys.stdin.read()), file=log)
usage = {{"inputTokens": 10, "outputTokens": 5}}
envelope = {{"type": "result", "subtype": "success", "is_error": False, "stop_reason": "end_turn", "total_cost_usd": 1}}
print(json.dumps(envelope | {{"result": (here / "answer").read_text(), "modelUsage": {{"claude-haiku-9": usage}}}}))
"""


class Claude:
    def __init__(self, folder):
        self.folder = folder
        (folder / "claude").write_text(CLAUDE)
        (folder / "claude").chmod(0o755)
        (folder / "prompts").touch()
        self.answers('{"sides": {"1": "dispute", "2": "dispute"}}')

    def answers(self, text):
        (self.folder / "answer").write_text(text)

    @property
    def prompts(self):
        return read_jsonl(self.folder / "prompts")


def unclear(world):
    return world.review().open_pull().post(0).reply(0, UNCLEAR).merge()
