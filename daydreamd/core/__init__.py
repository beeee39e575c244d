"""The engine: from documents to a morning. It never learns where the documents came from."""
