// Bends a Model by its wearer's bones. An instance's custom data are the wearer's row, and the one
// bone that a hat or a weapon follows. A body has 0 there, and its corners name their own.
shader_type spatial;
render_mode specular_disabled;

#include "paint.gdshaderinc"
#include "avatars.gdshaderinc"

varying flat vec3 paint;
varying flat vec3 shine;
varying flat float protection;
varying float height_m;

void vertex() {
	int row = int(INSTANCE_CUSTOM.x + 0.5);
	int bone = 3 * int((INSTANCE_CUSTOM.y > 0.5 ? INSTANCE_CUSTOM.y : UV.x) + 0.5);
	vec3 up = normalize(texel(bone + 1, row));
	vec3 back = normalize(cross(texel(bone + 2, row), up));
	mat3 turn = mat3(cross(up, back), up, back);
	VERTEX = texel(bone, row) + turn * VERTEX;
	NORMAL = turn * NORMAL;

	int flag = int(UV.y + 0.5);
	vec3 state = texel(STATE_AT, row);
	vec3 colour = COLOR.rgb * (flag >= TEAM && flag <= ACCENT ? texel(COLOURS_AT + flag - TEAM, row) : vec3(1.0));
	// A tint spares what is held, and the jacket, which tells friend from foe.
	colour = mix(colour, 0.6 * tint(row), flag == 0 && INSTANCE_CUSTOM.y < 0.5 ? 0.8 * state.z : 0.0);
	paint = flag == GLOW ? vec3(0.0) : colour * tone(NORMAL);
	shine = max(flag == GLOW ? colour : vec3(0.0), vec3(0.7 * state.x));
	protection = state.y;
	height_m = VERTEX.y;
}

void fragment() {
	float rim = pow(max(1.0 - abs(dot(NORMAL, VIEW)), 0.0), 2.0);
	ALBEDO = 0.87 * paint;
	EMISSION = shine + (0.4 + 0.2 * rim) * paint;
	EMISSION += protection * shield(rim, height_m, TIME);
}
