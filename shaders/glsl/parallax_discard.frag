#version 460
// Parallax mapping that discards from a loop, from a helper and from a switch.

layout(set = 0, binding = 0) uniform sampler2D heights;
layout(set = 0, binding = 1) uniform sampler2D albedo;
layout(push_constant) uniform Material { float scale, cutoff; int alphaMode; };
layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 tangentView;
layout(location = 0) out vec4 color;

void clipBelow(float value, float threshold) {
    if (value < threshold)
        discard;
}

void main() {
    vec2 dx = dFdx(uv), dy = dFdy(uv);
    vec2 shift = tangentView.xy / tangentView.z * scale / 32.0;
    vec2 at = uv;
    for (float level = 1.0; level > 0.0 && textureGrad(heights, at, dx, dy).r < level;
         level -= 1.0 / 32.0) {
        at -= shift;
        if (at != clamp(at, 0.0, 1.0))
            discard;
    }

    color = textureGrad(albedo, at, dx, dy);
    switch (alphaMode) {
    case 1:
        clipBelow(color.a, cutoff);
        // Falls through: what survives the mask is opaque.
    case 0:
        color.a = 1.0;
        break;
    case 2:
        color.rgb *= color.a;
        break;
    default:
        discard;
    }
}
