#version 460
// Culls spheres and compacts the survivors with a ballot.
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

// Each normal has length 5.
const ivec4 PLANES[6] = ivec4[](
    ivec4(4, 0, 3, 0), ivec4(-4, 0, 3, 0), ivec4(0, 4, 3, 0),
    ivec4(0, -4, 3, 0), ivec4(0, 0, 5, -40), ivec4(0, 0, -5, 1100));

bool inside(ivec3 center, int radius) {
    [[unroll]] for (int i = 0; i < 6; ++i) {
        ivec3 terms = PLANES[i].xyz * center;
        if (terms.x + terms.y + terms.z + PLANES[i].w < -5 * radius)
            return false;
    }
    return true;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint base = (gl_WorkGroupID.x * 32u + gl_SubgroupID * gl_SubgroupSize) * 8u;

    [[dont_unroll]] for (uint batch = 0u; batch < 8u; ++batch) {
        uint object = batch * 128u + id;
        uint h = hash(object);
        ivec3 center = ivec3(uvec3(h, h >> 8, h >> 16) & 255u) - ivec3(128, 128, 0);
        bool visible = (h >> 30) != 0u && inside(center, int((h >> 24) & 15u));
        if (!subgroupAny(visible))
            continue;

        uvec4 ballot = subgroupBallot(visible);
        if (visible) {
            uint lod = 1u;
            [[flatten]] if (center.z > 128)
                lod = 2u;
            words[base + subgroupBallotExclusiveBitCount(ballot)] = object * 4u + lod;
        }
        base += subgroupBallotBitCount(ballot);
    }
}
