"""The wire formats of docs/protocol.md. Nothing here performs I/O."""
