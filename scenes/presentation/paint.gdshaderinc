// A Model's corners carry their paint as COLOR, their bone as UV.x and one of these as UV.y.
const int GLOW = 1;
const int TEAM = 2;
const int SKIN = 3;
const int ACCENT = 4;
const int RARITY = 5;

// Faces differ by direction even in shade, so that shapes read indoors as they do in the sun.
float tone(vec3 facing) {
	return 0.95 + 0.17 * facing.y + 0.06 * facing.x + 0.04 * facing.z;
}
