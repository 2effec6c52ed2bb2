"""A map as the rules see it: its markers, and the questions that they ask of its geometry."""
