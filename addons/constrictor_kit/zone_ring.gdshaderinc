// The zone on a map. Places are in metres, as (x, z); a circle of negative radius is absent.

uniform vec3 window = vec3(0.0, 0.0, 1000.0); // centre, and width
uniform vec3 subject = vec3(0.0); // place, and yaw
uniform vec3 circle = vec3(0.0, 0.0, -1.0);
uniform vec3 next_circle = vec3(0.0, 0.0, -1.0);
uniform vec4 zone_colour : source_color = vec4(0.62, 0.33, 1.0, 1.0);
uniform vec4 next_zone_colour : source_color = vec4(1.0);
uniform vec4 own_colour : source_color = vec4(1.0, 0.8, 0.25, 1.0);
uniform vec2 size = vec2(180.0); // of the control, in its own pixels
uniform bool has_subject = false;

const vec3 INK = vec3(0.05, 0.08, 0.16);

float cover(float distance_px) {
	return clamp(0.5 - distance_px, 0.0, 1.0);
}

// A dark edge keeps a line readable over sand as well as over sea.
vec3 stroke(vec3 under, vec3 colour, float distance_px) {
	return mix(mix(under, INK, 0.45 * cover(distance_px - 1.0)), colour, cover(distance_px));
}

float rim(vec2 at, vec3 round_area, float metres_per_px) {
	return round_area.z < 0.0 ? -1e6 : (distance(at, round_area.xy) - round_area.z) / metres_per_px;
}

vec3 with_circles(vec3 colour, vec2 at, float metres_per_px) {
	float to_wall = rim(at, circle, metres_per_px);
	colour = mix(colour, zone_colour.rgb * 0.9, 0.38 * cover(-to_wall));
	colour = stroke(colour, mix(zone_colour.rgb, vec3(1.0), 0.25), abs(to_wall) - 1.2);
	return stroke(colour, next_zone_colour.rgb, abs(rim(at, next_circle, metres_per_px)) - 0.9);
}

vec3 with_arrow(vec3 colour, vec2 at, float metres_per_px) {
	vec2 offset_px = (at - subject.xy) / metres_per_px;
	vec2 ahead = vec2(-sin(subject.z), -cos(subject.z));
	vec2 p = vec2(abs(dot(offset_px, vec2(-ahead.y, ahead.x))), dot(offset_px, ahead));
	float to_arrow = max(dot(p - vec2(0.0, 9.0), vec2(0.92, 0.39)), dot(p + vec2(0.0, 3.0), vec2(-0.45, -0.89)));
	return mix(mix(colour, INK, cover(to_arrow - 1.6)), own_colour.rgb, cover(to_arrow));
}

float rounded_frame(vec2 uv, vec2 size_px) {
	const float CORNER_PX = 10.0;
	return length(max(abs(uv - 0.5) * size_px - (size_px * 0.5 - CORNER_PX), 0.0)) - CORNER_PX;
}
