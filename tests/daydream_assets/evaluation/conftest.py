import pytest

from tests.daydream_assets.evaluation.reviews import write_export
from tests.support.providers import chat


@pytest.fixture
def export(team):
    return write_export(team.root / "export")


@pytest.fixture
def provider(server):
    """`replies` gives text, or a whole reply, for a prompt. Each call costs a cent."""

    def respond(request):
        reply = server.replies(request.body["messages"][0]["content"])
        return chat(reply) if isinstance(reply, str) else reply

    server.respond = respond
    return server
