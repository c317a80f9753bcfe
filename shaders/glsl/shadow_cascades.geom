#version 460
// Copies a triangle to each shadow cascade that it touches.

layout(triangles) in;
layout(triangle_strip, max_vertices = 12) out;
layout(set = 0, binding = 0) uniform Cascades { mat4 projections[4]; int cascadeCount; };

uint outcode(vec4 p) {
    uint code = 0u;
    for (int axis = 0; axis < 2; ++axis) {
        if (p[axis] < -p.w)
            code |= 1u << (2 * axis);
        else if (p[axis] > p.w)
            code |= 2u << (2 * axis);
    }
    return code;
}

void main() {
    for (int cascade = 0; cascade < cascadeCount; ++cascade) {
        vec4 corners[3];
        uint allOutside = ~0u, anyOutside = 0u;
        for (int i = 0; i < 3; ++i) {
            corners[i] = projections[cascade] * gl_in[i].gl_Position;
            uint code = outcode(corners[i]);
            allOutside &= code;
            anyOutside |= code;
        }
        if (allOutside != 0u)
            continue;

        for (int i = 0; i < 3; ++i) {
            gl_Layer = cascade;
            gl_Position = corners[i];
            EmitVertex();
        }
        EndPrimitive();
        if (anyOutside == 0u)
            return;
    }
}
