# Ranked pairs of notes against the original's pairs of cards, at 100 generator calls each.
corpus: {kind: synth, path: corpus}
slug: ranked
seed: 0
backend: claude-cli
models: {cards: haiku, generator: sonnet, critic: haiku, match: haiku}
arms:
  ranked: {n: 100}
  B1: {n: 100}
  B7: {n: 100, band: Q1}
