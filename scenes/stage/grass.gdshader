// An instance is a tuft of height 1, and its custom data are the colour of its flower, if any.
shader_type spatial;
render_mode specular_disabled, cull_disabled;

const float FIRST_PETAL = 6.0;

uniform float range_m = 36.0;
// These two are the terrain's.
uniform sampler2D paint : filter_linear, repeat_disable, hint_default_transparent;
uniform vec4 paint_bounds = vec4(0.0, 0.0, 1.0, 1.0);

varying vec3 colour;

void vertex() {
	vec3 foot = MODEL_MATRIX[3].xyz;
	float blade = VERTEX.z;
	vec2 corner = VERTEX.xy;
	float own = fract(dot(foot.xz, vec2(7.13, 3.71)));
	float chance = fract(own * 91.7 + blade * 0.618);
	float angle = own * TAU + blade * 2.4;
	vec3 outward = vec3(cos(angle), 0.0, sin(angle));
	vec3 across = vec3(-outward.z, 0.0, outward.x);
	vec3 gust = vec3(0.1, 0.0, 0.05) * sin(TIME * 1.8 + foot.x * 0.35 + foot.z * 0.2);
	if (blade < FIRST_PETAL) {
		vec3 tip = outward * (0.15 + 0.35 * chance) + vec3(0.0, 1.0 - 0.45 * chance, 0.0) + gust;
		VERTEX = outward * 0.13 * blade + across * corner.x * 0.1 + tip * corner.y;
		colour = COLOR.rgb * mix(vec3(0.7, 0.8, 0.72), vec3(1.25, 1.24, 1.0), corner.y);
	} else {
		// Two triangles make a six-pointed star that faces the eye.
		float side = blade == FIRST_PETAL ? 1.0 : -1.0;
		vec2 point = side * vec2(corner.x * 0.87, corner.y * 1.5 - 0.5) * 0.16 * INSTANCE_CUSTOM.a;
		vec3 right = INV_VIEW_MATRIX[0].xyz;
		VERTEX = vec3(0.0, 0.85, 0.0) + gust + right * point.x + INV_VIEW_MATRIX[1].xyz * point.y;
		colour = INSTANCE_CUSTOM.rgb;
	}
	float painted = textureLod(paint, (foot.xz - paint_bounds.xy) / paint_bounds.zw, 0.0).a;
	float far = distance(foot, CAMERA_POSITION_WORLD) / (range_m * (0.6 + 0.4 * own));
	VERTEX *= step(painted, 0.46) * (1.0 - smoothstep(0.7, 1.0, far));
}

void fragment() {
	ALBEDO = colour;
	NORMAL = VIEW_MATRIX[1].xyz; // Lit as the ground is, from either side.
}
