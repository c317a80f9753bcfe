// The structurize dialect adds what MLIR's spirv dialect lacks for holding any
// SPIR-V function: ops for arbitrary instructions, a place for their ids and
// source lines, and breaks and continues out of nested regions.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Structurize_Dialect : Dialect {
  let name = "structurize";
  let cppNamespace = "::structurize";
  let summary = "A companion to the spirv dialect";
  let dependentDialects = ["::mlir::spirv::SPIRVDialect"];
  let useDefaultAttributePrinterParser = 1;
}

def OriginAttr : LocationAttrDef<Structurize_Dialect, "Origin"> {
  let mnemonic = "origin";
  let summary = "The id and the OpLine of an instruction or phi";
  let description = [{
    Records where a value came from in the SPIR-V input. It is a location
    because block arguments cannot have attributes.

    `id` is the result id. An added value has none, but may have `copyOf`: the
    id of the value that it carries or rematerializes, and whose decorations
    it inherits. `file` is the id of an OpString. In each field, zero means
    none.
  }];
  let parameters = (ins DefaultValuedParameter<"uint32_t", "0">:$id,
                        DefaultValuedParameter<"uint32_t", "0">:$copyOf,
                        DefaultValuedParameter<"uint32_t", "0">:$file,
                        DefaultValuedParameter<"uint32_t", "0">:$line,
                        DefaultValuedParameter<"uint32_t", "0">:$column);
  let assemblyFormat = "`<` struct(params) `>`";
}

def ConstructOpInterface : OpInterface<"ConstructOpInterface"> {
  let cppNamespace = "::structurize";
  let description = [{
    A selection or a loop: an op with one region, which control enters at the
    entry block and leaves for the next op through the merge block. An exit op
    inside may instead jump to a block of an enclosing construct.
  }];
  let methods = [
    InterfaceMethod<"Where control enters.", "::mlir::Block *", "getEntry">,
    InterfaceMethod<"The block whose terminator carries the merge instruction.",
                    "::mlir::Block *", "getHeader">,
    InterfaceMethod<"Where a break goes.", "::mlir::Block *", "getMerge">,
    InterfaceMethod<"Where a continue goes. Null unless this is a loop.",
                    "::mlir::Block *", "getContinue">,
  ];
  let extraClassDeclaration = [{
    bool isLoop() { return getContinue() != nullptr; }
  }];
}

def ExitOpInterface : OpInterface<"ExitOpInterface"> {
  let cppNamespace = "::structurize";
  let description = [{
    A terminator, such as a break, that jumps to a block of an enclosing
    construct. Its operands become that block's arguments.
  }];
  let methods = [
    InterfaceMethod<"The block, or null if no enclosing construct has one.",
                    "::mlir::Block *", "getTarget">,
  ];
}

class Structurize_Op<string mnemonic, list<Trait> traits = []>
    : Op<Structurize_Dialect, mnemonic, traits>;

class Structurize_EncodedOp<string mnemonic, list<Trait> traits = []>
    : Structurize_Op<mnemonic, traits> {
  let description = [{
    `words` holds the opcode and the operand words, without the result type and
    the result id. When the op is written, the id of `inputs[i]` goes into
    `words[slots[i]]`. `name` is the opcode's name, or one of `DebugInfo`,
    `NonSemantic` and `Exchange`, which say what kind of extended instruction or
    call it is. `convergent` means that its behaviour depends on which
    invocations run it together.
  }];
  let arguments = (ins StrAttr:$name, Variadic<AnyType>:$inputs,
                       DenseI32ArrayAttr:$words, DenseI32ArrayAttr:$slots,
                       UnitAttr:$convergent);
  let assemblyFormat = [{
    $name `(` $inputs `)` `words` $words `at` $slots
    (`convergent` $convergent^)? attr-dict `:` functional-type($inputs, results)
  }];
  let hasVerifier = 1;
}

def InstOp : Structurize_EncodedOp<"inst"> {
  let summary = "Any instruction that does not end a block";
  let results = (outs Optional<AnyType>:$result);
}

def EndOp : Structurize_EncodedOp<"end", [Terminator]> {
  let summary = "Any instruction that ends the function or the invocation";
  let results = (outs);
  let assemblyFormat = [{
    $name (`(` $inputs^ `:` type($inputs) `)`)? `words` $words `at` $slots
    (`convergent` $convergent^)? attr-dict
  }];
}

def VerbatimOp : Structurize_Op<"verbatim"> {
  let summary = "Straight-line code that lifting moves without looking into it";
  let description = [{
    `words` holds whole instructions. None may be a label, a phi, a call, a
    merge instruction or a terminator, and none is taken to be convergent.

    When the op is written, the id of `inputs[i]` goes into `words[slots[i]]`.
    All other ids stay as they are, so the op needs no operand for a value that
    lifting never replaces. `ids` lists every id that the instructions define,
    starting with those of the op's results.
  }];
  // These are properties, not attributes. No two ops have the same words, and
  // the context would keep every attribute until it is destroyed.
  let arguments = (ins Variadic<AnyType>:$inputs, IntArrayProp<I32Prop>:$words,
                       IntArrayProp<I32Prop>:$slots, IntArrayProp<I32Prop>:$ids);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = [{
    `(` $inputs `)` `words` $words `at` $slots `defines` $ids attr-dict `:`
    functional-type($inputs, $outputs)
  }];
  let hasVerifier = 1;
}

def LabelOp : Structurize_Op<"label"> {
  let summary = "Starts the code of the input block with this id";
  let arguments = (ins I32Prop:$id);
  let assemblyFormat = "$id attr-dict";
}

def GlobalOp : Structurize_Op<"global", [Pure]> {
  let summary = "A value that is defined outside functions";
  let arguments = (ins I32Prop:$id);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$id attr-dict `:` type($result)";
}

def NullOp : Structurize_Op<"null", [Pure]> {
  let summary = "OpConstantNull";
  let results = (outs AnyType:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

class Structurize_ExitOp<string mnemonic> : Structurize_Op<mnemonic,
    [Terminator, DeclareOpInterfaceMethods<ExitOpInterface>]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

def BreakOp : Structurize_ExitOp<"break"> {
  let summary = "Goes to the merge block of the innermost loop";
}

def ContinueOp : Structurize_ExitOp<"continue"> {
  let summary = "Goes to the continue block of the innermost loop";
}

def SwitchBreakOp : Structurize_ExitOp<"switch_break"> {
  let summary = "Goes to the merge block of the innermost switch, within its loop";
}
