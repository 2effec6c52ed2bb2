shader_type canvas_item;

#include "res://addons/constrictor_kit/zone_ring.gdshaderinc"

vec3 drawn_over(vec3 colour, vec2 uv) {
	float metres_per_px = window.z / min(size.x, size.y);
	vec2 at = window.xy + (uv - 0.5) * size * metres_per_px;
	colour = with_circles(colour, at, metres_per_px);
	return has_subject ? with_arrow(colour, at, metres_per_px) : colour;
}

void fragment() {
	// Drawing over black and over white tells how opaque the marks are, so the backing may be clear.
	vec3 marks = drawn_over(vec3(0.0), UV);
	float clear = drawn_over(vec3(1.0), UV).r - marks.r;
	float backing = COLOR.a * clear;
	float alpha = 1.0 - clear + backing;
	COLOR = vec4((marks + COLOR.rgb * backing) / max(alpha, 0.001), alpha * cover(rounded_frame(UV, size)));
}
