from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import dagster as dg
import pytest

from daydream_assets.defs.dreams.assets import STAGES
from tests.daydream_assets.defs.dreams.conftest import WORK, day
from tests.support.experiments import CORPUS, configure
from tests.support.mornings import mark
from tests.support.providers import canned
from tests.support.vaults import write

PREVIEW, REST = ("notes", "pairs"), ("connections", "morning")


def rows(table):
    return [record.data for record in table.records]


def sentence_of(note):
    return note.read_text().split(". ")[2]


@pytest.fixture
def days_later(monkeypatch):
    def move(days):
        class Later(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(tz) + timedelta(days)

        monkeypatch.setattr("daydream_assets.defs.dreams.tonight.datetime", Later)

    return move


def test_with_no_settings_a_launch_chooses_the_adapter_and_backend(dagster, vault, tmp_path):
    dagster.settle()
    config = {"adapter": {"kind": "obsidian", "path": str(vault)}, "night": {"n": 2, "embedder": "none"}}
    made = dagster.launch(vault="default", backend={"kind": "fake"}, **config).made
    assert list(made) == [stage.__name__ for stage in STAGES]
    assert (made["notes"]["notes"], made["pairs"]["pairs"], made["connections"]["survivor"]) == (12, 2, 2)
    assert made["morning"]["morning"] == (tmp_path / "morning.md").read_text()
    assert {name: each["path"] for name, each in made.items() if "path" in each} == {
        "morning": str(tmp_path / "morning.md")
    }


def test_a_launch_with_nothing_set_fails_in_one_sentence(dagster):
    dagster.settle()
    (error,) = dagster.launch(vault="default").errors.values()
    assert "Say where your notes are" in error.message
    assert (error.cause, error.context, error.message.strip().count("\n")) == (None, None, 0)


@pytest.mark.filterwarnings("error:Non-compliant tag keys")
@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])  # never on the same date
def test_the_schedule_starts_stopped_and_its_night_has_every_option_and_its_own_date(dagster, model, morning, zone):
    dagster.settle(work=WORK | {"critic": False, "exclude": ["subject0"], "n": 2, "at": "1:30", "timezone": zone})
    schedule, now = dagster.defs.resolve_schedule_def("nightly_work"), datetime.now(ZoneInfo(zone))
    assert (schedule.cron_schedule, schedule.default_status) == ("30 1 * * *", dg.DefaultScheduleStatus.STOPPED)
    repository = dagster.defs.get_repository_def()
    with dg.build_schedule_context(scheduled_execution_time=now, repository_def=repository) as context:
        (request,) = schedule.evaluate_tick(context).run_requests
    assert request.partition_key == f"{now.date()}|work"
    assert dagster.launch(date=str(now.date())).made["notes"]["excluded"] == 3
    assert [sent.body["model"] for sent in model.requests] == ["m", "m"]
    assert morning.read_text().startswith(f"# Morning of {now.date()}")


def test_an_override_changes_only_what_it_names(dagster):
    dagster.settle(work=WORK | {"exclude": ["subject0"], "n": 1})
    made = dagster.launch(backend={"kind": "fake"}, adapter={"exclude": ["subject1"]}).made
    assert (made["notes"]["excluded"], made["pairs"]["pairs"]) == (6, 1)


def test_a_preview_lists_each_excluded_note_and_each_pair(dagster, dream, model):
    dagster.settle(work=WORK | {"exclude": ["note11.md"]})
    made = dagster.launch(*PREVIEW).made
    assert rows(made["notes"]["excluded_notes"]) == [{"note": "subject3/note11.md", "rule": "matches note11.md"}]
    planned = dream("--dry-run", "--json", "--exclude", "note11.md").pairs
    assert [{row["note_a"], row["note_b"]} for row in rows(made["pairs"]["chosen_pairs"])] == planned
    assert model.requests == []


def test_an_anonymised_night_shows_no_name(dagster):
    dagster.settle(work=WORK | {"exclude": ["note11.md"], "anonymise": True})
    launched = dagster.launch()
    assert launched.success
    assert "subject" not in str(launched.made)


