load_from:
  - python_module: daydream_assets.definitions
