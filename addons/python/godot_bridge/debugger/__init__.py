"""Python in the editor's Debugger panel. See docs/debugging.md.

A game imports this only when the engine's debugger is active. `language` is the way in, and
`profiler_links` the one part that runs in the editor.
"""
