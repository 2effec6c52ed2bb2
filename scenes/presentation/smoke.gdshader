// A cloud, drawn on the far side of a ball around it, so that it shows from inside too. A pixel is
// opaque once its sight line has crossed `opaque_m` of the cloud, which is the server's rule:
// see python/constrictor/shared/smoke.py.
shader_type spatial;
render_mode unshaded, cull_front, depth_test_disabled, depth_draw_never, fog_disabled;

// The billows reach this far beyond the cloud's radius, and never into it.
const float BILLOWS = 0.22;
// It thins over this distance before a wall.
const float EDGE_M = 0.05;
const int SOURCES = 5;

uniform float opaque_m = 2.0;
uniform int side = 11;
uniform int samples = 16;
// A row for each source of each cloud: its cube map of nearness, then its x, y and z.
uniform sampler2D spreads : filter_linear, repeat_disable;
uniform sampler2D depth_texture : hint_depth_texture;

varying flat vec3 centre;
varying flat float radius_m;
varying flat int row;

void vertex() {
	centre = MODEL_MATRIX[3].xyz;
	radius_m = length(MODEL_MATRIX[0].xyz);
	row = SOURCES * int(INSTANCE_CUSTOM.x + 0.5);
	VERTEX *= 1.1 + BILLOWS;
}

// Rounded heaps with creases between them, from 0 to 1.
float heaps(vec3 point) {
	point += 0.6 * sin(point.yzx * 1.3 + TIME * 0.35);
	vec3 waves = abs(sin(point));
	return (waves.x + waves.y + waves.z) / 3.0;
}

float billows(vec3 way) {
	vec3 point = way * 4.0 + centre - vec3(0.0, TIME * 0.25, 0.0);
	return 0.75 * heaps(point) + 0.25 * heaps(point * 2.3);
}

// How much further than a point the smoke from a source goes. The point is given from the source.
float beyond_m(int source, vec3 point) {
	vec3 sizes = abs(point);
	int axis = sizes.x >= max(sizes.y, sizes.z) ? 0 : (sizes.y >= sizes.z ? 1 : 2);
	vec3 turned = axis == 0 ? point : (axis == 1 ? point.yzx : point.zxy);
	float depth_m = max(abs(turned.x), 1e-6);
	float rays = float(side);
	vec2 place = (turned.yz / depth_m + 1.0) * 0.5 * (rays - 1.0);
	float upper = min(floor(place.x), rays - 2.0);
	float face = float(2 * axis + int(turned.x < 0.0));
	vec2 at = vec2((face * rays + upper) * rays + place.y, float(source)) + 0.5;
	vec2 size = vec2(textureSize(spreads, 0));
	float nearness = mix(textureLod(spreads, at / size, 0.0).r, textureLod(spreads, (at + vec2(rays, 0.0)) / size, 0.0).r, place.x - upper);
	return 1.0 / max(nearness, 1e-3) - depth_m;
}

// How much of a stretch of a sight line is in smoke. The eye is given from the cloud's centre.
float filled_m(int first, vec3 sources[SOURCES], vec3 eye, vec3 way, float from_m, float to_m) {
	if (to_m <= from_m) {
		return 0.0;
	}
	float step_m = (to_m - from_m) / float(samples);
	float total_m = 0.0;
	for (int at = 0; at < samples; at++) {
		vec3 point = eye + way * (from_m + (float(at) + 0.5) * step_m);
		float room_m = 0.0;
		for (int source = 0; source < SOURCES && room_m < EDGE_M; source++) {
			room_m = max(room_m, beyond_m(first + source, point - sources[source]));
		}
		total_m += step_m * min(room_m / EDGE_M, 1.0);
	}
	return total_m;
}

void fragment() {
	float depth = texture(depth_texture, SCREEN_UV).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, depth, 1.0);
	float scene_m = length(behind.xyz / behind.w);
	vec3 way = mat3(INV_VIEW_MATRIX) * normalize(VERTEX);
	vec3 to_centre = centre - CAMERA_POSITION_WORLD;
	float along_m = dot(to_centre, way);
	float aside_m2 = dot(to_centre, to_centre) - along_m * along_m;
	float half_m = sqrt(max(radius_m * radius_m - aside_m2, 0.0));
	vec3 facing = normalize(way * (along_m - half_m) - to_centre);

	vec3 sources[SOURCES];
	for (int at = 0; at < 3 * SOURCES; at++) {
		sources[at / 3][at % 3] = texelFetch(spreads, ivec2(6 * side * side + at % 3, row + at / 3), 0).r;
	}
	float heap = billows(facing);
	float outer_m = radius_m * (1.0 + BILLOWS * (0.3 + 0.7 * heap * heap));
	float inside_m = filled_m(row, sources, -to_centre, way, max(along_m - half_m, 0.0), min(along_m + half_m, scene_m));
	half_m = sqrt(max(outer_m * outer_m - aside_m2, 0.0));
	float fringe_m = filled_m(row, sources, -to_centre, way, max(along_m - half_m, 0.0), min(along_m + half_m, scene_m));
	float lit = 0.5 + 0.35 * facing.y + 1.1 * (heap - 0.62) + 1.6 * (heap - billows(facing + vec3(0.02, 0.05, 0.0)));
	float within = 1.0 - smoothstep(0.8, 1.1, length(to_centre) / radius_m);
	ALBEDO = mix(vec3(0.58, 0.61, 0.68), vec3(0.96, 0.96, 0.95), mix(clamp(lit, 0.0, 1.0), 0.3 + 0.4 * heap, within));
	ALPHA = max(smoothstep(0.0, opaque_m, inside_m), smoothstep(0.0, 2.8 * opaque_m, fringe_m));
}
