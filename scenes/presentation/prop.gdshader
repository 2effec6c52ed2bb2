// A Model that stands on its own. Loot also hovers, turns and glows a little.
shader_type spatial;
render_mode specular_disabled;

#include "paint.gdshaderinc"

uniform bool is_loot = false;

varying flat vec3 paint;
varying flat vec3 shine;

void vertex() {
	if (is_loot) {
		float angle = TIME * TAU / 8.0 + dot(MODEL_MATRIX[3].xz, vec2(1.7, 2.9));
		mat2 turn = mat2(vec2(cos(angle), sin(angle)), vec2(-sin(angle), cos(angle)));
		VERTEX.xz = turn * VERTEX.xz;
		NORMAL.xz = turn * NORMAL.xz;
		VERTEX.y += 0.04 * sin(3.0 * angle);
	}
	int flag = int(UV.y + 0.5);
	bool glows = flag == GLOW;
	// Nobody wears it, so it takes a stock outfit, or the colour in an instance's custom data.
	if (flag > GLOW) {
		vec3 stock = flag == SKIN ? vec3(0.96, 0.75, 0.59) : flag == TEAM ? vec3(0.24, 0.55, 1.0) : vec3(0.95);
		COLOR.rgb *= mix(stock, INSTANCE_CUSTOM.rgb, INSTANCE_CUSTOM.a);
	}
	paint = glows ? vec3(0.0) : COLOR.rgb * tone(mat3(MODEL_MATRIX) * NORMAL) * 0.92;
	shine = COLOR.rgb * (glows ? 1.0 : is_loot ? 0.5 : 0.0);
	shine += is_loot ? 0.16 * INSTANCE_CUSTOM.rgb * INSTANCE_CUSTOM.a : vec3(0.0);
}

void fragment() {
	ALBEDO = paint;
	EMISSION = shine;
}
