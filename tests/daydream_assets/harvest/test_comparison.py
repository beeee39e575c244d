"""Whether a fix landed, and whether commented lines changed, in code as people really retype it."""

import pytest

from daydream_assets.archive.patches import parse_hunks
from daydream_assets.demo.scenes import patch
from daydream_assets.harvest.comparison.fix_landed import hunks_landed, suggestion_landed
from daydream_assets.harvest.comparison.lines import BaseVersions, fate_of_lines
from daydream_assets.harvest.comparison.source import Source

GO = """package store

func Save(path string, data []byte) error {
    file, err := os.Create(path)
    defer file.Close()
    return write(file, data)
}

func Size(path string) int {
    return measure(path)
}
"""
CHECK = "    // a full disk fails here\n    if err != nil {\n        return err\n    }\n"
CHECKED = GO.replace("    defer", f"{CHECK}    defer")
LOAD = CHECKED[CHECKED.index("func Save") : CHECKED.index("func Size")].replace("Save", "Load")
PYTHON = '''import os


def send(order, client):
    """Post the order."""
    body = encode(order)
    log.debug("sending %s to %s", body, client.url)
    reply = client.post('/orders', body)
    return reply.json()
'''
DEBUG = '    log.debug("sending %s to %s", body, client.url)\n'
POST, TIMEOUT = "client.post('/orders', body)", "client.post('/orders', body, timeout=10)"
QUIET, PATIENT = PYTHON.replace(DEBUG, ""), PYTHON.replace(POST, TIMEOUT)
WRAPPED = '    log.debug(\n        "sending %s to %s",\n        body,\n        client.url,\n    )\n'


def source(path, text):
    return Source(path, text.splitlines())


def landings(path, reviewed, fixed, final):
    hunks = parse_hunks(patch(path, reviewed, fixed))
    return [each for group in hunks_landed(hunks, source(path, reviewed), source(path, final)) for each in group]


ERROR_CHECK = {
    "as it was written": (CHECKED, True),
    "with tabs": (CHECKED.replace("    ", "\t"), True),
    "without its comment": (CHECKED.replace("    // a full disk fails here\n", ""), True),
    "on one line": (GO.replace("    defer", "    if err != nil { return err }\n    defer"), True),
    "beside a twin": (CHECKED.replace("func Size", f"{LOAD}func Size"), True),
    "only its comment": (GO.replace("    defer", "    // a full disk fails here\n    defer"), False),
    "commented out": (GO.replace("    defer", f"/*\n{CHECK}*/\n    defer"), False),
    "too late": (GO.replace("    return write", f"{CHECK}    return write"), False),
    "in a twin below": (GO.replace("func Size", f"{LOAD}func Size"), False),
    "in a twin above": (GO.replace("func Save", f"{LOAD}func Save"), False),
    "in a twin, with the original edited": (
        GO.replace("os.Create(path)", "create(path)").replace("func Size", f"{LOAD}func Size"),
        False,
    ),
}


@pytest.mark.parametrize(("final", "landed"), ERROR_CHECK.values(), ids=ERROR_CHECK)
def test_an_added_check_lands_only_in_its_own_place(final, landed):
    assert landings("store.go", GO, CHECKED, final) == [(landed, False)]


DELETION = {
    "deleted": (QUIET, True),
    "commented out": (PYTHON.replace("log.debug", "# log.debug"), True),
    "wrapped": (PYTHON.replace(DEBUG, WRAPPED), False),
    "in parentheses": (PYTHON.replace(DEBUG, f"    (\n    {DEBUG}    )\n"), False),
    "silenced": (PYTHON.replace("client.url)", "client.url)  # noqa: G004"), False),
    "requoted": (PYTHON.replace('"sending %s to %s"', "'sending %s to %s'"), False),
    "edited": (PYTHON.replace("log.debug", "log.info"), False),
    "moved down": (QUIET.replace("    return", f"{DEBUG}    return"), False),
    "gone with its function": ("import os\n", False),
}


@pytest.mark.parametrize(("final", "landed"), DELETION.values(), ids=DELETION)
def test_a_deletion_lands_only_when_the_line_is_gone(final, landed):
    assert landings("send.py", PYTHON, QUIET, final) == [(landed, False)]


REPLACEMENT = {
    "requoted": (PATIENT.replace("'/orders'", '"/orders"'), True),
    "wrapped": (
        PYTHON.replace(POST, "client.post(\n        '/orders',\n        body,\n        timeout=10,\n    )"),
        True,
    ),
    "wrapped by a formatter": (PYTHON.replace(POST, f"(\n        {TIMEOUT}\n    )"), True),
    "under a new condition": (PATIENT.replace("    reply =", "    if ready:\n        reply ="), True),
    "with both neighbours edited": (PATIENT.replace(".json()", ".text").replace(".debug", ".info"), True),
    "with another value": (PATIENT.replace("10", "100"), False),
    "carried on": (PYTHON.replace(POST, f"{TIMEOUT} or retry()"), False),
    "beside the old line": (PYTHON.replace(POST, f"{POST}\n    reply = {TIMEOUT}"), False),
    "in the docstring": (PYTHON.replace("Post the order.", f"Later:\n    reply = {TIMEOUT}\n    "), False),
}


