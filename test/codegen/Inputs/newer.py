"""Makes the bitcode of LLVM 22 on standard input say that LLVM 31 wrote it."""

import string
import sys

# The producer's name is an array of 6-bit characters, at no particular bit.
ALPHABET = string.ascii_lowercase + string.ascii_uppercase + string.digits + "._"


def bits(text):
    return "".join(f"{ALPHABET.index(letter):06b}"[::-1] for letter in text)


stream = "".join(f"{byte:08b}"[::-1] for byte in sys.stdin.buffer.read())
assert bits("LLVM22") in stream
stream = stream.replace(bits("LLVM22"), bits("LLVM31"), 1)
sys.stdout.buffer.write(
    bytes(int(stream[at : at + 8][::-1], 2) for at in range(0, len(stream), 8))
)
