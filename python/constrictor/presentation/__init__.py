"""The art and sound as numbers: meshes, poses, camera moves and waveforms. No engine needed."""
