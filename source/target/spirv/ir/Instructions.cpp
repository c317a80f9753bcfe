// Maps between ops and opcodes.

#include "target/spirv/ir/Instructions.h"

#include "spirv/meaning/Grammar.h"
#include "spirv/meaning/Operations.h"
#include "target/spirv/ir/OpTable.h"
#include "target/spirv/ir/Origins.h"
#include "target/spirv/ir/PlaceholderTypes.h"

namespace structurize {
namespace {

/// The scalar arithmetic that is read into ops of the spirv dialect, mapped
/// both ways between the op's class and the opcode.
struct ScalarOps {
  ScalarOps() {
#define OP(Name) add(mlir::TypeID::get<spirv::Name##Op>(), Op::Op##Name)
    OP(IAdd), OP(ISub), OP(IMul), OP(UDiv), OP(SDiv), OP(UMod), OP(SMod);
    OP(SRem), OP(SNegate), OP(Not), OP(BitwiseAnd), OP(BitwiseOr);
    OP(BitwiseXor), OP(ShiftLeftLogical), OP(ShiftRightLogical);
    OP(ShiftRightArithmetic), OP(IEqual), OP(INotEqual), OP(ULessThan);
    OP(ULessThanEqual), OP(UGreaterThan), OP(UGreaterThanEqual);
    OP(SLessThan), OP(SLessThanEqual), OP(SGreaterThan);
    OP(SGreaterThanEqual), OP(LogicalAnd), OP(LogicalOr), OP(LogicalNot);
    OP(LogicalEqual), OP(LogicalNotEqual), OP(Select), OP(UConvert);
    OP(SConvert), OP(Bitcast);
#undef OP
  }

  void add(mlir::TypeID OpClass, Op Opcode) {
    Opcodes.try_emplace(OpClass, Opcode);
    Ops.try_emplace(static_cast<uint32_t>(Opcode), OpClass);
  }

