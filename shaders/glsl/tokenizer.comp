#version 460
// A lexer: an else-if ladder feeds switches nested inside a switch.

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) buffer Out { uint words[]; };

uint hash(uint x) {
    x = (x + 0x3c6ef35bu) * 0x6d2b91a7u;
    x = (x ^ (x >> 15)) * 0x4f1bbcd3u;
    return x ^ (x >> 14);
}

const int DIGIT = 0, LETTER = 1, QUOTE = 2, SPACE = 3, OTHER = 4;
const int IDLE = 0, NUMBER = 1, NAME = 2, STRING = 3;

int classify(uint c) {
    if (c < 16u)
        return DIGIT;
    else if (c < 42u)
        return LETTER;
    else if (c < 46u)
        return QUOTE;
    else if (c < 60u)
        return SPACE;
    return OTHER;
}

void main() {
    uint id = gl_GlobalInvocationID.x;
    uint tokens = 0u, position = 0u;
    int state = IDLE;

    while (position < 60u) {
        int kind = classify(hash(id * 64u + position++) & 63u);
        switch (state) {
        case IDLE:
            switch (kind) {
            case DIGIT: state = NUMBER; continue;
            case LETTER: state = NAME; continue;
            case QUOTE: state = STRING; continue;
            case SPACE: continue;
            }
            break;
        case NAME:
            if (kind == LETTER)
                continue;
            // Falls through: names may hold digits too.
        case NUMBER:
            if (kind == DIGIT)
                continue;
            --position;
            break;
        default:
            if (kind != QUOTE)
                continue;
            break;
        }
        words[id * 64u + ++tokens] = position * 4u + uint(state);
        state = IDLE;
    }
    words[id * 64u] = tokens;
}
