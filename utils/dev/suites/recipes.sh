# shellcheck shell=bash disable=SC2034,SC2154 # utils/dev/suites/run shares its variables with this file.
# How to build and test each project. build_NAME and test_NAME start in the unpacked source package
# NAME, with CC, CXX, BUILD_TYPE and the matching build_flags set. `set -e` is off: chain the steps.

recipe_packages=(
  cmake
  doctest-dev
  dpkg-dev
  libbenchmark-dev
  libboost-random-dev
  libboost-system-dev
  libboost-test-dev
  libboost-thread-dev
  libgmock-dev
  libgtest-dev
  libssl-dev
  make
  ninja-build
  zlib1g-dev
)

jobs=$(nproc)
cmake_configure() { cmake -B b -G Ninja -DCMAKE_BUILD_TYPE="$BUILD_TYPE" "$@"; }
ninja_build() { ninja -C b -j"$jobs" "$@"; }
cmake_build() { cmake_configure "$@" && ninja_build; }
ctest_run() { ctest --test-dir b -j"$jobs" --timeout 600 --no-tests=error --verbose "$@"; }
compile() { "$CXX" "${build_flags[@]}" "$@"; }
limited() { timeout 600 "$@"; }

# Debian's package has no tests, so this plays the sample game and runs the other samples.
angelscript_samples=(concurrent coroutine include tutorial)
build_angelscript() {
  local sample
  cmake_build -S samples/game/projects/cmake &&
    compile -Iangelscript/include -c \
      add_on/{contextmgr,scriptarray,scriptbuilder,scriptdictionary,scriptstdstring}/*.cpp || return
  for sample in "${angelscript_samples[@]}"; do
    compile -D_LINUX_ -Iangelscript/include "samples/$sample/source/main.cpp" ./*.o \
      b/angelscript/libangelscript.a -o "samples/$sample/bin/run" || return
  done
}
test_angelscript() {
  local sample
  (cd samples/game/bin && printf '%s\n' u u l d r r d l u q | TERM=dumb limited ./game) || return
  for sample in "${angelscript_samples[@]}"; do # Each runs until a key is pressed.
    (cd "samples/$sample/bin" && { sleep 3 && echo y; } | limited ./run) || return
  done
}

build_box2d() { cmake_build -DBOX2D_BUILD_TESTBED=OFF -DBOX2D_BUILD_DOCS=OFF; }
test_box2d() { limited b/bin/unit_test; }

build_bullet() {
  # The other tests need the examples, which Debian leaves out of the source package.
  sed -i 's/ SharedMemory / /' test/CMakeLists.txt &&
    sed -i '/pendulum/d' test/BulletDynamics/CMakeLists.txt &&
    sed -i '/ADD_EXECUTABLE(Test_BulletInverseForwardDynamics/,/^ENDIF/d' \
      test/InverseDynamics/CMakeLists.txt &&
    echo 'SUBDIRS(InverseDynamics)' > Extras/CMakeLists.txt &&
    cmake_configure -DBUILD_BULLET2_DEMOS=OFF -DBUILD_OPENGL3_DEMOS=OFF -DBUILD_EGL=OFF &&
    ninja_build Test_{Collision,btKinematicCharacterController,BulletInverseDynamics{,Jacobian}}
}
test_bullet() { ctest_run; }

build_bzip2() { make CC="$CC" bzip2; }
test_bzip2() { limited make CC="$CC" test; }

build_cppunit() {
  local plugin=(-shared -fPIC -Iinclude -Lsrc/cppunit/.libs -lcppunit) objects
  ./configure --disable-static --disable-doxygen --disable-werror \
    CXXFLAGS="${build_flags[*]} -fPIC" && make -j"$jobs" -C src &&
    make -j"$jobs" -C examples/cppunittest cppunittestmain || return
  # The same tests again, and a listener, as plugins. The makefiles build neither.
  mapfile -t objects < <(find examples/cppunittest -name '*.o' ! -name CppUnitTestMain.o)
  compile examples/cppunittest/CppUnitTestPlugIn.cpp "${objects[@]}" "${plugin[@]}" -o tests.so &&
    compile examples/DumperPlugIn/*.cpp "${plugin[@]}" -o dumper.so
}
test_cppunit() {
  limited examples/cppunittest/cppunittestmain &&
    limited src/DllPlugInTester/DllPlugInTester "$PWD/tests.so" "$PWD/dumper.so"
}

build_cpputest() { cmake_build -DC++11=ON -DLONGLONG=ON -DTESTS_BUILD_DISCOVER=OFF; }
test_cpputest() {
  # Two tests crash a child process on purpose, and a crash cannot be suppressed.
  VPTRSAN_OPTIONS+=:handle_segv=0 limited b/tests/CppUTest/CppUTestTests &&
    limited b/tests/CppUTestExt/CppUTestExtTests
}

build_googletest() { cmake_build -DBUILD_GMOCK=OFF -Dgtest_build_tests=ON; }
test_googletest() { ctest_run; }

build_leveldb() { cmake_build -DLEVELDB_BUILD_BENCHMARKS=OFF -DCMAKE_CXX_STANDARD=17; }
test_leveldb() { ctest_run -E '^(db|autocompact)_test$'; } # These two take minutes even natively.

build_log4cplus() { cmake_build -DLOG4CPLUS_BUILD_LOGGINGSERVER=OFF; }
test_log4cplus() { ctest_run; }

build_tinyxml2() { cmake_build; }
test_tinyxml2() { ctest_run; }

build_websocketpp() {
  # The tests' servers would listen on every interface. Boost 1.74 needs the flag, which only
  # clang 19 and earlier have.
  sed -i -e 's/tcp::v6(), port/boost::asio::ip::address_v4::loopback(), port/' \
    -e 's/listen(port)/listen("127.0.0.1", std::to_string(port))/' test/transport/integration.cpp &&
    cmake_configure -DBUILD_TESTS=ON -DCMAKE_CXX_FLAGS=-Wno-enum-constexpr-conversion &&
    ninja_build test_transport test_connection
}
test_websocketpp() {
  local suffix=
  [[ $BUILD_TYPE != Debug ]] || suffix=d
  limited b/bin/test_connection$suffix &&
    # The case left out connects to a port on which it does not listen.
    limited b/bin/test_transport$suffix '--run_test=!client_failed_connection'
}

build_yaml-cpp() { cmake_build -DYAML_CPP_BUILD_TOOLS=OFF; }
test_yaml-cpp() { ctest_run; }
