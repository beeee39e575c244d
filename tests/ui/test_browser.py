"""What a newcomer does in `daydream ui`, in Chromium."""

import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from daydream_assets.cli.ui import start_page
from tests.support.processes import wait_for
from tests.support.team import read_jsonl
from tests.support.yaml_text import from_yaml, to_yaml

pytestmark = [pytest.mark.external, pytest.mark.xdist_group("browser")]  # one worker, since they share servers

LOCATION = "/locations/daydream_assets.definitions"


class Launchpad:
    def __init__(self, page, path, partition=None):
        page.goto(path)
        page.get_by_role("button", name="Materialize").click(modifiers=["Shift"])
        self.page, self.dialog = page, page.get_by_role("dialog")
        if partition:
            self.dialog.get_by_role("combobox", name="Partition").click()
            page.keyboard.type(partition)
            page.get_by_role("menuitem").filter(has_text=partition).click()
            expect(self.dialog.get_by_text("partition:").first).to_be_visible()  # the tag comes with the config
        expect(self.dialog.get_by_text("No errors")).to_be_visible()

    def text(self):
        return self.dialog.locator(".CodeMirror").evaluate("editor => editor.CodeMirror.getValue()")

    def write(self, text):
        self.dialog.locator(".CodeMirror").click()
        self.page.keyboard.press("ControlOrMeta+a")
        # The Launchpad takes up what was typed after a pause, and then has it checked.
        with self.page.expect_response(lambda response: _previewed(response.request) == from_yaml(text)):
            self.page.keyboard.insert_text(text)

    def edit(self, old, new):
        edited, changes = re.subn(old, new, self.text())
        assert changes == 1
        self.write(edited)

    def launch(self):
        self.dialog.get_by_role("button", name="Materialize").click()


def _previewed(request):
    config = request.post_data_json["variables"]["runConfigData"] if "PreviewConfig" in request.url else None
    return from_yaml(config) if isinstance(config, str) else config


def choose_partitions(page, path):
    page.goto(path)
    page.get_by_role("button", name="Materialize").click()
    return page.get_by_role("dialog")


def pick(page, key):
    page.get_by_text("Select a partition or create one").last.click()
    page.get_by_placeholder("Filter partitions").fill(key)
    page.get_by_role("menuitem").filter(has_text=key).first.click()
    page.get_by_text("Launch runs to materialize").click()


def test_the_graph_shows_both_pipelines_with_nothing_over_them(page):
    page.goto("/asset-groups")
    for group in ("review_corpus", "daydreamd"):
        expect(page.get_by_role("button", name=group)).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_one_session_is_materialized(page, demo):
    dialog = choose_partitions(page, "/assets/harvest")
    pick(page, demo.keys[3])
    run = demo.run_after(dialog.get_by_role("button", name="Launch 1 run").click)
    assert list(demo.made_by(run, "harvest")) == [demo.keys[3]]


def test_a_range_is_materialized_in_one_run(page, demo):
    dialog = choose_partitions(page, "/assets/annotation")
    dialog.get_by_role("button", name="All", exact=True).click()
    run = demo.run_after(dialog.get_by_role("button", name=re.compile("Launch")).click)
    assert demo.made_by(run, "annotation").keys() >= set(demo.keys)


def test_a_run_is_labelled_from_the_launchpad(page, demo):
    key = min(demo.corpus())
    launchpad = Launchpad(page, "/assets/label", key)
    launchpad.edit("outcome: .+", "outcome: rejected")
    run = demo.run_after(launchpad.launch)
    shown = {key: (made["outcome"], made["decided_by"]) for key, made in demo.made_by(run, "label").items()}
    assert shown == {key: ("rejected", "person")}
    page.goto(f"/assets/label?view=partitions&partition={key}")
    expect(page.get_by_role("cell", name="person", exact=True)).to_be_visible()
    expect(page.get_by_text("No: its outcome is not one of those asked for.")).to_be_visible()
    page.goto(urlsplit(start_page()).path)
    demo.run_after(page.get_by_role("button", name="Materialize all").click)
    assert key not in demo.corpus()


def test_a_corpus_is_built_with_a_filter(page, demo):
    launchpad = Launchpad(page, "/assets/corpus")
    launchpad.edit(r"label: \[\]", "label: [contsted]")
    expect(launchpad.dialog.get_by_text("No errors")).to_have_count(0)
    launchpad.edit("contsted", "contested")
    launchpad.edit(r"out: .+", "out: data/daydream.jsonl")
    demo.run_after(launchpad.launch)
    assert {record["outcome_label"] for record in read_jsonl(demo.cwd / "data/daydream.jsonl")} == {"contested"}


def test_the_demo_dreams_with_no_config_and_no_key(page, demo):
    dialog = choose_partitions(page, f"{LOCATION}/jobs/dream")
    dialog.get_by_role("button", name="Latest").click()
    dialog.get_by_role("button", name="All", exact=True).last.click()
    run = demo.run_after(dialog.get_by_role("button", name="Launch 1 run").click)
    (shown,) = demo.made_by(run, "morning").values()
    assert shown["morning"] == (demo.home / "morning.md").read_text()
    assert "[ ] KEEP" in shown["morning"]


@pytest.fixture
def no_backend(demo):
    settings = demo.home / "settings.yaml"
    before = settings.read_text()
    settings.write_text(before.replace("backend: fake", "backend: none-such"))
    yield
    settings.write_text(before)


def test_an_adapter_and_a_backend_are_chosen_for_a_dream(page, demo, no_backend):
    chosen = {"adapter": {"kind": "reviews", "path": "data/demo/corpus/daydream.jsonl"}, "night": {"out": "mine.md"}}
    chosen["backend"] = {"kind": "fake"}
    launchpad = Launchpad(page, f"{LOCATION}/jobs/dream", f"{datetime.now(UTC).date()}|default")
    launchpad.write(to_yaml({"resources": {name: {"config": values} for name, values in chosen.items()}}))
    demo.run_after(launchpad.launch)
    assert "acme/" in (demo.cwd / "mine.md").read_text()


def test_the_sensor_picks_up_a_new_run_and_the_corpus_follows(page, demo):
    page.goto(f"{LOCATION}/sensors/new_runs_and_labels")
    demo.run_after(page.locator("label:has(input[type=checkbox])").first.click)
    key = demo.archive_an_accepted_run()
    wait_for(lambda: key in demo.corpus())
    page.goto(f"/assets/label?view=partitions&partition={key}")
    expect(page.get_by_role("cell", name="accepted", exact=True)).to_be_visible()
