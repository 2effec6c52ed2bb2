// Carries the colour of deep water on from the terrain's edge to the horizon.
shader_type spatial;
render_mode specular_disabled;

#include "water.gdshaderinc"

void fragment() {
	ALBEDO = DEEPS;
}
