cmake_minimum_required(VERSION 3.19)
project(consumer C CXX)
enable_testing()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(vptrsan GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(vptrsan)
else()
  find_package(vptrsan 0.1 REQUIRED)
endif()

add_library(session STATIC session.cpp)
vptrsan_enable(session ${SESSION_FLAGS})

# It gets the runtime from the library.
add_executable(server main.c)
target_link_libraries(server session)

# Nothing of vptrsan's may reach this one.
add_executable(plain plain.c)
target_link_libraries(plain PRIVATE vptrsan::headers)
target_compile_options(plain PRIVATE -Wall)
