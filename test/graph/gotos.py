#!/usr/bin/env python3
"""gotos.py EXAMPLE CC [COUNT]: a program and what the example makes of it must print the same."""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GRAPH = Path(__file__).resolve().parents[2] / "graph"


def random_program(seed):
    """Prints the blocks that it passes, for 20 inputs. Fuel ends the loops that would not."""
    rng = random.Random(seed)
    size = rng.randint(2, 12 if seed % 2 else 60)

    def target(block):
        if rng.random() < seed % 3 * 0.2:
            return rng.randint(0, block)
        return min(size - 1, block + rng.randint(1, 6))

    lines = ["#include <stdio.h>", "static int walk(unsigned x, int fuel) {"]
    for block in range(size):
        code = f'x = x * 69069 + {block}; printf("{block} "); if (!--fuel) return -1;'
        if block == size - 1 or (block and rng.random() < 0.05):
            jump = f"return {block};"
        elif rng.random() < 0.2:
            jump = f"goto L{target(block)};"
        else:
            jump = f"if (x >> 16 & 1) goto L{target(block)}; goto L{block + 1};"
        lines.append(f"L{block}: {code} {jump}")
    lines += ["}", "int main(void) {", '  for (int i = 0; i < 20; ++i) printf("= %d\\n", walk(i, 99));']
    return "\n".join([*lines, "}", ""])


def run(command, given=None):
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=True, timeout=60
    ).stdout


def printed_by(source, compiler, folder):
    run([compiler, "-w", "-xc", "-", "-o", f"{folder}/program"], source)
    return run([f"{folder}/program"])


def main(example, compiler, count="40"):
    assert len((GRAPH / "example.c").read_text().splitlines()) < 150
    programs = [(GRAPH / "gotos.txt").read_text()]
    programs += [random_program(seed) for seed in range(int(count))]
    with tempfile.TemporaryDirectory() as folder:
        for source in programs:
            structured = run([example], source)
            assert not re.search(r"\bgoto\b", structured), structured
            wanted = printed_by(source, compiler, folder)
            assert wanted, source
            assert printed_by(structured, compiler, folder) == wanted, source + structured
    for bad in ("", "L0: goto L5;\n", "L0: goto L2;\nL2: return;\n", f"L0: {'x;' * 200}\n"):
        done = subprocess.run([example], input=bad, capture_output=True, text=True, check=False)
        assert done.returncode == 1 and "error" in done.stderr, bad


main(*sys.argv[1:])
