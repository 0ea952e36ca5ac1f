# The programs in bin/: the compiler wrappers and the vptrsan command, and their packaging.
add_compile_definitions(_GNU_SOURCE)

# These programs use the system's libraries, even if clang has a sysroot of its own, as conda's has.
if(NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_SYSROOT)
  set(system_root --sysroot=/)
endif()

add_library(utils_common STATIC common/list.c common/memory.c common/prefix.c)
target_include_directories(utils_common PUBLIC .)

add_subdirectory(wrapper)
add_subdirectory(tool)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(package)
endif()
