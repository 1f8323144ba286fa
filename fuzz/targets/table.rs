//! A specification's table.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| reclens_fuzz::import("in.txt", input));
