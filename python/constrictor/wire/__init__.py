"""The bytes that cross the network. docs/protocol.md is the overview."""
