#!/usr/bin/env python3
"""Tests graph/example.c, which rewrites a C function so that it has no goto.

usage: gotos.py EXAMPLE CC [COUNT]

Each of COUNT random programs is compiled with CC before and after the rewrite,
and both builds must print the same.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GRAPH = Path(__file__).resolve().parents[2] / "graph"
# The default run takes a quarter of the programs, as test/support/Effort.h explains.
DEFAULT_COUNT = 40 if os.environ.get("STRUCTURIZE_FULL_TESTS") == "1" else 10


def random_program(seed):
    """A C program that prints the blocks it visits on 20 inputs. Fuel ends endless loops."""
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


def run(command, stdin=None):
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True, timeout=60
    ).stdout


def printed_by(source, compiler, folder):
    run([compiler, "-w", "-xc", "-", "-o", f"{folder}/program"], source)
    return run([f"{folder}/program"])


def main(example, compiler, count=DEFAULT_COUNT):
    # The example is documentation, and has to stay short enough to read.
    assert len((GRAPH / "example.c").read_text().splitlines()) < 100
    programs = [(GRAPH / "gotos.txt").read_text()]
    programs += [random_program(seed) for seed in range(int(count))]
    with tempfile.TemporaryDirectory() as folder:
        for source in programs:
            structured = run([example], source)
            assert not re.search(r"\bgoto\b", structured), structured
            expected = printed_by(source, compiler, folder)
            assert expected, source
            assert printed_by(structured, compiler, folder) == expected, source + structured
    for bad in ("", "L0: goto L5;\n", "L0: goto L2;\nL2: return;\n", f"L0: {'x;' * 200}\n"):
        result = subprocess.run([example], input=bad, capture_output=True, text=True, check=False)
        assert result.returncode == 1 and "error" in result.stderr, bad


main(*sys.argv[1:])
