// An entity that has no scene. An instance's custom data are its colour.
shader_type spatial;

varying flat vec3 paint;

void vertex() {
	paint = INSTANCE_CUSTOM.rgb;
}

void fragment() {
	ALBEDO = paint;
	EMISSION = 0.4 * paint;
}
