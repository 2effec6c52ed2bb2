// An instance is a tuft of height 1, and its custom data are the colour of its flower, if any.
shader_type spatial;
render_mode specular_disabled, cull_disabled;

const float FIRST_PETAL = 6.0;

uniform float range_m = 36.0;
// These two are the terrain's.
uniform sampler2D paint : filter_linear, repeat_disable, hint_default_transparent;
uniform vec4 paint_bounds = vec4(0.0, 0.0, 1.0, 1.0);

varying vec3 colour;
varying vec2 on_flower; // From -1 to 1 across a flower, and 0 on a blade.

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
		on_flower = vec2(0.0);
		tip = blade < 0.5 ? vec3(0.0, 0.95, 0.0) + gust : tip; // The stem.
		VERTEX = outward * 0.13 * blade + across * corner.x * (blade < 0.5 ? 0.05 : 0.1) + tip * corner.y;
		colour = COLOR.rgb * mix(vec3(0.7, 0.8, 0.72), vec3(1.25, 1.24, 1.0), corner.y);
	} else {
		// Two triangles make a square that faces the eye, and the petals are cut out of it.
		on_flower = (blade == FIRST_PETAL ? 1.0 : -1.0) * corner * 1.4;
		vec2 point = on_flower * vec2(0.15, 0.12) * INSTANCE_CUSTOM.a;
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
	float radius = length(on_flower);
	if (radius > 0.001) {
		if (radius > 0.55 + 0.45 * abs(cos(2.5 * atan(on_flower.y, on_flower.x)))) {
			discard;
		}
		ALBEDO = radius < 0.3 ? vec3(0.95, 0.65, 0.15) : colour;
	}
	NORMAL = VIEW_MATRIX[1].xyz; // Lit as the ground is, from either side.
}
