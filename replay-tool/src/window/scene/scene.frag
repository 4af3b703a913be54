#version 100
precision highp float;
uniform vec3 Eye;
uniform vec3 Sun;
uniform mat4 SunView;
uniform float ShadowSide;
uniform sampler2D Shadows;
varying highp vec3 place;
// Grain and gloss; for a puff, the place on it.
varying highp vec2 finish;
varying highp vec4 colour;
// The normal, and the style.
varying highp vec4 facing;

const vec3 HAZE = vec3(0.80, 0.86, 0.92);

float hash(vec2 cell) {
    vec3 mixed = fract(cell.xyx * 0.1031);
    mixed += dot(mixed, mixed.yzx + 33.33);
    return fract((mixed.x + mixed.y) * mixed.z);
}

float noise(vec2 at) {
    vec2 cell = floor(at), within = smoothstep(0.0, 1.0, fract(at));
    float near = mix(hash(cell), hash(cell + vec2(1.0, 0.0)), within.x);
    float far = mix(hash(cell + vec2(0.0, 1.0)), hash(cell + 1.0), within.x);
    return mix(near, far, within.y) - 0.5;
}

vec3 sky(vec3 toward) {
    return mix(HAZE, vec3(0.24, 0.46, 0.82), 1.0 - exp(-4.0 * max(toward.y, 0.0)));
}

float isLit(vec2 texel, float depth) {
    vec4 packed_depth = texture2D(Shadows, (texel + 0.5) / ShadowSide);
    return step(depth - 0.0004, packed_depth.r + packed_depth.g / 255.0);
}

float sunlight(vec3 at) {
    vec3 seen = (SunView * vec4(at, 1.0)).xyz;
    float edge = max(max(abs(seen.x), abs(seen.y)), abs(seen.z));
    if (edge > 1.0) return 1.0;
    seen = seen * 0.5 + 0.5;
    vec2 texel = seen.xy * ShadowSide - 0.5, corner = floor(texel), within = fract(texel);
    float near = mix(isLit(corner, seen.z), isLit(corner + vec2(1.0, 0.0), seen.z), within.x);
    float far = mix(isLit(corner + vec2(0.0, 1.0), seen.z), isLit(corner + 1.0, seen.z), within.x);
    return max(mix(near, far, within.y), smoothstep(0.85, 1.0, edge));
}

void main() {
    float range = distance(place, Eye);
    vec3 toward = (place - Eye) / range;
    vec4 shown = colour;
    if (facing.w > 2.5) {
        vec2 above = toward.xz / (max(toward.y, 0.0) + 0.12);
        float cloud = noise(above * 0.9) + 0.45 * noise(above * 2.7) + 0.2 * noise(above * 8.0);
        float cover = smoothstep(0.05, 0.55, cloud) * smoothstep(0.0, 0.12, toward.y);
        gl_FragColor = vec4(mix(sky(toward), vec3(0.98), 0.85 * cover), 1.0);
        return;
    } else if (facing.w > 1.5) {
        shown.a *= 1.0 - smoothstep(0.15, 1.0, length(finish));
    } else if (facing.w < 0.5) {
        vec3 normal = normalize(facing.xyz);
        // A smoothed body's normals lean a little away from the eye along its outline.
        normal = dot(normal, toward) > 0.3 * finish.y ? -normal : normal;
        if (finish.x > 0.0) {
            float fine = noise(place.xz * 9.0 + place.y) / (1.0 + range * 0.12);
            shown.rgb *= 1.0 + finish.x * (0.5 * noise(place.xz * 0.09) + 0.4 * noise(place.xz * 0.8) + 0.7 * fine);
        }
        float sun = max(dot(normal, Sun), 0.0) * sunlight(place + normal * 0.07);
        vec3 light = mix(vec3(0.40, 0.40, 0.36), vec3(0.48, 0.52, 0.60), normal.y * 0.5 + 0.5);
        light += 0.2 * abs(dot(normal.xz, toward.xz));
        shown.rgb *= light + vec3(0.68, 0.62, 0.52) * sun;
        vec3 mirrored = reflect(toward, normal);
        float fresnel = 0.05 + 0.4 * pow(1.0 - abs(dot(normal, toward)), 4.0);
        shown.rgb = mix(shown.rgb, mirrored.y > 0.0 ? sky(mirrored) : vec3(0.2), finish.y * fresnel);
        shown.rgb += finish.y * sun * 0.5 * pow(max(dot(mirrored, Sun), 0.0), 40.0);
    }
    if (shown.a < 0.01) discard;
    gl_FragColor = vec4(mix(shown.rgb, HAZE, 1.0 - exp(-range * range / 640000.0)), shown.a);
}
