package packkey

import "strings"

const instructionMark = "instruction!"

// InstructionCount is the key of the line that counts outdated instruction lines.
const InstructionCount = "instructions"

// Instruction is the key for an outdated line of an instruction file.
func Instruction(id string) string { return instructionMark + id }

// IsInstruction reports whether Instruction made a key.
func IsInstruction(key string) bool { return strings.HasPrefix(key, instructionMark) }
