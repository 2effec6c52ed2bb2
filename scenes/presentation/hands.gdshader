// The first-person weapon and arms: their own lens, and the nearest sliver of the depth range.
shader_type spatial;
render_mode specular_disabled;

#include "paint.gdshaderinc"

uniform float focal_length = 1.8;
// Beside a standard material, depth must be worked out as its z_clip_scale does it. Otherwise the
// near plane is ignored, so that a stock can come right up to the eye.
uniform bool has_company = false;
uniform vec3 team = vec3(1.0);
uniform vec3 skin = vec3(1.0);
uniform vec3 rarity = vec3(1.0);

varying flat vec3 paint;
varying flat vec3 shine;

void vertex() {
	int flag = int(UV.y + 0.5);
	vec3 colour = COLOR.rgb * (flag == TEAM ? team : flag == SKIN ? skin : flag == RARITY ? rarity : vec3(1.0));
	// A light that moves with the eye picks out the bevels, whichever way the player faces.
	vec3 facing = mat3(MODELVIEW_MATRIX) * NORMAL;
	float key = dot(facing, normalize(vec3(-0.45, 0.85, 0.25)));
	paint = flag == GLOW ? vec3(0.0) : colour * (0.76 + 0.2 * key) + 0.1 * pow(max(key, 0.0), 8.0);
	shine = flag == GLOW ? colour : vec3(0.0);

	vec4 clip = PROJECTION_MATRIX * MODELVIEW_MATRIX * vec4(VERTEX, 1.0);
	clip.xy *= focal_length / abs(PROJECTION_MATRIX[1][1]);
	POSITION = vec4(clip.xy, has_company ? mix(clip.w, clip.z, 0.1) : 0.8 * clip.w + 0.003, clip.w);
}

void fragment() {
	ALBEDO = paint;
	EMISSION = shine + 0.35 * paint; // So that they do not go dull indoors.
}
