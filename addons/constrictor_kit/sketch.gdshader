// Strokes with round ends and a width in pixels. A stroke of no length is a dot.
// UV says which end and side a vertex is on. CUSTOM0 holds the other end, and the width.
shader_type spatial;
render_mode unshaded, cull_disabled, fog_disabled, depth_test_disabled, depth_draw_never;

const float NEAR_M = 0.1;

varying vec3 from_middle_px; // Along and across, times the depth, and the depth: this undoes perspective.
varying flat vec2 half_size_px;

vec3 in_front(vec3 point, vec3 other) {
	return point.z > -NEAR_M && other.z < -NEAR_M ? mix(point, other, (point.z + NEAR_M) / (point.z - other.z)) : point;
}

void vertex() {
	vec3 own = (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
	vec3 other = (MODELVIEW_MATRIX * vec4(CUSTOM0.xyz, 1.0)).xyz;
	vec4 here = PROJECTION_MATRIX * vec4(in_front(own, other), 1.0);
	vec4 there = PROJECTION_MATRIX * vec4(in_front(other, own), 1.0);
	vec2 span_px = (here.xy / here.w - there.xy / there.w) * VIEWPORT_SIZE * 0.5 * UV.x;
	half_size_px = vec2(length(span_px), CUSTOM0.w) * 0.5;
	vec2 along = half_size_px.x > 0.01 ? normalize(span_px) : vec2(1.0, 0.0);
	float reach_px = half_size_px.y + 1.0;
	vec2 out_px = (along * UV.x + vec2(-along.y, along.x) * UV.y) * reach_px;
	from_middle_px = vec3(UV * vec2(half_size_px.x + reach_px, reach_px), 1.0) * here.w;
	POSITION = here + vec4(out_px * 2.0 / VIEWPORT_SIZE * here.w, 0.0, 0.0);
}

void fragment() {
	vec2 at = abs(from_middle_px.xy / from_middle_px.z);
	float to_edge = length(vec2(max(at.x - half_size_px.x, 0.0), at.y)) - half_size_px.y;
	ALBEDO = OUTPUT_IS_SRGB ? COLOR.rgb : pow(max(COLOR.rgb, 0.0), vec3(2.2));
	ALPHA = COLOR.a * clamp(0.5 - to_edge, 0.0, 1.0);
}
