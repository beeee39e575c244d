# Pre-registered: do not change these values. The corpus is not in this repository; see docs/daydreamd/experiments.md.
corpus: {kind: synth, path: data/synth/v0.1}
visibility: public
slug: micro
seed: 20260913
backend: claude-cli
models: {cards: haiku, generator: sonnet, critic: haiku, match: haiku}
concurrency: 4
arms:
  S0: {random_pairs: 42}
  B1: {n: 100}
  B3: {per_band: 25}
  B6: {n: 50}
  B4: {notes: bridge}
dupgate_threshold: 0.85
blind: {enabled: false}
stats: {n_perm: 10000}
