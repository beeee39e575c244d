"""Sample archives with their git history and pull requests, for the demo, the tests and the benchmarks."""
