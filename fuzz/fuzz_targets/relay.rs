#![no_main]
rewheel_fuzz::fuzzer!(rewheel_fuzz::RELAY);
