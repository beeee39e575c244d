"""A GitHub on loopback that serves a sample world: GraphQL, and git through the real `git http-backend`."""