  DenseMap<mlir::TypeID, Op> Opcodes;
  DenseMap<uint32_t, mlir::TypeID> Ops;
};

} // namespace

static const ScalarOps &scalarOps() {
  static const ScalarOps Table;
  return Table;
}

/// Whether the dialect's op would verify; it is stricter than SPIR-V about
/// signedness and widths.
static bool suitsScalarOp(Op Opcode, Type Result, ValueRange Operands) {
  auto IsStandard = [](Type T) {
    return isa<mlir::IntegerType>(T) && !needsExtension(T);
  };
  if (!Result || !IsStandard(Result) ||
      !llvm::all_of(Operands.getTypes(), IsStandard))
    return false;
  if (Opcode == Op::OpSelect)
    return Operands[0].getType().isInteger(1) &&
           llvm::all_equal(
               {Result, Operands[1].getType(), Operands[2].getType()});
  Type OperandType = Operands[0].getType();
  bool IsLogical = Opcode >= Op::OpLogicalEqual && Opcode <= Op::OpLogicalNot;
  bool Compares = Opcode >= Op::OpIEqual && Opcode <= Op::OpSLessThanEqual;
  bool Converts = Opcode == Op::OpUConvert || Opcode == Op::OpSConvert ||
                  Opcode == Op::OpBitcast;
  return !Converts && llvm::all_equal(Operands.getTypes()) &&
         OperandType.isInteger(1) == IsLogical &&
         (Compares ? Result.isInteger(1) : Result == OperandType);
}

Operation *createNativeScalar(OpBuilder &Builder, Location At, Op Opcode,
                              Type Result, ValueRange Operands) {
  auto It = scalarOps().Ops.find(static_cast<uint32_t>(Opcode));
  if (It == scalarOps().Ops.end() || !suitsScalarOp(Opcode, Result, Operands))
    return nullptr;
  MLIRContext *Context = Builder.getContext();
  return Builder.insert(Operation::create(
      At, *mlir::RegisteredOperationName::lookup(It->second, Context), Result,
      Operands, mlir::DictionaryAttr::get(Context), nullptr, {}, 0));
}

Op opcodeOf(Operation *Inst) {
  if (auto Generic = dyn_cast<InstOp>(Inst))
    return static_cast<Op>(Generic.getWords()[0]);
  auto It = scalarOps().Opcodes.find(Inst->getName().getTypeID());
  if (It != scalarOps().Opcodes.end())
    return It->second;
  if (auto End = dyn_cast<EndOp>(Inst))
    return static_cast<Op>(End.getWords()[0]);
#define MATCH(Name)                                                            \
  if (isa<spirv::Name##Op>(Inst))                                              \
  return Op::Op##Name
  MATCH(Load);
  MATCH(Store);
  MATCH(Variable);
  MATCH(Undef);
  MATCH(Return);
  MATCH(ReturnValue);
  MATCH(Kill);
  MATCH(Unreachable);
  MATCH(FunctionCall);
  MATCH(AccessChain);
  MATCH(Image);
#undef MATCH
  return Op::OpNop;
}

DebugOp debugOpOf(Operation *Inst) {
  auto Generic = dyn_cast<InstOp>(Inst);
  if (!Generic || Generic.getName() != DebugInfoName ||
      Generic.getWords().size() < 3 || Generic.getWords()[2] >> 8 != 0)
    return DebugOp::None;
  return static_cast<DebugOp>(Generic.getWords()[2]);
}

static unsigned arityOf(Op Opcode) {
  using enum spv::Op;
  if (Opcode == OpSelect)
    return 3;
  return llvm::is_contained({OpSNegate, OpNot, OpLogicalNot, OpUConvert,
                             OpSConvert, OpBitcast},
                            Opcode)
             ? 1
             : 2;
}

bool isScalarArithmetic(Operation *Inst) {
  auto IsInteger = [](Type T) { return isa<mlir::IntegerType>(T); };
  auto Generic = dyn_cast<InstOp>(Inst);
  Op Opcode = opcodeOf(Inst);
  return Inst->getNumResults() == 1 &&
         (!Generic || Inst->getNumOperands() == arityOf(Opcode)) &&
         scalarOps().Ops.contains(static_cast<uint32_t>(Opcode)) &&
         llvm::all_of(Inst->getResultTypes(), IsInteger) &&
         llvm::all_of(Inst->getOperandTypes(), IsInteger);
}

bool isEqualityTest(Operation *Inst) {
  // The first two of arith's predicates are eq and ne.
  if (lookUpOp(Inst).Role == OpRole::IntegerComparison) {
    auto Predicate = Inst->getAttrOfType<mlir::IntegerAttr>("predicate");
    return Predicate && Predicate.getInt() < 2;
  }
  return opcodeOf(Inst) == Op::OpIEqual || opcodeOf(Inst) == Op::OpINotEqual;
}

size_t countInstructions(Operation *Inst) {
  auto Code = dyn_cast<VerbatimOp>(Inst);
  if (!Code)
    return 1;
  size_t Count = 0;
  for (ArrayRef<int32_t> Rest = Code.getWords(); !Rest.empty(); ++Count)
    Rest = Rest.drop_front(sizeIn(Rest.front()));
  return Count;
}

Op nearestOpcode(Operation *Inst) {
  if (Op Opcode = opcodeOf(Inst); Opcode != Op::OpNop)
    return Opcode;
  // The dialect puts the vendor first: spirv.KHR.SubgroupBallot is the op for
  // OpSubgroupBallotKHR.
  auto [Prefix, Suffix] = Inst->getName().stripDialect().split('.');
  if (Inst->getName().getDialectNamespace() != "spirv")
    return Op::Max;
  if (Prefix == "GL" || Prefix == "CL" || Prefix == "mlir")
    return Op::OpNop;
  return opcodeNamed((Suffix + Prefix).str());
}

bool isNonSemantic(Operation *Inst) {
  auto Generic = dyn_cast<InstOp>(Inst);
  return Generic && (Generic.getName() == DebugInfoName ||
                     Generic.getName() == NonSemanticName);
}

bool isGlobal(Operation *Inst) {
  if (isa<spirv::UndefOp>(Inst))
    return !originOf(Inst->getLoc());
  return isa<GlobalOp, NullOp, spirv::ConstantOp, spirv::AddressOfOp,
             spirv::ReferenceOfOp>(Inst);
}

std::optional<APInt> constantOf(Value V) {
  if (auto Constant = V.getDefiningOp<spirv::ConstantOp>())
    if (auto Integer = dyn_cast<mlir::IntegerAttr>(Constant.getValue()))
      return Integer.getValue();
  return std::nullopt;
}

Value createInstruction(OpBuilder &Builder, Location At, Op Opcode, Type Result,
                        ValueRange Operands) {
  if (Operation *Native =
          createNativeScalar(Builder, At, Opcode, Result, Operands))
    return Native->getResult(0);
  SmallVector<int32_t> Encoded(Operands.size() + 1);
  Encoded[0] = static_cast<int32_t>(Opcode);
  auto Slots = llvm::to_vector(llvm::seq<int32_t>(1, Encoded.size()));
  return InstOp::create(Builder, At, Result, opcodeName(Opcode), Operands,
                        Encoded, Slots, /*convergent=*/false)
      .getResult();
}

void hoistEntryInstructions(Block &From, Block &Entry) {
  assert(&From != &Entry && "the ops have to move to another block");
  for (Operation &Inst : llvm::make_early_inc_range(From))
    if (isGlobal(&Inst) || isVariable(opcodeOf(&Inst)) ||
        debugOpOf(&Inst) == DebugOp::FunctionDefinition)
      Inst.moveBefore(Entry.getTerminator());
}

} // namespace structurize
