"""The rules behind the nodes in `scripts/kit`: numpy only, with no engine, clock or socket."""
