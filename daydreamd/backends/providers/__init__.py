"""One file for each model provider. `load_backend` imports only the one that is asked for."""