@pytest.mark.parametrize(("assets", "date"), [(REST, day()), ((), day()), ((), day(-1))])
def test_going_on_with_no_config_has_the_night_that_was_previewed(dagster, model, morning, assets, date):
    dagster.launch(*PREVIEW, backend={"kind": "fake"}, night={"n": 2})
    assert dagster.launch(*assets, date=date).success
    assert model.requests == []
    assert "Pairs: 2 survived." in morning.read_text()


def test_a_schedule_does_not_take_a_previews_backend(dagster, model):
    dagster.launch(*PREVIEW, backend={"kind": "fake"})
    assert dagster.launch(tags={"dagster/schedule_name": "nightly_work"}).success
    assert len(model.asked) == 3


def test_a_night_does_not_go_on_with_a_backend_that_was_not_previewed(dagster, model):
    dagster.settle(work=WORK | {"backend": "fake"})
    dagster.launch(*PREVIEW)
    dagster.settle(work=WORK)
    assert "began with backend fake, not openrouter" in dagster.launch(*REST).why
    assert model.requests == []


@pytest.mark.parametrize("how", ["launch", "settings", "ignore file", "mark", "comment", "deletion"])
def test_a_note_that_is_held_back_after_the_preview_is_not_sent(dagster, vault, model, morning, how):
    name = rows(dagster.launch(*PREVIEW).made["pairs"]["chosen_pairs"])[0]["note_a"]
    text, hidden = (vault / name).read_text(), sentence_of(vault / name)
    files = {
        "ignore file": {".daydreamdignore": name},
        "mark": {name: f"{text} #private"},
        "comment": {name: text.replace(hidden, f"%% {hidden} %%")},
    }
    write(vault, files.get(how, {}))
    if how == "deletion":
        (vault / name).unlink()
    dagster.settle(work=WORK | {"exclude": [name] * (how == "settings")})
    assert dagster.launch(*REST, adapter={"exclude": [name] * (how == "launch")}).success
    assert dagster.launch().success
    assert model.asked
    assert hidden not in "".join(model.asked + model.judged)
    assert "held back" in morning.read_text()


def test_a_night_that_failed_midway_goes_on_with_the_remaining_pairs(dagster, model, morning):
    model.generate = lambda prompt: (402, {"error": {"message": "No credit"}}) if model.asked[1:] else canned(prompt)
    failed = dagster.launch()
    assert (list(failed.errors), "No credit" in failed.why) == (["connections"], True)
    mark(1, "KEEP", "Ask Ines.", file=morning)
    model.generate = canned
    made = dagster.launch(*REST).made
    assert (made["connections"]["survivor"], made["connections"]["cost_usd"], len(model.asked)) == (3, 0.06, 4)
    assert [morning.read_text().count(text) for text in ("[x] KEEP", "[ ] KEEP", "Ask Ines.")] == [1, 2, 1]


def test_everything_run_again_is_the_same_night_and_leaves_the_morning_alone(dagster, vault, model, morning):
    first = dagster.launch().made
    morning.write_text(edited := "My own title\n" + morning.read_text().replace("[ ] KEEP", "[x] KEEP", 1))
    write(vault, {"new.md": "A note that was written after the night. " * 5})
    assert dagster.launch().made["morning"]["run"] == first["morning"]["run"]
    assert dagster.launch("pairs", *REST).success
    assert (morning.read_text(), len(model.requests)) == (edited, 6)


def test_one_budget_covers_a_night_however_often_it_is_run(dagster, model):
    dagster.settle(work=WORK | {"budget_usd": 0.02})
    assert [dagster.launch().made["connections"]["cost_usd"] for _ in range(2)] == [0.02, 0.02]
    assert len(model.requests) == 2
    assert dagster.launch(*REST, backend={"budget_usd": 1.0}).made["connections"]["survivor"] == 3


def test_all_partitions_make_one_night(dagster, model, morning):
    launched = [dagster.launch(date=day(offset)) for offset in (-30, -2, -1, 0, 1)]
    assert [(each.success, "morning" in each.made) for each in launched] == [(True, False)] * 2 + [(True, True)] * 3
    assert len(model.asked) == 3
    assert morning.read_text().startswith(f"# Morning of {day()}")


