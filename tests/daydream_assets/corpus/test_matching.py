from typing import NamedTuple

import pytest

from daydream_assets.corpus.matching import same_problem, similarity


class Said(NamedTuple):
    body: str
    title: str = ""
    path: str | None = "billing/invoices.py"
    line: int | None = 40


INJECTION = Said(
    "`customer_name` comes from the query string, so a quote in it changes the statement. Pass it as a parameter.",
    title="The customer name is written into the SQL",
)
REWORDED = Said("SQL injection: customerName is interpolated into the query. Use bound parameters.")
EVERYTHING = " ".join(f"term{a}{b}" for a in "abcdefghijklmnopqrst" for b in "bcfghjkmnpqrtvwxz")


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (INJECTION, True),
        (REWORDED, True),
        (REWORDED._replace(line=43), True),
        (INJECTION._replace(line=None), True),
        (INJECTION._replace(line=90), False),
        (INJECTION._replace(path="billing/orders.py"), False),
        (Said("This line could cause a bug. Consider handling errors properly, and please check the logic."), False),
        (Said("`fetchall` loads every row of the query into memory. Page through the cursor."), False),
        (Said(f"{REWORDED.body} {EVERYTHING}"), False),
        (Said(""), False),
    ],
)
def test_a_match_needs_both_the_place_and_the_words(other, same):
    assert same_problem(INJECTION, other) is same
    assert 0 <= similarity(INJECTION, other) == similarity(other, INJECTION) <= 1


def test_a_comment_of_common_words_matches_only_itself():
    assert similarity(Said("Why not?"), Said("Why  not?\n")) == 1
    assert similarity(Said("Why not?"), Said("Why this?")) == similarity(Said(""), Said("")) == 0


def test_similarity_falls_with_distance():
    scores = [similarity(INJECTION, INJECTION._replace(line=line)) for line in (40, 43, 50, 60, 70)]
    assert scores[0] == scores[1] == 1 > scores[2] > scores[3] > scores[4] == 0


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("列表为空时会除以零", "如果列表为空，这里除以零", "变量名拼写错误"),
        ("Деление на ноль, если список пуст", "Здесь деление на ноль", "Опечатка в имени"),
    ],
)
def test_other_scripts_match_by_their_words_too(one, same, other):
    assert (same_problem(Said(one), Said(same)), same_problem(Said(one), Said(other))) == (True, False)
