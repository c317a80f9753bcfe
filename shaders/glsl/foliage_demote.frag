#version 460
// Demotes rather than discards, so that later derivatives stay defined.
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_control_flow_attributes : require

layout(set = 0, binding = 0) uniform sampler2DArray leaves;
layout(set = 0, binding = 1) buffer Feedback { uint coverage[]; };
layout(push_constant) uniform Plant { int layers; float fade; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    float dither = fract(dot(gl_FragCoord.xy, vec2(0.37, 0.61)));
    if (dither > fade)
        demote;

    vec4 sum = vec4(0.0);
    for (int i = 0; i < layers; ++i) {
        vec4 leaf = texture(leaves, vec3(uv, i));
        if (i == 0 && leaf.a < 0.1) {
            demote;
        } else if (leaf.a > 0.5 && !helperInvocationEXT()) {
            atomicAdd(coverage[i], 1u);
        }
        sum += (1.0 - sum.a) * leaf;
    }

    float edge = fwidth(sum.a);
    [[dont_flatten]] if (edge > 0.0)
        sum.a = clamp((sum.a - 0.5) / edge + 0.5, 0.0, 1.0);
    color = sum;
}
