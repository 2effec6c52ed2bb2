"""Reads and writes glTF. The engine never sees a map file, only what `writer` makes of one."""
