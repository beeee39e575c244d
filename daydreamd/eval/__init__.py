"""The evaluation harness. A change here changes every published number."""
