"""The client without its screen: clock, prediction, interpolation and the state to draw."""
