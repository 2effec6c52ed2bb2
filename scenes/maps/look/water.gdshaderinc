// The sea's surface is nearly clear. Its colour is laid on whatever lies under y = 0.
const vec3 SHALLOWS = vec3(0.33, 0.76, 0.74);
const vec3 DEEPS = vec3(0.08, 0.35, 0.56);
