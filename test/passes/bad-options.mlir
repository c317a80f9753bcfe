// RUN: not spirv-structurize-opt %s --structurize=form=goto 2>&1 | FileCheck %s --check-prefix=FORM
// RUN: not spirv-structurize-opt %s --structurize=loop-exits=before 2>&1 | FileCheck %s --check-prefix=EXITS
// RUN: not spirv-structurize-opt %s --structurize=max-depth=1024 2>&1 | FileCheck %s --check-prefix=DEPTH
// RUN: not spirv-structurize-opt %s --structurize=colour=red 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not spirv-structurize-opt %s --sccp=max-depth=1024 2>&1 | FileCheck %s --check-prefix=DEPTH
// RUN: not spirv-structurize-opt %s --whilify=loop-exits=before 2>&1 | FileCheck %s --check-prefix=EXITS
// RUN: not spirv-structurize-opt %s --sccp=report=perhaps 2>&1 | FileCheck %s --check-prefix=BOOL
// RUN: spirv-structurize-opt %s --structurize='max-depth=1023 loop-exits=after portable=true strict=true' | FileCheck %s

// FORM: error: {{.*}}form is early-exit or single-exit
// EXITS: error: {{.*}}loop-exits is inside or after
// DEPTH: error: {{.*}}max-depth is from 1 to 1023
// UNKNOWN: no such option colour
// BOOL: 'perhaps' is invalid value for boolean
// CHECK: spirv.func @empty
spirv.func @empty() "None" {
  spirv.Return
}
