"""The two SQLite files of an archive: our own, and Daydream's index."""
