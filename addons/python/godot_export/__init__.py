"""Makes an export carry Python, its packages, their libraries and their licences."""
