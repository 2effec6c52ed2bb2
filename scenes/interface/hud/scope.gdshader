// The view through a scope. Lengths are shares of the screen's height.
shader_type canvas_item;

const float RADIUS = 0.46;

void fragment() {
	float pixel = SCREEN_PIXEL_SIZE.y;
	vec2 p = abs(UV - 0.5) * vec2(pixel / SCREEN_PIXEL_SIZE.x, 1.0);
	float along = max(p.x, p.y);
	float aside = min(p.x, p.y);
	float half_width = along > 0.24 ? 0.004 : 0.0007;
	if (along < 0.22 && abs(mod(along + 0.025, 0.05) - 0.025) < 0.001) {
		half_width = 0.007;
	}
	float hair = clamp((half_width - aside) / pixel + 0.7, 0.0, 1.0) * step(0.012, along);
	float rim = max(smoothstep(RADIUS - pixel, RADIUS + pixel, length(p)), 0.7 * smoothstep(0.33, RADIUS, length(p)));
	float bead = 1.0 - smoothstep(0.002, 0.002 + pixel, length(p));
	COLOR = vec4(mix(vec3(0.01, 0.015, 0.03), vec3(1.0, 0.2, 0.15), bead), max(max(hair, rim), bead));
}
