# Every arm at its usual size. Its dry run gives the counts of planted pairs in the docs.
corpus: {kind: synth, path: ../ranked/corpus}
slug: all-arms
models: {cards: haiku, generator: sonnet, critic: haiku, match: haiku}
arms:
  ranked: {n: 100}
  B1: {n: 100}
  B3: {per_band: 25}
  B6: {n: 50}
  B7: {n: 100, band: Q1}
  S0: {random_pairs: 42}
  S1: {}
  B4: {notes: bridge+filler}
