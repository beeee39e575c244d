import json

import pytest

from daydreamd.core.answers.generator import generator_prompt, read_answer
from daydreamd.core.records import Unit
from tests.support.providers import canned

UNIT = Unit(unit_id="u", arm="ranked", note_a="a", note_b="b", text_a="# Ovens\n\nHot.", text_b="Cold.")


def answer(connection):
    return json.dumps({"connection": connection, "mechanism": "M", "testable_implication": "T"})


@pytest.mark.parametrize(
    ("reply", "connection"),
    [
        ('```json\n{"connection": "C", "mechanism": "M", "testable_implication": "T",}\n```', "C"),
        ("{'connection': 'It's hot', 'mechanism': 'M', 'testable_implication': 'T'}", "It's hot"),
        ("{“connection”: “C”, “mechanism”: “M”, “testable_implication”: “T”}", "C"),
        (answer("X").replace("X", 'The "slow" oven'), 'The "slow" oven'),
        (answer("X").replace("X", r"$\alpha$ and $\beta \to \nu$"), r"$\alpha$ and $\beta \to \nu$"),
        (answer(r"$\beta$ is $é$"), r"$\beta$ is $é$"),
        (answer("It cost $5\nthen US$6"), "It cost $5 then US$6"),
        (answer("No connection pool is shared"), "No connection pool is shared"),
        (
            answer("Note A's heat warms note B. Note B melts"),
            "“Ovens”'s heat warms the second note. The second note melts",
        ),
        (answer("Notes A and B note a gap"), "“Ovens” and the second note note a gap"),
    ],
)
def test_an_answer_is_read_as_it_was_meant(reply, connection):
    assert read_answer(UNIT, reply).answer.connection == connection


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("There is no meaningful connection.", "none"),
        ("I don't see a real link between them.", "none"),
        ("These notes are unrelated.", "none"),
        (answer("There is no meaningful connection between these notes."), "none"),
        ('{"connection": null}', "none"),
        ('{"connection": "NONE", "mechanism": "", "testable_implication": ""}', "none"),
        ('{"connection": "C", "mechanism": "M", "testable_implication": "Look at th', "malformed"),
        ('{"connection": "No link is kept to the old host", "mechanism": "M', "malformed"),
        ('{"connection":' * 2000 + "}", "malformed"),
    ],
    ids=lambda value: value[:30],
)
def test_a_reply_with_no_answer_is_a_decline_only_if_it_says_so(reply, status):
    assert read_answer(UNIT, reply).status == status


def test_a_note_on_music_keeps_its_note_a():
    unit = UNIT.model_copy(update={"text_b": "Tune to the note A."})
    assert read_answer(unit, answer("The note A drifts")).answer.connection == "The note A drifts"


def test_the_reason_reaches_a_nights_prompt_and_not_an_experiments():
    night = UNIT.model_copy(update={"reason": "Both wait on one lock"})
    registered = UNIT.model_copy(update={"prompt": "generate"})
    assert "Both wait on one lock" in generator_prompt(night)
    assert generator_prompt(night.model_copy(update={"prompt": "generate"})) == generator_prompt(registered)
    assert night.texts == registered.texts


def test_swapped_quotes_are_put_back(dream, model):
    def swap(prompt):
        found = json.loads(canned(prompt))
        return json.dumps(found | {"quote_a": found["quote_b"], "quote_b": found["quote_a"]})

    model.generate = swap
    (row,) = dream("--json", n=1).rows
    assert (row["status"], row["answer"]["quote_a"]) == ("survivor", json.loads(canned(model.asked[0]))["quote_a"])


def test_a_night_sends_schemas_and_its_critic_may_find_a_dream_obvious(dream, model):
    model.criticise = lambda prompt: '{"verdict": "kill", "reason": "obvious"}'
    (row,) = dream("--json", n=1).rows
    shapes = [request.body["response_format"]["json_schema"]["schema"]["required"][0] for request in model.requests]
    assert (row["status"], row["reason"], shapes[-2:]) == ("killed", "obvious", ["connection", "verdict"])
    assert "- obvious:" in model.judged[0]
