"""Configuration of the lit tests.

Parameters, given as -Dname=value:
  bin      the folder with spirv-structurize, spirv-structurize-opt and run-shader
  private  the folder with the code generator and the plugins
  manual   the folder with the generated man page and bash completion
  llvm     the folder with FileCheck, not, count, split-file and MLIR's tools
  mimalloc 0 if the tool was built without mimalloc
  out      the folder in which tests run and leave their files
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import lit.formats

# lit defines these two before it runs this file.
config = globals()["config"]
lit_config = globals()["lit_config"]

tests = Path(__file__).resolve().parent
root = tests.parent


def folder(name, default):
    return os.path.abspath(lit_config.params.get(name, default))


def spirv_tools_year(environment):
    """The year of spirv-val's release, or 0 if that cannot be determined."""
    try:
        version = subprocess.run(
            ["spirv-val", "--version"],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        ).stdout
    except OSError:
        return 0
    match = re.search(r"SPIRV-Tools v?(\d{4})\.", version)
    return int(match.group(1)) if match else 0


config.name = "spirv-structurize"
config.test_format = lit.formats.ShTest(execute_external=True)
config.pipefail = True
config.suffixes = [".mlir", ".spvasm", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = folder("out", root / "build" / "lit")
config.substitutions.append(("%shaders", str(root / "shaders")))
config.substitutions.append(("%manual", folder("manual", root / "build" / "manual")))
config.substitutions.append(
    ("%private", folder("private", root / "build" / "lib" / "spirv-structurize"))
)
# %hlsl compiles HLSL with clang, and keeps the loops that LLVM would delete.
hlsl = (
    "clang -cc1 -triple spirv1.6-unknown-vulkan1.3-compute -x hlsl -hlsl-entry main "
    "-Duint=unsigned -mllvm -opt-disable=loop-deletion"
)
config.substitutions.append(("%hlsl", hlsl))

config.environment["PATH"] = os.pathsep.join(
    [
        folder("bin", root / "build" / "bin"),
        folder("llvm", "/usr/lib/llvm-22/bin"),
        os.environ.get("PATH", os.defpath),
    ]
)
for name in (
    "VK_DRIVER_FILES",
    "MESA_SHADER_CACHE_DISABLE",
    "XDG_RUNTIME_DIR",
    "GLIBC_TUNABLES",
):
    if name in os.environ:
        config.environment[name] = os.environ[name]

if lit_config.params.get("mimalloc") != "0":
    config.available_features.add("mimalloc")

if spirv_tools_year(config.environment) >= 2025:
    config.available_features.add("current-spirv-tools")
elif os.environ.get("STRUCTURIZE_NO_SKIPS"):
    lit_config.fatal("some tests need SPIRV-Tools of 2025 or later")

# ./dev and ctest select the pinned lavapipe in this way.
if "lvp_icd" in config.environment.get("VK_DRIVER_FILES", ""):
    config.available_features.add("lavapipe")
elif os.environ.get("STRUCTURIZE_NO_SKIPS"):
    lit_config.fatal("a test needs the pinned lavapipe")

if shutil.which("zig", path=config.environment["PATH"]):
    config.available_features.add("zig")
elif os.environ.get("STRUCTURIZE_NO_SKIPS"):
    lit_config.fatal("a test needs Zig")
