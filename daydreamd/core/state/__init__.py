"""What outlasts a night: runs, their snapshots, and the ledger."""
