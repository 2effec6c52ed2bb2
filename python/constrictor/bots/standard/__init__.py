"""The built-in bot. It has the same view and the same actions as anyone's own."""
