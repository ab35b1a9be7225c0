"""The compiled loop, and what operators are written with. See docs/architecture.md."""
