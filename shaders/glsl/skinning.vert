#version 460
// Skinning and morph targets, read from 16-bit storage.
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_control_flow_attributes : require

layout(set = 0, binding = 0) readonly buffer Bones { mat4 bones[]; };
layout(set = 0, binding = 1) readonly buffer Morphs { f16vec4 offsets[]; };
layout(set = 0, binding = 2) readonly buffer Weights { float16_t morphWeights[]; };
layout(push_constant) uniform Draw { mat4 viewProjection; uint morphCount, vertexCount; };

layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;

void main() {
    vec4 morphed = vec4(position, 1.0);
    [[dont_unroll]] for (uint i = 0u; i < morphCount; ++i) {
        float weight = float(morphWeights[i]);
        if (abs(weight) < 0.001)
            continue;
        morphed.xyz += weight * vec4(offsets[i * vertexCount + gl_VertexIndex]).xyz;
    }

    vec4 skinned = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; ++i) {
        // Weights are sorted, so the first zero ends the list.
        if (weights[i] == 0.0)
            break;
        skinned += weights[i] * (bones[joints[i]] * morphed);
    }
    [[flatten]] if (skinned.w == 0.0)
        skinned = morphed;
    gl_Position = viewProjection * skinned;
}
