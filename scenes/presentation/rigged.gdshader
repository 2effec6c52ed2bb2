// Laid over an imported character: a rim of its side's colour, any tint, the hit flash and spawn protection.
shader_type spatial;
render_mode unshaded, depth_draw_never;

#include "avatars.gdshaderinc"

uniform int row = 0;

void fragment() {
	float rim = pow(max(1.0 - abs(dot(NORMAL, VIEW)), 0.0), 2.0);
	vec3 state = texel(STATE_AT, row);
	float height_m = (INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).y;
	ALBEDO = mix(texel(COLOURS_AT, row), tint(row), state.z * (1.0 - rim)) + state.x + state.y * shield(rim, height_m, TIME);
	ALPHA = min(0.15 + 0.8 * rim + 0.5 * max(max(state.x, state.y), state.z), 0.9);
}
