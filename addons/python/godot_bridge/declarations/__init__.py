"""What a script writes in its class, and what its annotations mean."""
