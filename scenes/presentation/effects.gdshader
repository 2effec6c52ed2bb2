// Each instance is one effect of up to eight squares. Its "transform" is really its description:
// column 0 is a tracer's end, a surface's normal or a puff's drift; 1 is birth, life and size; 2 is
// kind and seed.
shader_type spatial;
render_mode unshaded, cull_disabled, skip_vertex_transform, depth_draw_never, fog_disabled;

const int TRACER = 0;
const int FLASH = 1;
const int IMPACT = 2;
const int SPARKS = 3;
const int MARK = 4;
const int FIRE = 5;
const int PUFF = 6;

uniform float clock_s = 0.0;

varying vec2 corner;
varying flat vec4 tint;
varying flat float passing; // 1 for someone else's tracer, which fades out close to the eye.
varying flat float shape; // 0 is a streak, 1 a star, 2 a hexagon, 3 a hole and 4 a flame.

vec3 scatter(float seed) {
	return fract(sin(seed * vec3(12.99, 78.23, 37.72)) * 437.585) * 2.0 - 1.0;
}

void vertex() {
	corner = VERTEX.xy;
	float square = VERTEX.z;
	vec3 start = MODEL_MATRIX[3].xyz;
	vec3 other = MODEL_MATRIX[0].xyz;
	float age_s = clock_s - MODEL_MATRIX[1].x;
	float life_s = MODEL_MATRIX[1].y;
	float size_m = MODEL_MATRIX[1].z;
	int kind = int(MODEL_MATRIX[2].x + 0.5);
	vec3 random = scatter(MODEL_MATRIX[2].y * 0.37 + square * 1.13 + 1.0);
	float done = age_s / max(life_s, 0.001);
	bool shown = done < 1.0 && life_s > 0.0;

	vec3 centre = start;
	vec2 spin = vec2(cos(random.x * PI), sin(random.x * PI));
	vec2 spread = mat2(spin, vec2(-spin.y, spin.x)) * corner;
	tint = vec4(COLOR.rgb, 1.0);
	shape = 2.0;
	passing = step(2.5, distance(start, CAMERA_POSITION_WORLD));
	if (kind == TRACER) {
		shown = shown && square < 0.5;
		float length_m = max(distance(start, other), 0.01);
		vec3 along = (other - start) / length_m;
		float tail_m = length_m * done * done;
		centre += along * (corner.x < 0.0 ? tail_m : min(length_m * done + 9.0, length_m));
		vec3 to_eye = CAMERA_POSITION_WORLD - centre;
		vec3 across = normalize(cross(along, to_eye) + vec3(1e-6));
		centre += across * corner.y * clamp(size_m, length(to_eye) * 0.0022, length(to_eye) * 0.0045);
		size_m = 0.0;
		shape = 0.0;
	} else if (kind == FLASH) {
		shown = shown && square < 0.5;
		size_m = max(size_m, distance(start, CAMERA_POSITION_WORLD) * 0.007);
		shape = 1.0;
	} else if (kind == SPARKS) {
		centre += (normalize(random) * (4.0 + 12.0 * sqrt(done)) - vec3(0.0, 5.0 * done * done, 0.0)) * size_m;
		size_m *= 2.0 * (1.0 - done);
		shape = 1.0;
	} else if (kind == MARK) {
		vec3 across = normalize(cross(other, vec3(0.31, 0.83, 0.47)));
		vec3 along_surface = across * spread.x + cross(other, across) * spread.y;
		centre += other * (0.008 + 0.02 * size_m) + along_surface * size_m * (1.0 + 0.2 * random.y);
		size_m = 0.0;
		tint.a = min(10.0 * (1.0 - done), 1.0);
		shape = 3.0;
	} else if (kind == FIRE) {
		float grown = 1.0 - pow(max(1.0 - done, 0.0), 4.0);
		centre += (random * 1.3 + vec3(0.0, 0.7 + done, 0.0)) * size_m * grown;
		size_m *= (0.3 + 0.7 * grown) * (1.0 - done * done * done) * (1.0 + 0.3 * random.z);
		tint.rgb = mix(vec3(1.0, 0.95, 0.6), tint.rgb, clamp(1.6 * done + 0.4 * random.y, 0.0, 1.0));
		shape = 4.0;
	} else if (kind == PUFF) {
		centre += random * size_m * (0.5 + sqrt(done)) + other * sqrt(done);
		size_m *= 0.35 + 0.65 * sqrt(done);
		// Thin, since only a smoke grenade may hide anyone.
		tint.a = 0.3 * (1.0 - done) * smoothstep(1.0, 3.0, distance(centre, CAMERA_POSITION_WORLD));
	} else {
		float flown = 0.12 + sqrt(done);
		if (square < 4.5) {
			centre += (other * 0.4 + random * 0.2) * flown;
			size_m *= 1.2 + 2.6 * flown;
			tint.a = 0.7 * (1.0 - done);
		} else {
			centre += (other + random * 0.8) * flown - vec3(0.0, 0.7 * done * done, 0.0);
			size_m *= 1.6 * (1.0 - done);
			tint.rgb = vec3(1.0, 0.7, 0.2);
			shape = 1.0;
		}
	}
	VERTEX = shown ? (VIEW_MATRIX * vec4(centre, 1.0)).xyz + vec3(spread * size_m, 0.0) : vec3(0.0);
}

void fragment() {
	vec2 out_by = abs(corner);
	float inside = 1.0 - max(out_by.x * 0.87 + out_by.y * 0.5, out_by.y) / 0.87;
	float heat = 0.0;
	float opacity = tint.a;
	if (shape < 0.5) {
		inside = 1.0 - out_by.y;
		heat = smoothstep(0.2, 0.7, inside);
		opacity *= mix(1.0, smoothstep(1.2, 3.5, length(VERTEX)), passing);
	} else if (shape < 1.5) {
		vec4 arms = pow(abs(vec4(corner, corner.x + corner.y, corner.x - corner.y)), vec4(0.6));
		inside = 1.0 - min(arms.x + arms.y, arms.z + arms.w);
		heat = smoothstep(0.1, 0.4, inside);
	}
	ALBEDO = mix(tint.rgb, vec3(1.0, 1.0, 0.9), heat);
	if (shape > 3.5) {
		// A ragged tongue, in bands from a dull rim to a white heart.
		inside = 1.0 - length(corner) / (0.88 + 0.12 * sin(atan(corner.y, corner.x) * 7.0));
		ALBEDO = mix(tint.rgb * vec3(0.9, 0.6, 0.6), vec3(1.0, 0.95, 0.55), min(floor(inside * 4.5) / 3.0, 1.0));
	} else if (shape > 2.5) {
		// A dark pit in a ragged patch of chipped surface.
		float turn = atan(corner.y, corner.x);
		float radius = length(corner) / (0.78 + 0.13 * sin(turn * 5.0) + 0.09 * sin(turn * 8.0 + 1.0));
		float pit = 1.0 - smoothstep(0.46, 0.56, radius);
		ALBEDO = mix(tint.rgb * 0.85, vec3(0.1, 0.09, 0.1), pit);
		opacity *= 0.45 + 0.45 * pit;
		inside = 1.0 - radius;
	}
	ALPHA = opacity * smoothstep(0.0, 0.08, inside);
}
