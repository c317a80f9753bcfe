// A dialect with its own if, loop and unreachable. Its input branches with cf.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def TinyDialect : Dialect {
  let name = "tiny";
  let cppNamespace = "::tiny";
}

class TinyOp<string mnemonic, list<Trait> traits = []> : Op<TinyDialect, mnemonic, traits>;

def IfOp : TinyOp<"if", [NoRegionArguments]> {
  let summary = "Runs one of two regions, and has what that yields as its results";
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<AnyType>:$values);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat =
      "$condition (`->` type($values)^)? $thenRegion `else` $elseRegion attr-dict";
}

def LoopOp : TinyOp<"loop"> {
  let summary = "Runs its region again with what it yields, while the first of that is not 0";
  let arguments = (ins Variadic<AnyType>:$initial);
  let results = (outs Variadic<AnyType>:$values);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "`(` $initial `)` `:` functional-type($initial, $values) $body attr-dict";
}

def YieldOp : TinyOp<"yield", [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def UnreachableOp : TinyOp<"unreachable", [Terminator]> {
  let assemblyFormat = "attr-dict";
}

def UndefOp : TinyOp<"undef", [Pure]> {
  let results = (outs AnyType:$value);
  let assemblyFormat = "attr-dict `:` type($value)";
}
