// The hill: an open drum with a floor. Its stripes take a second colour while it is contested.
shader_type spatial;
render_mode unshaded, cull_disabled, depth_draw_never, fog_disabled;

uniform vec3 colour : source_color = vec3(1.0, 0.8, 0.25);
uniform vec3 stripes : source_color = vec3(1.0, 0.8, 0.25);
uniform float strength = 1.0;

varying vec3 place;
varying float is_floor;

void vertex() {
	place = VERTEX + vec3(0.0, 0.5, 0.0);
	is_floor = abs(NORMAL.y);
}

void fragment() {
	float radius = length(place.xz);
	float turn = atan(place.z, place.x) / TAU;
	float stripe = smoothstep(-0.1, 0.1, sin((turn * 24.0 + place.y * 2.0 - TIME * 0.5) * TAU));
	ALBEDO = mix(colour, stripes, stripe);
	if (is_floor > 0.5) {
		float ripple = smoothstep(0.85, 1.0, fract(radius * 2.0 - TIME * 0.4));
		ALPHA = strength * (0.14 + 0.16 * ripple + 0.6 * smoothstep(0.94, 0.95, radius));
	} else {
		float band = (1.0 - smoothstep(0.2, 0.21, place.y)) * (0.25 + 0.35 * stripe);
		float rail = 1.0 - smoothstep(0.006, 0.012, abs(place.y - 0.22));
		ALPHA = strength * min(0.3 * pow(max(1.0 - place.y, 0.0), 2.0) + band + rail, 0.9);
	}
}
