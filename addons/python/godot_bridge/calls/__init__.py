"""What becomes of arguments, results and shared containers as they cross."""
