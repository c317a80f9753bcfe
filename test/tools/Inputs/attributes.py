"""Checks that a replaced output has the extended attributes of the old one, and no others."""

import errno
import os
import struct
import subprocess
import sys
from pathlib import Path

# The kernel's form of u::rw,u:7:rw,g::-,m::rw,o::-. Without the list, the mask would
# read as the group's permissions.
NOBODY = 0xFFFFFFFF
ENTRIES = [(1, 6, NOBODY), (2, 6, 7), (4, 0, NOBODY), (16, 6, NOBODY), (32, 0, NOBODY)]
ACL = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in ENTRIES)


def attributes(path):
    return {name: os.getxattr(path, name) for name in os.listxattr(path)}


folder = Path("shared-folder")
folder.mkdir()
marked, plain = folder / "marked.spv", folder / "plain.spv"
marked.write_text("old")
plain.write_text("old")
try:
    os.setxattr(marked, "user.origin", b"a\0b")
    os.setxattr(marked, "system.posix_acl_access", ACL)
    os.setxattr(folder, "system.posix_acl_default", ACL)
except OSError as refused:
    if refused.errno != errno.ENOTSUP:
        raise
    print("this file system has no extended attributes")
    sys.exit()

for output in marked, plain:
    before = attributes(output), output.stat().st_mode
    subprocess.run(["spirv-structurize", sys.argv[1], "-o", output], check=True)
    assert output.read_bytes() != b"old"
    assert (attributes(output), output.stat().st_mode) == before, output
