"""Daydream's part in an archive: only it creates index.db."""

import sqlite3
from contextlib import closing
from pathlib import Path

from daydream_assets.archive import Archive
from daydream_assets.options import ArchiveOptions


def add_to_index(root, sessions):
    if not (root / "index.db").exists():
        tables = Path(__file__).with_name("index.sql").read_text()
        with closing(sqlite3.connect(root / "index.db")) as db:
            db.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {tables} PRAGMA user_version = 7; COMMIT")
    Archive(ArchiveOptions(archive_dir=str(root))).adopt(sorted(sessions))
