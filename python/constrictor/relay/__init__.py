"""A relay's rules: join codes, introductions and circuits. `meeting_point.py` is the way in."""
