"""The Python half of the binding. Scripts use `godot`, which is its public face.

Each layer imports only those before it:

1. `api_format` and `runtime_record`: what the build leaves for the game. They need no engine.
2. `engine`: the engine's classes, values and signals, as Python's.
3. `declarations`: what a script writes, such as `exposed`, `export` and annotations.
4. `calls`: what becomes of arguments, results and shared containers as they cross.
5. The `godot` package, which gathers those for scripts.
6. `language`: `.py` files as the engine's scripts. It is written on `godot`, as any script is.
7. `debugger`: breakpoints, error breaks and the profiler, for a game that the editor runs.
8. `editor`, and the `godot_export` package: what the editor adds. A game never imports them.
9. `lifecycle`, which the core calls to start and stop the rest.
"""
