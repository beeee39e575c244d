"""Which token is sent, and how long GitHub is left alone."""

from datetime import datetime, timedelta

import pytest

from daydream_assets.demo.stories import populate
from daydream_assets.harvest.evidence import RateLimited
from daydream_assets.harvest.github.connection import Connection
from daydream_assets.harvest.github.server import Server
from daydream_assets.times import now
from tests.support.team import HARVEST

SECONDARY = {"errors": [{"message": "You have exceeded a secondary rate limit."}]}
ALL = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]


@pytest.mark.parametrize(
    ("api", "variables", "chosen"),
    [
        ("https://git.example.test/api/v3", ALL, "GH_ENTERPRISE_TOKEN"),
        ("https://git.example.test/api/v3", [*ALL[:2], ALL[3]], "GITHUB_ENTERPRISE_TOKEN"),
        ("https://git.example.test/api/v3", ALL[:2], "GH_TOKEN"),
        ("https://api.github.com", ALL, "GH_TOKEN"),
        ("https://api.acme.ghe.com", ALL[1:], "GITHUB_TOKEN"),
        ("https://api.github.com", ALL[2:], None),
    ],
)
def test_each_kind_of_server_has_its_own_variables(team, monkeypatch, api, variables, chosen):
    for name in ALL:
        monkeypatch.setenv(name, name if name in variables else "")
    assert Server(api).token == chosen  # no request is made


@pytest.mark.parametrize(("status", "body"), [(200, SECONDARY), (403, SECONDARY), (503, b"")])
def test_a_long_retry_after_stops_the_sweep_and_says_when_to_return(team, world, github, status, body):
    populate(world, ["acme/shop"], runs=2, seed=1)
    github.publish()
    github.api_fault = lambda _: (status, body, {"Retry-After": 900})
    result = team.run(*HARVEST)
    told = datetime.fromisoformat(" ".join(result.err.partition("again after")[2].split()[:2]) + "Z")
    assert (result.json["aborted"], len(github.queries)) == (1, 1)
    assert timedelta(seconds=800) < told - now() <= timedelta(seconds=900)


def test_a_good_answer_that_asks_for_a_pause_is_kept_and_obeyed(team, github):
    github.api_fault = lambda _: (200, {"data": {"a0": None}}, {"Retry-After": 900})
    with Connection(Server(github.url), 0) as connection:
        assert connection.request("{}", divisible=False) == ({"a0": None}, [])
        with pytest.raises(RateLimited):
            connection.request("{}", divisible=False)
    assert len(github.queries) == 1
