//! A sample capture: a small GEMM kernel and a synthetic trace of it.
