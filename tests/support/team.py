"""People with an archive and a GitHub, who use the commands."""

import io
import json
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing, redirect_stderr, redirect_stdout
from typing import NamedTuple

from daydream_assets import cli

TOKEN = "token-for-the-stand-in"
OUR_FILE = "daydream-assets.db"
HARVEST = ("corpus", "harvest", "--gh-spacing-sec", "0", "--json")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def environment(github, root):
    """Nothing of the real user's is in reach: no home, no `gh`, and no server but the stand-in."""
    programs = root / "bin"
    programs.mkdir(exist_ok=True)
    if not (programs / "git").exists():
        (programs / "git").symlink_to(shutil.which("git"))
    unset = ("GITHUB_TOKEN", "DAYDREAM_SETTINGS", "DAGSTER_HOME", "DAYDREAMD_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
    unset += ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
    return dict.fromkeys(unset, "") | {
        "HOME": str(root / "home"),
        "PATH": str(programs),
        "GITHUB_API_URL": github.url,
        "GH_TOKEN": TOKEN,
        "DAYDREAM_ARCHIVE_DIR": str(github.world.archive),
        "DAGSTER_DISABLE_TELEMETRY": "1",
    }


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


class Team:
    def __init__(self, github, root):
        self.github, self.root, self.archive = github, root, github.world.archive
        self.out, self.cache = root / "out" / "corpus.jsonl", root / "home/.daydream/harvest-cache"

    def run(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            status = cli.run([str(each) for each in arguments])
        return Result(status, out.getvalue(), err.getvalue())

    def start(self, *arguments, module="daydream_assets", **options):
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    def finish(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=240)
        return Result(process.returncode, out, err)

    def harvest(self, *options, publish=True):
        if publish:
            self.github.publish()
        return self.run(*HARVEST, *options).json

    def label(self, review, outcome):
        return self.run("corpus", "label", review.session_id, "--outcome", outcome, "--json").json

    def build(self, *options):
        """The records by session."""
        self.summary = self.run("corpus", "build", "--out", self.out, "--json", *options).json
        return {record["session_id"]: record for record in read_jsonl(self.out)}

    def sql(self, statement, *parameters, file="index.db"):
        with closing(sqlite3.connect(f"{(self.archive / file).as_uri()}?mode=rw", uri=True, timeout=30)) as db, db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(statement, parameters)]

    def our_sql(self, statement, *parameters):
        """On our own file, which is not there until something is written."""
        return self.sql(statement, *parameters, file=OUR_FILE) if (self.archive / OUR_FILE).exists() else []

    def sql_on_both(self, statement, *parameters):
        self.sql(statement, *parameters)
        self.our_sql(statement, *parameters)

    def observations(self, review):
        query = "SELECT * FROM label_observations WHERE session_id = ? ORDER BY observed_at"
        rows = self.our_sql(query, review.session_id)
        return [
            row
            | {name: json.loads(row[f"{name}_json"] or "null") for name in ("rubric", "reward")}
            | {"label": next(iter(json.loads(row["labels"])), None)}
            for row in rows
        ]

    def latest(self, review):
        return self.observations(review)[-1]

    def labels(self):
        """Fails if a session was annotated twice, except for a prior that an earlier outcome changed."""
        columns = "session_id, labels, json_extract(reward_json, '$.outcome_prior_n') AS priors"
        rows = self.our_sql(f"SELECT {columns} FROM label_observations WHERE source = 'auto'")
        labels = {row["session_id"]: next(iter(json.loads(row["labels"])), None) for row in rows}
        assert len({(row["session_id"], row["priors"]) for row in rows}) == len(rows)
        assert len({(row["session_id"], row["labels"]) for row in rows}) == len(labels)
        return labels

    def folder(self, review):
        return self.archive / "runs" / review.session_id

    def edit(self, review, name, change):
        path = self.folder(review) / name
        document = json.loads(path.read_bytes())
        change(document)
        path.write_text(json.dumps(document))

    def checkout(self, slug="acme/shop"):
        path = self.root / "checkouts" / slug
        subprocess.run(["git", "clone", "-q", "--no-local", self.github.world.github / f"{slug}.git", path], check=True)
        return path


def asked_twice(github):
    return [pull for pull, times in Counter(github.pulls_read).items() if times > 1]
