// Square 0 is a shaft of light that faces the camera, and square 1 a ring on the ground.
// An instance's custom data are the shaft's half-width and height, the ring's radius, and how many
// gaps it has: a tier can be counted as well as told by its colour.
shader_type spatial;
render_mode unshaded, cull_disabled, skip_vertex_transform, depth_draw_never, fog_disabled;

varying vec3 corner;
varying float strength;
varying flat float gaps;

void vertex() {
	corner = VERTEX;
	vec3 foot = MODEL_MATRIX[3].xyz;
	vec3 to_eye = CAMERA_POSITION_WORLD - foot;
	float away_m = length(to_eye.xz);
	vec3 size = INSTANCE_CUSTOM.xyz;
	vec3 offset = vec3(corner.x * size.z, 0.07, corner.y * size.z);
	strength = 1.0;
	gaps = INSTANCE_CUSTOM.w;
	if (corner.z < 0.5) {
		// It keeps a few pixels' width from afar, and gets out of the way from close by.
		vec3 across = vec3(to_eye.z, 0.0, -to_eye.x) / max(away_m, 0.01);
		offset = across * corner.x * max(size.x, away_m * size.x * 0.012);
		offset.y = (corner.y * 0.5 + 0.5) * size.y;
		strength = smoothstep(1.0, 7.0, away_m);
	}
	VERTEX = (VIEW_MATRIX * vec4(foot + offset, 1.0)).xyz;
}

void fragment() {
	ALBEDO = COLOR.rgb;
	if (corner.z < 0.5) {
		float core = 1.0 - abs(corner.x);
		ALBEDO = mix(COLOR.rgb, vec3(1.0), 0.4 * core * core * core);
		ALPHA = strength * smoothstep(0.0, 0.8, core) * min((0.75 + 0.3 * gaps) * (0.5 - 0.5 * corner.y), 0.85);
	} else {
		float radius = length(corner.xy);
		float arc = step(0.12 * sqrt(gaps), fract(atan(corner.y, corner.x) / TAU * gaps));
		ALPHA = (1.0 - smoothstep(0.95, 1.0, radius)) * (0.3 * radius * radius + (0.55 + 0.04 * gaps) * arc * smoothstep(0.8, 0.86, radius));
	}
}
