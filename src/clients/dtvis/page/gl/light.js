// The light and the air, which every shader shares. Colours are linear until `finish`.

export const LIGHT = `
uniform bool thermal;
uniform float visibility; // metres
uniform float outdoors;   // 1 near the ground, where there is a sky; 0 over a model on a table

// From the north-west, as on a map, so that hollows do not look like humps.
const vec3 SUN = vec3(-0.700, 0.428, 0.572);
const vec3 HAZE = vec3(0.56, 0.64, 0.72);
const vec3 TABLE = vec3(0.0145, 0.0194, 0.0262);

vec3 skyTowards(vec3 direction) {
  return mix(HAZE, vec3(0.16, 0.32, 0.60), sqrt(clamp(direction.z * 1.3, 0.0, 1.0)));
}

vec3 lightOn(vec3 normal) {
  vec3 sky = vec3(0.24, 0.28, 0.32) * (0.62 + 0.38 * normal.z);
  vec3 fill = vec3(0.16, 0.15, 0.13) * max(dot(normal, vec3(0.2, -0.93, 0.3)), 0.0);
  return sky + fill + vec3(1.30, 1.19, 1.00) * max(dot(normal, SUN), 0.0);
}

vec3 linear(vec3 colour) { return pow(colour, vec3(2.2)); }

vec4 finish(vec3 colour, float distance) {
  vec3 air = thermal ? vec3(0.02) : HAZE;
  return vec4(pow(mix(air, colour, exp(-distance / visibility)), vec3(1.0 / 2.2)), 1.0);
}
`;
