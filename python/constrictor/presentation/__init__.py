"""What is seen and heard, as numbers: poses, camera moves and sounds to play. No engine needed."""
