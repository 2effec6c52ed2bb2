"""A player's measurements, shared by the mover, hit boxes, navigation and the character model."""

RADIUS_M = 0.35
STANDING_HEIGHT_M = 1.8
CROUCHING_HEIGHT_M = 1.25
EYES_BELOW_TOP_M = 0.18
"""The eyes are also the centre of the head."""
KNEE_M = 0.5
"""The lowest part that counts as seen."""
HEAD_RADIUS_M = 0.18
TORSO_RADIUS_M = 0.3
REVIVE_REACH_M = 2.0
STEP_M = 0.4
"""The highest ledge that is climbed without a jump."""
WALKABLE_NORMAL_Y = 0.68
"""Slopes up to 47 degrees can be walked."""
SWIM_DEPTH_M = 1.2
"""Water deeper than this is swum."""
