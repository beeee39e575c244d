"""What harvest keeps in the archive beside observations: repositories, accounts, bots and links."""
