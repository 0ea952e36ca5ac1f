cmake_minimum_required(VERSION 3.19)
project(harness CXX)
find_package(vptrsan REQUIRED)

add_executable(harness ${HARNESS})
vptrsan_enable(harness)
target_compile_options(harness PRIVATE -g -w -fsanitize=fuzzer)
target_link_options(harness PRIVATE -fsanitize=fuzzer)
