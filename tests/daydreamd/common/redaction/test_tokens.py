import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from daydreamd.common.redaction import MARK, redact_code

NOISE = "q7Lm2ZxR9vTb4KpW8nYc3HdF6sJg1AeU5oXi0BwN" * 3
# Assembled here so that other scanners find nothing in this file.
TOKENS = [
    "ghp_" + NOISE[:36],
    "github_pat_" + NOISE[:82],
    "glpat-" + NOISE[:20],
    "sk-ant-api03-" + NOISE[:90],
    "sk-proj-" + NOISE[:60],
    "sk-" + NOISE[:48],
    "sk_live_" + NOISE[:24],
    "AKIA" + NOISE[:16].upper(),
    "AIza" + NOISE[:35],
    "xoxb-1234567890-" + NOISE[:24],
    "hf_" + NOISE[:34],
    f"SG.{NOISE[:22]}.{NOISE[:43]}",
    f"eyJ{NOISE[:17]}.eyJ{NOISE[:30]}.{NOISE[:43]}",
]
HEADER, FOOTER = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("frame", ["{}", "é \ud800 `{}`.", 'API_KEY="{}"', "line\\n{}\\n", "+key={}\n"])
def test_a_token_goes_and_its_surroundings_stay(token, frame):
    assert redact_code(frame.format(token)) == (frame.format(MARK), 1)


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("aws_secret_access_key = {}", NOISE[:20] + "/" + NOISE[:19]),
        ('{{"apiKey": "{}"}}', "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
        ("DB_PASSWORD={}\n", "hunter2!"),
        ('password = "{}"', "correcthorse"),
        ("The wifi password is {} for now", "Tr0ub4dor&3"),
        ("**Password:** {}", "Tr0ub4dor&3"),
        ("postgres://app:{}@db/main", "s3cr3t"),
        ("Authorization: Bearer {}", NOISE[:30]),
        ("Authorization: Basic {}", "YWxhZGRpbjpvcGVuc2VzYW1l"),
        ("https://hooks.slack.com/services/T01/B02/{}", NOISE[:24]),
    ],
)
def test_a_labelled_value_goes(frame, secret):
    assert redact_code(frame.format(secret)) == (frame.format(MARK), 1)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\n+", "\n> "])
@pytest.mark.parametrize("footer", [[FOOTER], []])
def test_a_private_key_goes_even_when_cut_short(newline, footer):
    key = newline.join([HEADER, NOISE[:64], NOISE[:64], *footer])
    assert redact_code(f"Found {key} in the diff") == (f"Found {MARK} in the diff", 1)


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3263b5e0c1d94f7a8b6e5d4c3b2a19087f6e5d4c, see 123e4567-e89b-12d3-a456-426614174000",
        "token = self.oauth2_client.access_token_value",
        "password = request.form['password']",
        "password: Optional[str] = None",
        "password = user1.password",
        'api_key = os.environ["OPENAI_API_KEY"]',
        'api_key = "your-api-key-goes-here-123"',
        "secret = generate_secret_key_base64(32)",
        'cache_key = "3263b5e0c1d94f7a8b6e5d4c3b2a1908"',
        "The password is required, and the token is short-lived-and-rotated.",
        "task-runner-configuration-for-2024-release and risk-assessment2024abcdefghijkl",
        "postgres://user:${DB_PASSWORD}@host and http://localhost:8080/a@b",
        f'if pem.startswith("{HEADER}") and pem.endswith("{FOOTER}"):',
    ],
)
def test_code_and_prose_are_untouched(text):
    assert redact_code(text) == (text, 0)


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.sampled_from([*TOKENS, "password:", "token =", "plain", "ü", "://a:", "@"])).map(" ".join))
def test_no_token_survives_and_a_second_pass_finds_nothing(text):
    once = redact_code(text).text
    assert not any(token in once for token in TOKENS)
    assert redact_code(once) == (once, 0)


def test_importing_the_scanner_loads_no_heavy_library():
    program = "import sys; had = set(sys.modules); import daydreamd.common.redaction; print(*set(sys.modules) - had)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"daydreamd", "stringzilla"}


@pytest.mark.parametrize("prefix", ["{:>6}→", "{:>6}\t", "deploy/key.pem-{}-", "key.pem:{}:"])
def test_part_of_a_key_in_numbered_lines(prefix):
    lines = ["-----BEGIN " + "PRIVATE KEY-----", "MIIEvQIBADAN" * 5, "BgkqhkiG9w0B" * 5]
    clean = redact_code("\n".join(prefix.format(n) + line for n, line in enumerate(lines, 1)) + "\nThe rest.").text
    assert ("MIIE" in clean, "Bgkq" in clean, clean.endswith("The rest.")) == (False, False, True)
