shader_type canvas_item;

#include "res://addons/constrictor_kit/zone_tint.gdshaderinc"

uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;

void fragment() {
	COLOR = vec4(tinted(screen, SCREEN_UV), 1.0);
}
