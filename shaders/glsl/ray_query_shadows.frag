#version 460
// Shadows from ray queries, with alpha-tested and procedural occluders.
#extension GL_EXT_ray_query : require

layout(set = 0, binding = 0) uniform accelerationStructureEXT scene;
layout(set = 0, binding = 1) readonly buffer Lights { vec4 lights[]; };
layout(set = 0, binding = 2) readonly buffer Opacity { float opacity[]; };
layout(location = 0) in vec3 world;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 color;

bool occluded(vec3 direction, float reach) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsTerminateOnFirstHitEXT, 0xffu,
                          world, 0.01, direction, reach);
    while (rayQueryProceedEXT(query)) {
        if (opacity[rayQueryGetIntersectionInstanceIdEXT(query, false)] < 0.5)
            continue;
        if (rayQueryGetIntersectionTypeEXT(query, false) ==
            gl_RayQueryCandidateIntersectionTriangleEXT) {
            rayQueryConfirmIntersectionEXT(query);
        } else if (rayQueryGetIntersectionCandidateAABBOpaqueEXT(query)) {
            rayQueryTerminateEXT(query);
            return true;
        }
    }
    return rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
}

void main() {
    float total = 0.05;
    for (int i = 0; i < lights.length(); ++i) {
        vec3 toLight = lights[i].xyz - world;
        float reach = length(toLight);
        float facing = dot(normalize(normal), toLight / reach);
        if (facing > 0.0 && !occluded(toLight / reach, reach))
            total += facing * lights[i].w / (reach * reach);
    }
    color = vec4(vec3(total), 1.0);
}
