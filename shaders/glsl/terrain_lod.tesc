#version 460
// Picks tessellation levels by distance and drops patches behind the camera.

layout(vertices = 4) out;
layout(push_constant) uniform View { vec3 eye; float detail; vec3 forward; };

float edgeLevel(int a, int b) {
    float d = distance(eye, 0.5 * (gl_out[a].gl_Position.xyz + gl_out[b].gl_Position.xyz));
    if (d < detail)
        return 64.0;
    else if (d < 4.0 * detail)
        return 16.0;
    else if (d < 16.0 * detail)
        return 4.0;
    else
        return 1.0;
}

void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    barrier();
    if (gl_InvocationID != 0)
        return;

    int behind = 0;
    while (behind < 4 && dot(gl_out[behind].gl_Position.xyz - eye, forward) < 0.0)
        ++behind;

    float finest = 0.0;
    for (int i = 0; i < 4; ++i) {
        float level = behind == 4 ? 0.0 : edgeLevel((i + 3) % 4, i);
        gl_TessLevelOuter[i] = level;
        finest = max(finest, level);
    }
    gl_TessLevelInner[0] = finest;
    gl_TessLevelInner[1] = finest;
}
