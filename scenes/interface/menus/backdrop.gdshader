// Drifts slowly over a picture of the island, and darkens the side that the menu stands on.
shader_type canvas_item;

uniform vec4 shade : source_color = vec4(0.04, 0.06, 0.15, 1.0);

void vertex() {
	UV = (UV - 0.5) * (0.95 + 0.02 * cos(TIME * TAU / 60.0)) + 0.5 + vec2(0.012 * sin(TIME * TAU / 40.0), 0.0);
}

void fragment() {
	float across = SCREEN_UV.x + 0.1 * (SCREEN_UV.y - 0.5);
	COLOR.rgb = mix(COLOR.rgb, shade.rgb, 0.88 * (1.0 - smoothstep(0.12, 0.62, across)));
}
