#![no_main]
rewheel_fuzz::fuzzer!(rewheel_tests::fuzzing::TRACE);
