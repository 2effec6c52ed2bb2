"""The `constrictor` command: finds the engine, builds the binding and starts the game.

It runs before any environment exists, so it uses only the standard library and
`constrictor.config.command_line`.
"""
