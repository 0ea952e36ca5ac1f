# The programs in bin/: the compiler wrappers and the vptrsan command, and their packaging.
add_compile_definitions(_GNU_SOURCE)

add_library(utils_common STATIC common/list.c common/memory.c common/prefix.c)
target_include_directories(utils_common PUBLIC .)

add_subdirectory(wrapper)
add_subdirectory(tool)
add_subdirectory(package)