@pytest.mark.parametrize(("final", "landed"), REPLACEMENT.values(), ids=REPLACEMENT)
def test_a_replacement_lands_whatever_its_style(final, landed):
    assert landings("send.py", PYTHON, PATIENT, final) == [(landed, False)]
    suggestion, versions = f"    reply = {TIMEOUT}", (source("send.py", PYTHON), source("send.py", final))
    assert suggestion_landed(suggestion, range(7, 8), *versions) is landed


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", "import os\n", "import os\nfrom time import (\n    sleep,\n)\n"),
        ("a.py", "Post the order.", "Post the order.\n\n    Raises: Timeout\n    "),
        ("a.ts", "import os\n", "import {\n  sleep,\n} from './time'\n"),
        ("a.rs", "import os\n", "use std::time::Duration;\n/// Sends it.\n"),
    ],
)
def test_imports_and_docstrings_are_incidental(path, old, new):
    fixed = PYTHON.replace(old, new)
    assert landings(path, PYTHON, fixed, fixed) == [(True, True)]


def test_a_fix_that_moves_a_line_lands():
    fixed = QUIET.replace("    return", f"{DEBUG}    return")
    assert landings("send.py", PYTHON, fixed, fixed) == [(True, False)] * 2


def test_deleting_the_last_function_lands_only_when_all_of_it_is_gone():
    shorter = GO[: GO.index("func Size")]
    assert landings("store.go", GO, shorter, shorter) == [(True, False)]
    assert landings("store.go", GO, shorter, GO.replace("measure(path)", "0")) == [(False, False)]


LOOP = "def total(xs):\n    t = 0\n    for x in xs:\n        t += x\n        return t\n"
DEDENTED = LOOP.replace("        return", "    return")


def test_pythons_indentation_is_code():
    both, half = (text.replace("+= x", "+= int(x)") for text in (DEDENTED, LOOP))
    assert landings("a.py", LOOP, DEDENTED, DEDENTED.replace("    ", "\t")) == [(True, False)]
    assert [landings("a.py", LOOP, both, final) for final in (both, half)] == [[(True, False)], [(False, False)]]


def test_wider_gaps_in_a_string_are_only_spacing():
    reviewed, final = (source("a.py", f'query = "id{gap}={gap}1"\n') for gap in (" ", "  "))
    assert fate_of_lines(range(1), reviewed, final).edit is None


def test_separators_in_a_string_are_content():
    reviewed, fixed, final = (f"start()\nparts = text.split({each})\nend()\n" for each in ("", '","', '" "'))
    assert landings("a.py", reviewed, fixed, final) == [(False, False)]


@pytest.mark.parametrize(
    ("fixed", "final", "landed"),
    [("", "", True), ("", "if DEBUG:\n    tries = 5\n", None), ("tries = 1\n", "tries = 10\n", None)],
)
def test_with_the_reviewed_file_gone_only_whole_lines_in_their_place_count(fixed, final, landed):
    hunks = parse_hunks(patch("a.py", "start()\ntries = 5\n", f"start()\n{fixed}"))
    assert list(hunks_landed(hunks, None, source("a.py", f"start()\n{final}"))) == [[(landed, False)]]


def test_prose_has_no_comments():
    reviewed, fixed = "# Setup\n\nRun it.\n", "# Installation\n\nRun it.\n"
    assert landings("README.md", reviewed, fixed, fixed) == [(True, False)]


LINE = {
    "edited": (PATIENT, True),
    "carried on": (PYTHON.replace(POST, f"{POST} or retry()"), True),
    "deleted": (PYTHON.replace(f"    reply = {POST}\n", ""), True),
    "respaced": (PYTHON.replace("reply = ", "reply  =  "), False),
    "pushed down": ("import sys\n" * 9 + PYTHON, False),
    "moved up": (PYTHON.replace(f"{DEBUG}    reply = {POST}\n", f"    reply = {POST}\n{DEBUG}"), False),
    "wrapped": (PYTHON.replace(POST, 'client.post(\n        "/orders", body\n    )'), False),
    "silenced": (PYTHON.replace(POST, f"{POST}  # nosec"), False),
    "beside an edit": (QUIET, False),
    "rewritten": (PYTHON.replace(f"    reply = {POST}\n", "".join(f"    step({n})\n" for n in range(60))), False),
}


@pytest.mark.parametrize(("final", "changed"), LINE.values(), ids=LINE)
def test_commented_lines_changed_only_by_a_small_edit(final, changed):
    assert bool(fate_of_lines(range(7, 8), source("send.py", PYTHON), source("send.py", final)).edit) is changed


def test_a_change_that_the_base_branch_brought_is_not_the_authors():
    reviewed, final, other = (source("send.py", text) for text in (PYTHON, PATIENT, QUIET))
    assert fate_of_lines(range(7, 8), reviewed, final, BaseVersions(reviewed, final)).edit is None
    assert (
        fate_of_lines(range(7, 8), reviewed, final, BaseVersions(reviewed, other)).edit.after
        == f"    reply = {TIMEOUT}"
    )
