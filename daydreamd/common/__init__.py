"""What both jobs share: files, progress, the terminal, redaction, config files, prompts and statistics."""
