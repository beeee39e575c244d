import json
import re

import pytest

from tests.support.providers import canned, chat
from tests.support.vaults import Writer, write

ROLES = {"<gists-": "scout", "<proposal-": "critic", "<note-a-": "generator", "": "gists"}


class Provider:
    """A paid provider. `replies` holds, by role, what takes a prompt and gives text or a whole reply."""

    def __init__(self, server):
        self.replies = dict.fromkeys(ROLES.values(), canned)
        self.prompts = {role: [] for role in ROLES.values()}
        self.models, self.context, self.requests = {}, None, server.requests
        server.respond = self.respond

    def respond(self, request):
        if not request.body:
            return 200, {"data": [{"id": "m", "context_length": self.context}]}
        prompt = request.body["messages"][0]["content"]
        role = next(role for tag, role in ROLES.items() if tag in prompt)
        self.prompts[role].append(prompt)
        self.models[role] = request.body["model"]
        reply = self.replies[role](prompt)
        return chat(reply) if isinstance(reply, str) else reply

    def name(self, *pairs):
        """Has the scout name these pairs of the notes' numbers, whether or not it was shown them."""

        def scout(prompt):
            line = shown(prompt)
            entries = [
                {"a": line.get(a, 999), "b": line.get(b, 999), "reason": f"Reason {a}-{b}.", "strength": 4}
                for a, b in pairs
            ]
            return json.dumps({"pairs": entries})

        self.replies["scout"] = scout

    def notes_sent(self):
        return [number for prompt in self.prompts["gists"] for number in numbers_in(prompt)]

    def forget(self):
        for prompts in self.prompts.values():
            prompts.clear()


def numbers_in(prompt):
    return sorted({int(number) for number in re.findall(r"Entry(\d+)", prompt)})


def shown(prompt):
    """The line on which the scout sees each note."""
    return {int(note): int(line) for line, note in re.findall(r"^(\d+)\. .*?Entry(\d+)", prompt, re.MULTILINE)}


def numbered(result):
    return [tuple(sorted(int(re.search(r"\d+(?=\.md)", name)[0]) for name in pair)) for pair in result.pairs]


def numbered_notes(folder, count):
    """Each opens with its own number, so that it can be told in any prompt."""
    texts = Writer().vault(count, subjects=4, planted=3)[0]
    return write(folder, {path: f"Entry{number} {text}" for number, (path, text) in enumerate(texts.items())})


@pytest.fixture
def vault(tmp_path):
    return numbered_notes(tmp_path / "vault", 12)


@pytest.fixture
def provider(server):
    return Provider(server)


@pytest.fixture
def night(cli, vault, provider):
    def run(*arguments, n=3, path=vault):
        return cli("dream", path, "--backend", "openrouter", "--model", "m", "--n", n, "--json", *arguments)

    return run
