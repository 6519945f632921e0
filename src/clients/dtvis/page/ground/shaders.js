// The ground and its water, in one pass. plan.js explains the morphing, and atlas.js the textures.
import { LIGHT } from '../gl/light.js';
import { ATLAS_POSTS } from './atlas.js';
import { CHUNK_CELLS } from './plan.js';

/** The noise repeats after this many metres at its coarsest, and so at every scale. */
export const NOISE_PERIOD_M = 8192;

export const VERTEX = `
uniform sampler2D heights;
uniform mat4 projection;
uniform vec2 eyePost;    // the detail post nearest to the eye
uniform vec3 eyeRest;    // from that post to the eye; z from the datum
uniform vec2 lastPost;   // the extent's north-east corner, in detail posts
uniform float spacing, reach, clearance, floorZ;

in vec3 vertex;  // column, row, and 1 at the foot of a skirt
in vec4 chunk;   // its first detail post; detail posts to a cell; how far it has yet to grow
in vec4 texels;  // of that post, in its square's slot and in the parent's

out vec3 offset; // from the eye
out vec2 cell;
centroid out vec4 texel; // never beyond the slot, even in a pixel that is partly covered
centroid out float blend, drop;

const float CELLS = ${CHUNK_CELLS}.0;
const float SKIRT_CELLS = 2.0;

// Whole numbers until the last step, so that chunks which share a vertex agree on every bit.
vec2 placeOf(vec2 post) { return (post - eyePost) * spacing - eyeRest.xy; }

float heightAt(vec2 texel) { return texelFetch(heights, ivec2(texel), 0).r; }

void main() {
  float posts = chunk.z, stride = min(posts, 2.0);
  cell = vertex.xy;
  float distance = length(vec3(placeOf(chunk.xy + cell * posts), clearance));
  float slid = smoothstep(1.4, 1.98, distance / (reach * CELLS * posts * spacing));
  float morph = max(slid, chunk.w);
  vec2 odd = mod(cell, 2.0);

  // Beside a coarser chunk, a vertex that it lacks joins one that it has: no T-junction sparkles.
  bool onEdge = any(equal(mod(cell, CELLS), vec2(0.0)));
  if (onEdge && slid == 1.0) { cell -= odd; odd = vec2(0.0); }

  vec2 here = texels.xy + cell * stride;
  float z = heightAt(here);
  if (odd != vec2(0.0)) z = mix(z, 0.5 * (heightAt(here - odd * stride) + heightAt(here + odd * stride)), morph);

  vec2 post = min(chunk.xy + cell * posts, lastPost);
  bool onRim = any(equal(post, vec2(0.0))) || any(equal(post, lastPost));
  drop = vertex.z * (onRim ? z - floorZ : SKIRT_CELLS * posts * spacing);
  offset = vec3(placeOf(post), z - drop - eyeRest.z);

  vec2 within = (post - chunk.xy) / posts * stride;
  texel = (vec4(texels.xy + within, texels.zw + within / 2.0) + 0.5) / ${ATLAS_POSTS}.0;
  blend = texels.z < 0.0 ? 0.0 : posts == 1.0 ? chunk.w : morph;
  drop *= float(onRim);
  gl_Position = projection * vec4(offset, 1.0);
}`;

const SOIL = `
// Grain at every distance: the finer scales fade into their mipmaps.
vec3 grainAt(vec2 place) {
  return vec3(texture(noise, place / 8.0).r, texture(noise, place / 128.0).g,
              texture(noise, place / ${NOISE_PERIOD_M / 4}.0).b) - 0.5;
}

vec3 soilColour(vec4 shape, vec3 grain) {
  float slope = length(shape.xy), change = shape.w;
  float rise = offset.z + eyeZ - heightRange.x, height = rise / heightRange.y;
  float dry = clamp(0.3 + 0.45 * height + 0.6 * grain.z + 0.4 * grain.y, 0.0, 1.0);
  vec3 colour = mix(vec3(0.150, 0.215, 0.085), vec3(0.350, 0.320, 0.160), dry);
  colour = mix(colour, vec3(0.310, 0.262, 0.165), smoothstep(0.25, 0.75, slope + 0.3 * grain.y));
  colour = mix(colour, vec3(0.290, 0.275, 0.255), smoothstep(0.75, 1.3, slope));
  colour = mix(colour, vec3(0.420, 0.400, 0.375), smoothstep(1100.0, 2600.0, rise + 500.0 * grain.z));
  // Cut ground is darker than grass and spoil is lighter, for those who see no brown in green.
  vec3 earth = change < 0.0 ? mix(vec3(0.115, 0.085, 0.052), vec3(0.165, 0.112, 0.066), min(-2.0 * change, 1.0))
                            : vec3(0.400, 0.305, 0.185);
  float bared = smoothstep(0.001, change < 0.0 ? 0.025 : 0.06, abs(change) * (1.0 + 1.5 * grain.x));
  return mix(colour, earth, bared) * (1.0 + 0.5 * grain.x + 0.08 * grain.y);
}`;

