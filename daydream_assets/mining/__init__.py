"""Pull requests in; sessions out. A session is one reviewer's inline findings on one commit."""
