// Slides the compass's scale by the heading, and fades it toward both ends.
shader_type canvas_item;

uniform float slide = 0.0; // in widths
uniform float width = 520.0;

varying float across;

void vertex() {
	VERTEX.x -= slide * width;
	across = VERTEX.x / width * 2.0 - 1.0;
}

void fragment() {
	COLOR.a *= 1.0 - smoothstep(0.7, 1.0, abs(across));
}
