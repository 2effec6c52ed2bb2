// Tints and ripples the picture outside the zone, and masks it with a scope.
shader_type canvas_item;

#include "res://addons/constrictor_kit/zone_tint.gdshaderinc"

uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;
uniform bool scoped = false;

void fragment() {
	vec2 centred = SCREEN_UV * 2.0 - 1.0;
	vec3 colour = tinted(screen, SCREEN_UV);

	if (scoped) {
		float pixel = 2.0 * SCREEN_PIXEL_SIZE.y;
		vec2 place = abs(centred * vec2(SCREEN_PIXEL_SIZE.y / SCREEN_PIXEL_SIZE.x, 1.0));
		float radius = length(place);
		float off_line = min(place.x, place.y);
		float width = radius > 0.4 ? 0.007 : 0.6 * pixel;
		if (radius < 0.38 && abs(fract(max(place.x, place.y) * 12.5 + 0.5) - 0.5) < 12.5 * pixel) {
			width = 0.014;
		}
		colour *= mix(1.0, smoothstep(width, width + pixel, off_line), step(0.02, radius));
		colour = mix(vec3(1.0, 0.15, 0.1), colour, smoothstep(0.005, 0.005 + pixel, radius));
		colour *= 1.0 - 0.5 * smoothstep(0.7, 0.92, radius);
		colour = mix(colour, vec3(0.02, 0.025, 0.04), smoothstep(0.92, 0.92 + 2.0 * pixel, radius));
	}
	COLOR = vec4(colour, 1.0);
}
