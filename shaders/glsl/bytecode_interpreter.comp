#version 460
// A switch with fallthrough, shared labels, continue and a default in the middle.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

uint run(uint program, out uint executed) {
    uint a = program | 1u, b = 7u;
    executed = 0u;
    for (uint pc = 0u; pc < 48u; ++pc) {
        uint instruction = hash(program + pc);
        uint operand = instruction >> 24;
        switch (instruction % 14u) {
        case 0u:
            continue;
        case 1u:
            b = operand;
            // Falls through: add-immediate ends as add does.
        case 2u:
            a += b;
            break;
        case 3u:
        case 4u:
        case 5u:
            a = (a << 3) | (a >> 29);
            break;
        default:
            b ^= a;
            // Falls through.
        case 6u:
            a *= b | 1u;
            break;
        case 7u:
            if ((a & 1u) == 0u)
                break;
            pc += operand & 3u;
            continue;
        case 8u:
            while (b > operand)
                b >>= 3;
            break;
        case 9u:
            if (operand < 64u)
                return a;
        }
        ++executed;
    }
    return a ^ b;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint executed;
    uint result = run(hash(id), executed);
    words[2u * id] = result;
    words[2u * id + 1u] = executed;
}
