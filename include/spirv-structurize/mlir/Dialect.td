// What the spirv dialect lacks: any instruction, ids, and early exits.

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
    A location, because block arguments take no attributes. `copyOf` is the id
    whose decorations an added value inherits. `file` is the id of an OpString.
    Zero means none.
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
    An op with one region that control enters at one block, and leaves for the
    next op through one block. Exits nested in it may leave sooner.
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
    A terminator that goes to a block of an enclosing construct. Its operands
    are that block's arguments.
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
    the result id. `inputs[i]` goes into `words[slots[i]]`. `name` is for the
    reader.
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
    `words` holds whole instructions, none of which is a phi, a call or part of
    a block's frame. Lifting takes none of them to be convergent. `inputs[i]`
    goes into `words[slots[i]]`. Other ids stay as they are, so the op has no
    operand for a value that lifting never replaces. `ids` lists all ids that
    the instructions define, first those of the op's results.
  }];
  // Properties, because no two ops share these, and a context would keep them.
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
