"""Builds the binding for one engine and one Python. tools/build.py is its command."""
