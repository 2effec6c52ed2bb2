// A map with north up. Places are in metres, as (x, z); a circle of negative radius is absent.
shader_type canvas_item;

#include "res://addons/constrictor_kit/zone_ring.gdshaderinc"

uniform sampler2D terrain : filter_linear_mipmap, repeat_disable, hint_default_black;
uniform vec3 area = vec3(0.0, 0.0, 500.0);
uniform vec3 hill = vec3(0.0, 0.0, -1.0);
uniform vec4 route = vec4(0.0);
uniform vec4 way = vec4(0.0);
uniform vec4 hill_colour : source_color = vec4(1.0, 0.8, 0.25, 1.0);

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

void fragment() {
	float metres_per_px = window.z / size.x;
	vec2 at = window.xy + (UV - 0.5) * window.z;
	vec2 on_map = (at - area.xy) / (2.0 * area.z) + 0.5;
	vec3 colour = texture(terrain, on_map).rgb;
	colour = mix(colour, texture(terrain, vec2(0.0)).rgb, smoothstep(0.49, 0.5, max(abs(on_map.x - 0.5), abs(on_map.y - 0.5))));

	float to_hill = rim(at, hill, metres_per_px);
	colour = mix(colour, hill_colour.rgb, 0.4 * cover(to_hill) * step(0.0, hill.z));
	colour = stroke(colour, hill_colour.rgb, abs(to_hill) - 0.8);
	colour = with_circles(colour, at, metres_per_px);
	colour = stroke(colour, own_colour.rgb, dashes(at, route, metres_per_px, 1.3, 14.0));
	colour = stroke(colour, next_zone_colour.rgb, dashes(at, way, metres_per_px, 0.9, 8.0));
	colour = has_subject ? with_arrow(colour, at, metres_per_px) : colour;

	float to_edge = rounded_frame(UV, vec2(size.x));
	COLOR = vec4(mix(INK, colour, cover(to_edge + 3.0)), cover(to_edge));
}