def test_the_latest_partition_is_tonight_on_an_evening_in_america_and_on_the_morning_after(dagster, model, monkeypatch):
    def latest_at(hour):
        class Then(datetime):
            @classmethod
            def now(cls, tz=None):
                return datetime.now(ZoneInfo("UTC")).replace(hour=hour).astimezone(tz)

        monkeypatch.setattr("daydream_assets.defs.dreams.tonight.datetime", Then)
        return dagster.launch(date=latest).made["morning"]["night"]

    dagster.settle(work=WORK | {"timezone": "America/Los_Angeles"})
    latest = dagster.defs.resolve_job_def("dream").partitions_def.get_last_partition_key().partition("|")[0]
    assert [latest_at(3), latest_at(4), latest_at(18)] == [day(-1), day(-1), day()]
    assert len(model.asked) == 6


def test_a_vault_that_names_no_backend_keeps_the_terminals_and_the_terminal_keeps_its_exclusions(dagster, dream, model):
    dream("--exclude", "subject0")
    dagster.settle(work={"path": "vault", "n": 1})
    made = dagster.launch(adapter={"exclude": ["subject1"]}).made
    assert (made["notes"]["excluded"], "OpenRouter" in made["pairs"]["sent_to"], len(model.asked)) == (6, True, 4)
    assert "6 excluded" in dream("--dry-run").err


@pytest.mark.parametrize("assets", [(), REST, ("morning",)])
def test_an_earlier_night_does_not_replace_the_newest_morning(dagster, model, morning, days_later, assets):
    days_later(-1)
    dagster.launch(date=day(-1))
    days_later(0)
    dagster.launch()
    newest = morning.read_text()
    assert dagster.launch(*assets, date=day(-1)).success
    assert (morning.read_text(), len(model.asked)) == (newest, 6)


def test_last_night_run_again_after_midnight_is_still_last_night(dagster, model, days_later):
    days_later(-1)
    dagster.launch(*PREVIEW, date=day(-1), night={"n": 2})
    days_later(0)
    assert [dagster.launch(date=day(-1)).made["morning"]["night"] for _ in range(2)] == [day(-1)] * 2
    assert len(model.asked) == 2


def test_last_nights_preview_does_not_replace_tonights_morning(dagster, vault, model, morning, days_later):
    days_later(-1)
    dagster.launch(*PREVIEW, date=day(-1))
    days_later(0)
    newest = dagster.launch().made["morning"]["morning"]
    write(vault, {"new.md": "A note that was written after the night. " * 5})
    assert dagster.launch(date=day(-1)).success
    assert (morning.read_text(), len(model.asked)) == (newest, 3)


def test_a_night_whose_calls_are_mostly_rejected_fails_and_names_the_cause(dagster, model):
    dagster.settle(work=WORK | {"n": 5})
    model.generate = lambda prompt: (400, {"error": {"message": "Bad shape"}}) if model.asked[1:] else canned(prompt)
    launched = dagster.launch()
    assert (launched.success, "Bad shape" in launched.why) == (False, True)


def test_a_rejection_counts_once_however_often_the_morning_is_written(dagster, dream, model):
    planned = dream("--dry-run", "--json", "--model", "m").pairs
    model.generate = lambda prompt: canned(prompt) if model.asked[1:] else (400, {})
    assert [dagster.launch(*assets).success for assets in ((), ["morning"])] == [True, True]
    assert dream("--dry-run", "--json", "--model", "m").pairs[0] == planned[0]


def test_an_experiment_goes_on_as_it_was_previewed(dagster, model):
    config = {"config": configure(backend="openrouter"), "corpus": str(CORPUS), "embedder": "none"}
    assert dagster.launch("experiment_estimate", job="experiment", experiment=config, backend={"kind": "fake"}).success
    assert dagster.launch("experiment_units", job="experiment").success
    made = dagster.launch("experiment_answers", "experiment_tables", job="experiment").made
    assert ("summary" in made["experiment_tables"], model.requests) == (True, [])
    assert not any("path" in each for each in made.values())


def test_an_experiment_sends_no_note_that_was_excluded_after_it_froze(dagster, vault, model):
    corpus = {"kind": "markdown", "path": str(vault)}
    config = {"config": configure(backend="openrouter", corpus=corpus, arms={"B1": {"n": 2}}), "embedder": "none"}
    assert dagster.launch("experiment_estimate", "experiment_units", job="experiment", experiment=config).success
    write(vault, {".daydreamdignore": "subject0"})
    model.requests.clear()
    assert "3 of its notes have been excluded" in dagster.launch("experiment_answers", job="experiment").why
    assert model.requests == []
