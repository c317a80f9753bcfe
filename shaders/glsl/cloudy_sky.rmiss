#version 460
// Integrates a cloud layer for rays that leave the scene.
#extension GL_EXT_ray_tracing : require

struct Hit { vec3 color; float t; vec3 normal; bool emissive; };

layout(set = 0, binding = 2) uniform sampler3D density;
layout(set = 0, binding = 3) uniform Sky { vec3 sun; int steps; };
layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    vec3 direction = gl_WorldRayDirectionEXT;
    hit = Hit(vec3(0.1), -1.0, -direction, true);
    if (direction.y < 0.01)
        return;

    float clear = 1.0, scattered = 0.0;
    for (int i = 0; i < steps && clear > 0.02; ++i) {
        vec3 p = direction / direction.y * (1.0 + float(i) / float(steps));
        float cloud = textureLod(density, p, 0.0).r;
        if (cloud == 0.0) {
            ++i;
            continue;
        }
        float shade = 0.0;
        for (int j = 1; j <= 6; ++j) {
            shade += textureLod(density, p + 0.05 * float(j) * sun, 1.0).r;
            if (shade > 4.0)
                break;
        }
        scattered += clear * cloud * exp(-shade);
        clear *= 1.0 - cloud;
    }
    vec3 sky = dot(direction, sun) > 0.9995 ? vec3(40.0) : mix(vec3(0.8), vec3(0.2, 0.4, 0.9), direction.y);
    hit.color = clear * sky + scattered;
}
