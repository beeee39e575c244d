import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daydream_assets.privacy import Logins, Scrubber
from daydreamd.common.redaction import MARK
from tests.daydreamd.common.redaction.test_code import ANY_PASSWORD
from tests.daydreamd.common.redaction.test_tokens import FOOTER, HEADER, NOISE, TOKENS

LOGINS = Logins(["jane-doe", "test", "Alice", "github-actions"], ["jane-doe/shop"], ["alice/tidy-up"])


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Thanks @jane-doe, @test and @alice.", "Thanks @reviewer, @reviewer and @reviewer."),
        ("@alice\nplease look", "@reviewer\nplease look"),
        ("On branch jane-doe/fix-login", "On branch reviewer/fix-login"),
        ("fix/Jane-Doe/login and jane-doe-patch-1", "fix/reviewer/login and reviewer-patch-1"),
        ("## alice/tidy-up...origin/alice/other", "## reviewer/tidy-up...origin/reviewer/other"),
        ("/home/alice/shop, https://github.com/alice", "/home/reviewer/shop, https://github.com/reviewer"),
        ('{\\"login\\":\\"alice\\"} TODO(alice)', '{\\"login\\":\\"reviewer\\"} TODO(reviewer)'),
        ("Author: J <jane.d+git@mail.acme.co.uk>.", "Author: J <someone@example.com>."),
        ("+12+jd@users.noreply.github.com", "+someone@example.com"),
        ("to:\\nbob@acme.io\\n", "to:\\nsomeone@example.com\\n"),
        ("[mail](mailto:bob@acme.de)", "[mail](mailto:someone@example.com)"),
    ],
)
def test_a_person_is_not_named(text, clean):
    assert Scrubber(LOGINS).json({"content": text}) == {"content": clean}


@pytest.mark.parametrize(
    "text",
    [
        "+    @Test\n+    void saves() {}",
        "@Test public void saves() {}",
        "Add `@Test`, or @Test(timeout = 5): @Test is missing.",
        '@test "it saves" {',
        "run test/unit and alice/wonderland.txt; test the user",
        'import "github.com/jane-doe/tools"; see jane-doe/shop#4',
        "package-ecosystem: github-actions",
        "git@github.com:acme/shop.git and ssh://deploy@acme.io/shop and scp a deploy@acme.io:/srv",
        "+@pytest.mark.it\\n@app.route\n12→@cli.group",
        "pkg@1.2.3 actions/checkout@v4.1 logo@2x.png next@canary.js getty@tty1.service",
        "weights@inputs.T, this@Outer.name(), ada@example.com",
    ],
)
def test_code_that_looks_like_a_person_stays(text):
    assert Scrubber(LOGINS).text(text) == text


@pytest.mark.parametrize(
    ("value", "clean"),
    [
        ({"password": "open sesame now"}, {"password": MARK}),
        ({"env": [{"name": "DB_PASS", "value": "tulip"}]}, {"env": [{"name": "DB_PASS", "value": MARK}]}),
        (["tool", "--password", "tulip", "go"], ["tool", "--password", MARK, "go"]),
        ({"password": {"type": "string"}, "secret": "string"}, {"password": {"type": "string"}, "secret": "string"}),
        ({"author": "alice", "target": "alice"}, {"author": "reviewer", "target": "alice"}),
        ({TOKENS[0]: 2**63}, {MARK: str(2**63)}),
    ],
)
def test_a_field_s_name_speaks_for_its_value(value, clean):
    assert Scrubber(LOGINS).json(value) == clean


PIECES = [*(form.replace("§", "tulip") for form in ANY_PASSWORD), *TOKENS[:2], HEADER, NOISE[:64], FOOTER, "f(x);", ""]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, "@alice", "bob@acme.io"]), max_size=6))
def test_strings_scanned_together_come_out_as_they_do_one_by_one(texts):
    together, singly = Scrubber(LOGINS), Scrubber(LOGINS)
    assert (together.json(texts), together.redactions) == (list(map(singly.text, texts)), singly.redactions)
