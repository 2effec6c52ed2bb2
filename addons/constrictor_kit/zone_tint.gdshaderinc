// Tints and ripples the picture, by how far outside the zone the player is.

uniform vec3 zone : source_color = vec3(0.6, 0.3, 1.0);
uniform float outside = 0.0;
uniform float ripple = 1.0;

vec3 tinted(sampler2D picture, vec2 uv) {
	float edge = smoothstep(0.25, 1.4, length(uv * 2.0 - 1.0));
	// The middle stays true, so that one can still aim.
	vec2 waves = sin(uv.yx * vec2(19.0, 27.0) + TIME * vec2(3.1, 2.3));
	vec3 colour = texture(picture, uv + waves * 0.006 * edge * outside * ripple).rgb;
	float grey = dot(colour, vec3(0.3, 0.55, 0.15));
	float throb = 0.08 * ripple * sin(TIME * 5.0);
	return mix(colour, zone * (0.3 + grey), outside * (0.2 + (0.4 + throb) * edge));
}
