#version 460
// Shades a linked list of material layers, some of them through callables.
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require

struct Hit { vec3 color; float t; vec3 normal; bool emissive; };

layout(buffer_reference) buffer Layer;
layout(buffer_reference, std430) readonly buffer Layer { vec4 tint; Layer below; uint kind, last; };
layout(buffer_reference, std430) readonly buffer Normals { vec4 normals[]; };
layout(shaderRecordEXT, std430) buffer Record { Layer top; Normals faces; };
layout(location = 0) rayPayloadInEXT Hit hit;
layout(location = 0) callableDataEXT vec4 pattern;
hitAttributeEXT vec2 barycentrics;

void main() {
    hit = Hit(vec3(0.0), gl_HitTEXT, faces.normals[gl_PrimitiveID].xyz, false);
    if (gl_HitKindEXT == gl_HitKindBackFacingTriangleEXT)
        hit.normal = -hit.normal;

    float remaining = 1.0;
    for (Layer layer = top;; layer = layer.below) {
        vec4 tint = layer.tint;
        switch (layer.kind) {
        case 0u:
            break;
        case 1u:
            hit.color += remaining * tint.rgb;
            hit.emissive = true;
            return;
        default:
            pattern = vec4(barycentrics, 0.0, 0.0);
            executeCallableEXT(layer.kind - 2u, 0);
            tint *= pattern;
        }
        hit.color += remaining * tint.a * tint.rgb;
        if ((remaining *= 1.0 - tint.a) < 0.01 || layer.last != 0u)
            break;
    }
}
