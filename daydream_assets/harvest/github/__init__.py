"""Pull requests and repositories, read from GitHub in batches."""
