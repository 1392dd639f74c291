//! Operand text for AMD GPU instructions, from comgr or libLLVM.
