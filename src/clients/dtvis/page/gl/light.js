// The light and the air, which every shader shares. Colours are linear until `finish`.

/** From the north-west, as on a map, so that hollows do not look like humps.
 * @type {import('../vector.js').Vector} */
export const SUN = [-0.7, 0.428, 0.5717];

export const LIGHT = `
uniform bool thermal;
uniform float haziness; // for each metre
uniform float outdoors; // 1 near the ground, where there is a sky; 0 over a model on a table

const vec3 SUN = vec3(${SUN});
const vec3 HAZE = vec3(0.58, 0.67, 0.77);
const vec3 TABLE = vec3(0.0145, 0.0194, 0.0262);

vec3 skyTowards(vec3 direction) {
  return mix(HAZE, vec3(0.15, 0.32, 0.66), sqrt(clamp(direction.z * 1.3, 0.0, 1.0)));
}

vec3 lightOn(vec3 normal, float sunlit) {
  vec3 sky = vec3(0.24, 0.28, 0.32) * (0.62 + 0.38 * normal.z);
  vec3 fill = vec3(0.24, 0.22, 0.18) * max(dot(normal, vec3(0.2, -0.93, 0.3)), 0.0);
  return sky + fill + vec3(1.30, 1.19, 1.00) * max(dot(normal, SUN), 0.0) * sunlit;
}

vec3 linear(vec3 colour) { return pow(colour, vec3(2.2)); }

vec4 finish(vec3 colour, float distance) {
  vec3 air = thermal ? vec3(0.02) : HAZE;
  return vec4(pow(mix(air, colour, exp(-distance * haziness)), vec3(1.0 / 2.2)), 1.0);
}
`;
