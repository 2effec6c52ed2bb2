// A row for each avatar, as scripts/presentation/people.py lays it out: bones, colours, then state.
const int COLOURS_AT = 42;
const int STATE_AT = 45;

uniform sampler2D avatars : filter_nearest, repeat_disable;

vec3 texel(int column, int row) {
	return texelFetch(avatars, ivec2(column, row), 0).rgb;
}

// A mode's tint is the skin's colour, and `state.z` says that there is one.
vec3 tint(int row) {
	return texel(COLOURS_AT + 1, row);
}

// The shimmer of spawn protection.
vec3 shield(float rim, float height_m, float time_s) {
	float bands = smoothstep(0.5, 0.9, sin(height_m * 22.0 - time_s * 7.0));
	return vec3(0.4, 0.85, 1.0) * (0.3 + 0.5 * max(rim, bands));
}
