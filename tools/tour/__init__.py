"""The tour of screenshots."""