const WATER = `
// Noise that is smeared along the flow and carried by it, in two phases that hide each other's reset.
float streaks(vec2 place, vec2 flow) {
  vec2 along = flow / (length(flow) + 0.3) * 0.045;
  float sum = 0.0;
  for (float phase = 0.0; phase < 1.0; phase += 0.5) {
    float age = fract(seconds * 0.5 + phase);
    vec2 start = place / rippleSize + phase - along * age * 1.5;
    for (float i = 0.0; i < 4.0; i++)
      sum += (1.0 - abs(2.0 * age - 1.0)) * textureLod(noise, start + along * i * 0.16, 0.5).a;
  }
  return sum / 4.0 - 0.5;
}

vec3 underWater(vec3 bed, vec3 water, vec2 place, float sunlit) {
  float depth = water.x, ripple = streaks(place, water.yz);
  vec3 body = mix(vec3(0.075, 0.250, 0.300), vec3(0.012, 0.065, 0.170), 1.0 - exp(-depth / 2.0));
  vec3 colour = mix(body * (0.5 + 0.5 * sunlit), bed * vec3(0.55, 0.75, 0.85), 0.75 * exp(-depth * 3.0));
  vec3 mirrored = reflect(normalize(offset), normalize(vec3(ripple * 0.12, ripple * 0.08, 1.0)));
  colour = mix(colour, skyTowards(mirrored), 0.04 + 0.6 * pow(1.0 - abs(mirrored.z), 5.0));
  float foam = smoothstep(0.0, 1.5, sqrt(length(water.yz))) * smoothstep(-0.08, 0.35, ripple);
  return mix(bed, mix(colour, vec3(0.72, 0.80, 0.84), 0.5 * foam), smoothstep(0.003, 0.03, depth));
}`;

export const FRAGMENT = `${LIGHT}
uniform sampler2D relief, cover, noise, ramp;
uniform vec2 noiseOrigin, heightRange;
uniform float eyeZ, seconds, rippleSize;
uniform highp sampler2DShadow shadows;
uniform mat4 sunView;
uniform bool draped, classed, wireframe, shadowed;

in vec3 offset;
in vec2 cell;
centroid in vec4 texel;
centroid in float blend, drop;
out vec4 pixel;
${SOIL}
${WATER}

float sunlight() {
  if (!shadowed) return 1.0;
  vec3 place = (sunView * vec4(offset, 1.0)).xyz;
  float fading = smoothstep(0.85, 1.0, max(max(abs(place.x), abs(place.y)), abs(place.z)));
  return max(textureLod(shadows, place * 0.5 + 0.5, 0.0), fading);
}

float onWire() {
  vec3 lines = vec3(cell, cell.x - cell.y);
  vec3 pixels = abs(fract(lines + 0.5) - 0.5) / fwidth(lines);
  return 1.0 - min(min(min(pixels.x, pixels.y), pixels.z), 1.0);
}

void main() {
  vec4 shape = mix(textureLod(relief, texel.xy, 0.0), textureLod(relief, texel.zw, 0.0), blend);
  vec4 over = mix(textureLod(cover, texel.xy, 0.0), textureLod(cover, texel.zw, 0.0), blend);
  if (classed) over.w = texelFetch(cover, ivec2(texel.xy * ${ATLAS_POSTS}.0), 0).w;
  vec2 place = noiseOrigin + offset.xy;
  vec3 grain = grainAt(place);

  // Gentle slopes are lit as if steeper, and hollows are shaded whichever way they run.
  vec2 slope = shape.xy * (0.9 + 1.9 / (1.0 + 4.0 * length(shape.xy)));
  float sunlit = sunlight();
  vec3 light = lightOn(normalize(vec3(-slope, 1.0)), sunlit) * (1.0 - 0.4 * shape.z / (abs(shape.z) + 0.35));
  vec3 colour;
  if (draped && over.w >= 0.0) {
    colour = linear(textureLod(ramp, vec2((over.w * 255.0 + 0.5) / 256.0, 0.5), 0.0).rgb);
    colour *= thermal ? 0.45 + 0.55 * light.g + 0.3 * grain.x : 0.35 + 0.65 * light.g;
  } else {
    colour = soilColour(shape, grain) * light;
    if (over.x > 0.003) colour = underWater(colour, over.xyz, place, sunlit);
  }
  if (drop > 0.0) colour = vec3(0.075, 0.062, 0.050) * (thermal ? 0.2 : 1.0);
  if (wireframe) colour = mix(colour * 0.6, vec3(0.9), 0.55 * onWire());
  pixel = finish(colour, draped && !thermal ? 0.0 : length(offset));
}`;
