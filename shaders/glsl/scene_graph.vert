#version 460
// Follows buffer references up a scene graph and tests 64-bit addresses and tags.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) readonly buffer Node {
    mat4 transform;
    Node parent;
    uint64_t tag;
};
layout(push_constant) uniform Draw { mat4 viewProjection; Node leaf; };

layout(location = 0) in vec3 position;

void main() {
    vec4 p = vec4(position, 1.0);
    for (Node node = leaf; uint64_t(node) != 0ul; node = node.parent) {
        // glslang only switches on 32 bits, so the wide tag is tested first.
        if (node.tag == 0x100000000ul) {
            gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
            return;
        }
        switch (uint(node.tag)) {
        case 0u:
            continue;
        case 1u:
        case 0x80000001u:
            p.xyz += node.transform[3].xyz;
            break;
        default:
            p = node.transform * p;
        }
        if (p.w != 1.0)
            p /= p.w;
    }
    gl_Position = viewProjection * p;
}
