#version 460
// One guest routine twice: as an emulator's dispatch loop, and with DIRECT as a person would write
// it. It sums the lengths of some Collatz sequences.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

void main() {
    uint lane = gl_GlobalInvocationID.x, total = 0u, start = 1u, number = 0u;
#ifdef DIRECT
    for (; start < 24u; start++)
        for (number = start + lane; number > 1u; total++)
            if ((number & 1u) == 0u)
                number >>= 1;
            else
                number = 3u * number + 1u;
#else
    for (uint pc = 0x00u; pc != 0x70u;)
        switch (pc) {
        case 0x00u: pc = start < 24u ? 0x10u : 0x70u; break;
        case 0x10u: number = start + lane; pc += 0x10u; break;
        case 0x20u: if (number > 1u) pc = 0x30u; else pc = 0x60u; break;
        case 0x30u: total++; pc = (number & 1u) == 0u ? 0x40u : 0x50u; break;
        case 0x40u: number >>= 1; pc = 0x20u; break;
        case 0x50u: number = 3u * number + 1u; pc = 0x20u; break;
        case 0x60u: start++; pc = 0x00u; break;
        }
#endif
    words[lane] = total;
}
