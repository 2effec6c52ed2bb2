"""`.py` files as the engine's scripts."""
