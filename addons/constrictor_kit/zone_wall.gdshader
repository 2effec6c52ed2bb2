// The zone's edge: a wall of drifting snake scales, brightest where it cuts the ground.
shader_type spatial;
render_mode unshaded, cull_disabled, fog_disabled, depth_draw_never;

uniform vec3 colour : source_color = vec3(0.55, 0.3, 1.0);
uniform float radius_m = 100.0;
uniform float pace = 1.0;
uniform float alarm = 0.0;
uniform sampler2D depth_texture : hint_depth_texture;

varying vec3 around;
varying float height_m;

#if CURRENT_RENDERER != RENDERER_COMPATIBILITY
uniform sampler2D screen_texture : hint_screen_texture, filter_nearest, repeat_disable;

vec3 to_srgb(vec3 linear) {
	return pow(max(linear, 0.0), vec3(1.0 / 2.2));
}

// These renderers blend in linear light, where the wall would glare over anything dark.
// This is the colour and alpha that give what a blend in sRGB does.
vec4 as_if_blended_in_srgb(vec3 srgb, float alpha, vec3 under) {
	vec3 wanted = pow(max(mix(to_srgb(under), srgb, alpha), 0.0), vec3(2.2));
	// No channel may be negative, so it is as opaque as the most darkened one needs.
	vec3 kept = wanted / max(under, 0.0001);
	alpha = max(max(alpha, 0.0001), 1.0 - min(kept.r, min(kept.g, kept.b)));
	return vec4(max(wanted - under * (1.0 - alpha), 0.0) / alpha, alpha);
}
#endif

// The outlines of diamonds of about this size, which fade before they are small enough to shimmer.
float scales(float turn, float size_m) {
	// A power of two fits the circle without a seam, and seldom changes as it shrinks.
	float count = exp2(round(log2(max(TAU * radius_m / size_m, 4.0))));
	vec2 point = vec2(turn * count, height_m / (1.5 * size_m) - TIME * pace * 0.5 / sqrt(size_m));
	vec2 cell = abs(fract(point) - 0.5);
	float blur = length(fwidth(around.xz)) / TAU * count + fwidth(point.y);
	float edge = abs(cell.x + cell.y - 0.5);
	float line = 1.0 - smoothstep(0.015, 0.03 + blur, edge);
	return (line + 0.35 * (1.0 - smoothstep(0.0, 0.3, edge))) * (1.0 - smoothstep(0.04, 0.22, blur));
}

void vertex() {
	around = VERTEX;
	height_m = (MODEL_MATRIX * vec4(VERTEX, 1.0)).y;
}

void fragment() {
	float depth = texture(depth_texture, SCREEN_UV).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, depth, 1.0);
	float away_m = length(VERTEX);
	float gap_m = length(behind.xyz / behind.w) - away_m;
	float seam = 1.0 - smoothstep(0.0, 0.5 + away_m * 0.035, gap_m);

	float turn = atan(around.z, around.x) / TAU;
	float far = smoothstep(25.0, 90.0, away_m);
	float pattern = mix(scales(turn, 1.6), scales(turn, 22.0), far);
	// From afar it is a glow along the horizon, and leaves the sky alone.
	float distant = smoothstep(60.0, 320.0, away_m);
	pattern *= 1.0 - 0.7 * distant;
	float wave = 0.5 + 0.5 * sin(height_m * 0.05 - TIME * pace * 1.5 + sin(turn * TAU * 9.0));
	float top = 1.0 - smoothstep(-0.35, 0.5, around.y);
	top = mix(top, 1.35 * top * top * top, distant);
	float white = 0.3 * pattern + 0.55 * seam * seam;
	ALPHA = min((0.24 + 0.08 * wave + 0.1 * alarm + 0.25 * pattern) * top + 0.6 * seam, 0.95);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	ALBEDO = mix(colour, vec3(1.0), white);
#else
	vec3 under = texture(screen_texture, SCREEN_UV).rgb;
	vec4 blend = as_if_blended_in_srgb(mix(to_srgb(colour), vec3(1.0), white), ALPHA, under);
	ALBEDO = blend.rgb;
	ALPHA = blend.a;
#endif
}
