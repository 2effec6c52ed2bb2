float hash(vec2 cell) {
	vec3 mixed = fract(cell.xyx * 0.1031);
	mixed += dot(mixed, mixed.yzx + 33.33);
	return fract((mixed.x + mixed.y) * mixed.z);
}

float noise(vec2 point) {
	vec2 cell = floor(point);
	vec2 share = smoothstep(0.0, 1.0, point - cell);
	float north = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), share.x);
	float south = mix(hash(cell + vec2(0.0, 1.0)), hash(cell + 1.0), share.x);
	return mix(north, south, share.y);
}
