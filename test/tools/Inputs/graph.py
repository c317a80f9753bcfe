"""graph.py SHAPE N: prints the assembly of a large function."""

import sys

shape, size = sys.argv[1], int(sys.argv[2])
print("""
OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
%void = OpTypeVoid %type = OpTypeFunction %void %bool = OpTypeBool
%int = OpTypeInt 32 0 %key = OpSpecConstant %int 0
%test = OpSpecConstantTrue %bool %f = OpFunction %void None %type
%start = OpLabel OpBranch %b0
""")
for n in range(size):
    print(f"%b{n} = OpLabel")
    if shape == "loops":
        print(f"%t{n} = OpLogicalNot %bool %test")
        print(f"OpBranchConditional %t{n} %b{n} %b{n + 1}")
    elif shape == "nested-ifs":
        print(f"OpBranchConditional %test %b{n + 1} %after{n}")
    elif shape == "complete":
        cases = " ".join(f"{to} %b{to}" for to in range(size))
        print(f"OpSwitch %key %b{size} {cases}")
print(f"%b{size} = OpLabel")
if shape == "nested-ifs":
    for n in reversed(range(size)):
        print(f"OpBranch %after{n} %after{n} = OpLabel %t{n} = OpLogicalNot %bool %test")
print("OpReturn OpFunctionEnd")
