"""pytest inside the engine, for tests of node scripts. See docs/testing.md.

`main` is the program that the engine runs, and `plugin` is what a project names to pytest. Only
`plugin` and `handover` can be imported without the engine.
"""
