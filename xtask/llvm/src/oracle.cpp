// LLVM's C interface gives only text. This also gives what MCInstrInfo says of an instruction.
#include <csetjmp>
#include <csignal>
#include <string>

#include <llvm-c/Target.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

using namespace llvm;

struct Oracle {
    MCRegisterInfo *registers;
    MCInstrInfo *instructions;
    MCSubtargetInfo *chip;
    MCDisassembler *disassembler;
    MCInstPrinter *printer;
    std::string answer;
};

// LLVM crashes on some malformed instructions, which then count as invalid.
static thread_local sigjmp_buf *recovery;

static void recover(int number) {
    if (recovery) siglongjmp(*recovery, 1);
    signal(number, SIG_DFL);
    raise(number);
}

extern "C" void oracle_initialize() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUDisassembler();
    struct sigaction action = {};
    action.sa_handler = recover;
    action.sa_flags = SA_NODEFER;
    for (int number : {SIGSEGV, SIGBUS, SIGILL, SIGTRAP}) sigaction(number, &action, nullptr);
}

// The result lives as long as the process.
extern "C" Oracle *oracle_new(const char *name, const char *features) {
    Triple triple("amdgcn-amd-amdhsa");
    std::string error;
    const Target *target = TargetRegistry::lookupTarget(triple, error);
    auto *registers = target->createMCRegInfo(triple);
    auto *syntax = target->createMCAsmInfo(*registers, triple, *new MCTargetOptions);
    auto *instructions = target->createMCInstrInfo();
    auto *chip = target->createMCSubtargetInfo(triple, name, features);
    auto *context = new MCContext(triple, syntax, registers, chip);
    auto *printer = target->createMCInstPrinter(triple, 0, *syntax, *instructions, *registers);
    return new Oracle{registers, instructions, chip, target->createMCDisassembler(*chip, *context), printer, {}};
}

// Five lines: registers written and read by operands, those written and read implicitly, and the operands' types.
static void describe(const Oracle &oracle, const MCInst &instruction, raw_ostream &out) {
    const MCInstrDesc &description = oracle.instructions->get(instruction.getOpcode());
    for (bool written : {true, false}) {
        out << '\n';
        for (unsigned index = 0; index < instruction.getNumOperands(); index++) {
            const MCOperand &operand = instruction.getOperand(index);
            if (operand.isReg() && operand.getReg() && (index < description.getNumDefs()) == written)
                out << oracle.registers->getName(operand.getReg()) << ' ';
        }
    }
    // The disassembler does not always fill in the sources that are tied to a result. Where the tie is not declared
    // either, as for s_bitset, there is a last source of the result's class that it leaves out.
    for (unsigned index = 0; index < description.getNumOperands(); index++) {
        int result = description.getOperandConstraint(index, MCOI::TIED_TO);
        if (index >= instruction.getNumOperands() && description.getNumDefs() > 0 &&
            description.operands()[index].RegClass == description.operands()[0].RegClass)
            result = 0;
        if (result >= 0 && instruction.getOperand(result).isReg())
            out << oracle.registers->getName(instruction.getOperand(result).getReg()) << ' ';
    }
    for (auto implicit : {description.implicit_defs(), description.implicit_uses()}) {
        out << '\n';
        for (MCPhysReg one : implicit) out << oracle.registers->getName(one) << ' ';
    }
    out << '\n' << description.TSFlags << ' ' << description.getNumDefs() << description.mayLoad() << description.mayStore();
    for (const MCOperandInfo &operand : description.operands())
        out << ' ' << operand.RegClass << ':' << int(operand.OperandType) << ':' << operand.Constraints;
}

enum Question : uint8_t { Text, LenientText, Description };

// Returns the instruction's size, or 0. The answer is valid until the next call.
extern "C" size_t oracle_decode(Oracle *oracle, const uint8_t *bytes, size_t count, Question question,
                                const char **answer) {
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        recovery = nullptr;
        return 0;
    }
    recovery = &here;
    MCInst instruction;
    uint64_t size = 0;
    oracle->answer.clear();
    raw_string_ostream out(oracle->answer);
    raw_null_ostream remarks;
    auto status = oracle->disassembler->getInstruction(instruction, size, {bytes, count}, 0, remarks);
    bool valid = status == MCDisassembler::Success || (status == MCDisassembler::SoftFail && question == LenientText);
    if (valid) oracle->printer->printInst(&instruction, 0, "", *oracle->chip, out);
    if (valid && question == Description) describe(*oracle, instruction, out);
    recovery = nullptr;
    *answer = oracle->answer.c_str();
    return valid ? size : 0;
}
