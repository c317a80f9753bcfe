#version 460
// Blends decals whose textures are picked by a non-uniform index.
#extension GL_EXT_nonuniform_qualifier : require

struct Decal { mat4 projection; uint image, filtering, blend, mask; };

layout(set = 0, binding = 0) uniform texture2D images[];
layout(set = 1, binding = 0) uniform sampler samplers[4];
layout(set = 1, binding = 1) readonly buffer Decals { Decal decals[]; };
layout(location = 0) in vec3 world;
layout(location = 1) flat in uint layerMask;
layout(location = 0) out vec4 color;

vec4 fetch(Decal decal, vec2 uv) {
    return textureLod(nonuniformEXT(sampler2D(images[nonuniformEXT(decal.image)],
        samplers[nonuniformEXT(decal.filtering)])), uv, 0.0);
}

void main() {
    color = vec4(0.5, 0.5, 0.5, 1.0);
    for (int i = 0; i < decals.length(); ++i) {
        Decal decal = decals[i];
        vec3 local = (decal.projection * vec4(world, 1.0)).xyz;
        if ((decal.mask & layerMask) == 0u || any(greaterThan(abs(local), vec3(0.5))))
            continue;

        vec4 texel = fetch(decal, local.xy + 0.5);
        switch (decal.blend) {
        case 1u:
            texel.rgb *= color.rgb;
            break;
        case 2u:
            color.rgb += texel.rgb;
            continue;
        }
        color.rgb = mix(color.rgb, texel.rgb, texel.a);
    }
}
