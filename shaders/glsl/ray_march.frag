#version 460
// Sphere tracing with soft shadows.

layout(push_constant) uniform View { vec3 eye; float time; vec3 sun; int maxSteps; };
layout(location = 0) in vec3 viewRay;
layout(location = 0) out vec4 color;

float scene(vec3 p) {
    float ground = p.y + 1.0;
    if (p.y > 3.0)
        return p.y - 2.0;
    p.xz = mod(p.xz, 4.0) - 2.0;
    return min(ground, length(p) - 0.8 - 0.1 * sin(time));
}

float shadow(vec3 p) {
    float light = 1.0;
    for (float t = 0.05; t < 12.0;) {
        float d = scene(p + t * sun);
        if (d < 0.001)
            return 0.0;
        light = min(light, 10.0 * d / t);
        t += max(d, 0.02);
    }
    return light;
}

void main() {
    vec3 direction = normalize(viewRay);
    float t = 0.0;
    int steps = 0;
    while (true) {
        float d = scene(eye + t * direction);
        if (d < 0.001 * t)
            break;
        t += d;
        if (t > 80.0 || ++steps >= maxSteps) {
            color = vec4(0.4, 0.6, 0.9, 1.0);
            return;
        }
    }
    color = vec4(vec3(0.1 + shadow(eye + t * direction)) * exp(-0.03 * t), 1.0);
}
