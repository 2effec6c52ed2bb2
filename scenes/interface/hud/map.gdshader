// A map with north up. Places are in metres, as (x, z); a circle of negative radius is absent.
shader_type canvas_item;

uniform sampler2D terrain : filter_linear_mipmap, repeat_disable, hint_default_black;
uniform vec3 area = vec3(0.0, 0.0, 500.0);
uniform vec3 window = vec3(0.0, 0.0, 1000.0); // centre, and width
uniform vec3 subject = vec3(0.0); // place, and yaw
uniform vec3 circle = vec3(0.0, 0.0, -1.0);
uniform vec3 next_circle = vec3(0.0, 0.0, -1.0);
uniform vec3 hill = vec3(0.0, 0.0, -1.0);
uniform vec4 route = vec4(0.0);
uniform vec4 way = vec4(0.0);
uniform float side = 200.0; // of the control, in its own pixels
uniform vec4 zone_colour : source_color = vec4(0.62, 0.33, 1.0, 1.0);
uniform vec4 next_zone_colour : source_color = vec4(1.0);
uniform vec4 hill_colour : source_color = vec4(1.0, 0.8, 0.25, 1.0);
uniform vec4 own_colour : source_color = vec4(1.0, 0.8, 0.25, 1.0);

const vec3 INK = vec3(0.05, 0.08, 0.16);
const float CORNER = 10.0;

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

// Dashes are counted from the line's end, so that they stay put as its start moves.
float dashes(vec2 at, vec4 line, float metres_per_px, float half_width, float period) {
	vec2 back = (line.xy - line.zw) / metres_per_px;
	vec2 offset = (at - line.zw) / metres_per_px;
	float reach = length(back);
	if (reach < 0.5) {
		return 1e6;
	}
	float along = clamp(dot(offset, back) / reach, 0.0, reach);
	float gap = abs(mod(along, period) - period * 0.5) - period * 0.3;
	return max(length(offset - back * along / reach) - half_width, gap);
}

float arrow(vec2 offset_px, float yaw) {
	vec2 ahead = vec2(-sin(yaw), -cos(yaw));
	vec2 p = vec2(abs(dot(offset_px, vec2(-ahead.y, ahead.x))), dot(offset_px, ahead));
	return max(dot(p - vec2(0.0, 9.0), vec2(0.92, 0.39)), dot(p + vec2(0.0, 3.0), vec2(-0.45, -0.89)));
}

void fragment() {
	float metres_per_px = window.z / side;
	vec2 at = window.xy + (UV - 0.5) * window.z;
	vec2 on_map = (at - area.xy) / (2.0 * area.z) + 0.5;
	vec3 colour = texture(terrain, on_map).rgb;
	colour = mix(colour, texture(terrain, vec2(0.0)).rgb, smoothstep(0.49, 0.5, max(abs(on_map.x - 0.5), abs(on_map.y - 0.5))));

	float to_hill = rim(at, hill, metres_per_px);
	colour = mix(colour, hill_colour.rgb, 0.4 * cover(to_hill) * step(0.0, hill.z));
	colour = stroke(colour, hill_colour.rgb, abs(to_hill) - 0.8);
	float to_wall = rim(at, circle, metres_per_px);
	colour = mix(colour, zone_colour.rgb * 0.9, 0.38 * cover(-to_wall));
	colour = stroke(colour, mix(zone_colour.rgb, vec3(1.0), 0.25), abs(to_wall) - 1.2);
	colour = stroke(colour, next_zone_colour.rgb, abs(rim(at, next_circle, metres_per_px)) - 0.9);
	colour = stroke(colour, own_colour.rgb, dashes(at, route, metres_per_px, 1.3, 14.0));
	colour = stroke(colour, next_zone_colour.rgb, dashes(at, way, metres_per_px, 0.9, 8.0));
	float to_arrow = arrow((at - subject.xy) / metres_per_px, subject.z);
	colour = mix(mix(colour, INK, cover(to_arrow - 1.6)), own_colour.rgb, cover(to_arrow));

	float to_edge = length(max(abs(UV - 0.5) * side - (side * 0.5 - CORNER), 0.0)) - CORNER;
	COLOR = vec4(mix(INK, colour, cover(to_edge + 3.0)), cover(to_edge));
}
