//! A COBOL copybook.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| reclens_fuzz::import("in.cpy", input));
