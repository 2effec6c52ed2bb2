"""The rules behind the nodes in `addons/constrictor_kit`: numpy only, with no engine, clock or socket."""
