"""What is derived from a map's geometry: terrain meshes, navigation, ground and the minimap."""
