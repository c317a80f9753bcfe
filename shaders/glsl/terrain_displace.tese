#version 460
// Adds octaves of noise until they are too fine to see.

layout(quads, fractional_even_spacing, ccw) in;
layout(set = 0, binding = 0) uniform sampler2D noiseMap;
layout(push_constant) uniform View { mat4 viewProjection; vec3 eye; int style; float seaLevel; };
layout(location = 0) out float waterDepth;

float octave(vec2 p) {
    float n = 2.0 * textureLod(noiseMap, p, 0.0).r - 1.0;
    switch (style) {
    case -1:
        return 0.0;
    case 1:
        return 1.0 - abs(n);
    default:
        return n;
    case 2:
        return floor(4.0 * n) / 4.0;
    }
}

void main() {
    vec4 p = mix(mix(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_TessCoord.x),
                 mix(gl_in[3].gl_Position, gl_in[2].gl_Position, gl_TessCoord.x), gl_TessCoord.y);
    float smallest = 0.001 * distance(eye, p.xyz);
    float amplitude = 40.0;
    int octaves = 0;
    do {
        p.y += amplitude * octave(p.xz * 0.01 / amplitude);
    } while (++octaves < 10 && (amplitude *= 0.5) > smallest);

    waterDepth = 0.0;
    if (p.y < seaLevel) {
        waterDepth = seaLevel - p.y;
        p.y = seaLevel;
    }
    gl_Position = viewProjection * p;
}
