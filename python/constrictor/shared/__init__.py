"""What server and clients both run: commands, bodies, movement, weapons and timed transitions."""
