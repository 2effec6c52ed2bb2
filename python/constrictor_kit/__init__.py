"""The rules behind the kit's nodes: numpy only, with no engine, clock or socket."""
