#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| tensorhold_fuzz::reader(data, tensorhold_pytorch::read));
