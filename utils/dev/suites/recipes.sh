# shellcheck shell=bash disable=SC2034,SC2154 # utils/dev/suites/run shares its variables with this file.
# How to build and test each project. build_NAME and test_NAME start in the unpacked source package
# NAME, with CC, CXX, BUILD_TYPE and the matching build_flags set. `set -e` is off: chain the steps.

recipe_packages=(
  cmake
  doctest-dev
  dpkg-dev
  extra-cmake-modules
  libabsl-dev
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
  pkgconf
  protobuf-compiler
  python3-six
  qtbase5-dev
  unicode-data
  zlib1g-dev
)

jobs=$(nproc)
cmake_configure() { cmake -B b -G Ninja -DCMAKE_BUILD_TYPE="$BUILD_TYPE" "$@"; }
ninja_build() { ninja -C b -j"$jobs" "$@"; }
cmake_build() { cmake_configure "$@" && ninja_build; }
ctest_run() { ctest --test-dir b -j"$jobs" --timeout 600 --no-tests=error --verbose "$@"; }
compile() { "$CXX" "${build_flags[@]}" "$@"; }
limited() { timeout 600 "$@"; }
# Runs every program in the folder `programs`, even after one has failed.
run_programs() {
  local program status=0
  for program in programs/*; do
    echo "Running $program" && limited "$program" || status=1
  done
  return $status
}

# The containers and types under test are headers. The little that they link comes prebuilt.
build_abseil() {
  local libraries
  read -ra libraries < <(
    pkg-config --libs absl_{bad_{optional,variant}_access,hash,raw_hash_set,strings}
  )
  compile -std=c++17 -I. absl/container/{inlined_vector_test,internal/test_instance_tracker}.cc \
    absl/types/optional_test.cc "${libraries[@]}" -lgmock_main -lgmock -lgtest -o tests
}
# Two death tests trap on purpose, and a trap cannot be suppressed.
test_abseil() { VPTRSAN_OPTIONS+=:handle_sigill=0 limited ./tests; }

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

boost_tests=(
  container/test/{node_handle,stable_vector}_test
  intrusive/test/{default_hook,virtual_base}_test
  optional/test/optional_test{,_emplace}
  pool/test/test_pool_alloc
  variant/test/{rvalue_test,test3}
  variant2/test/variant_{copy_assign_throw,valueless}
)
build_boost1.81() {
  local name includes=()
  for name in libs/*/include libs/numeric/*/include; do includes+=("-I$name"); done
  # One element type out of four is enough, and far quicker to compile.
  sed -i -E '/vector_test<My(Move|Copy)?Cont>/,+1d' libs/container/test/stable_vector_test.cpp &&
    "$CC" "${build_flags[@]}" -w "${includes[@]}" -c libs/container/src/alloc_lib.c &&
    compile "${includes[@]}" -c libs/container/src/dlmalloc.cpp && mkdir programs || return
  for name in "${boost_tests[@]}"; do
    compile -std=c++17 -w "${includes[@]}" "libs/$name.cpp" ./*.o -o "programs/${name//\//-}" ||
      return
  done
}
test_boost1.81() { run_programs; }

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

build_capnproto() {
  compile -std=c++17 -w -Isrc src/kj/{arena,array,common,debug,encoding,exception,hash,io,list}.c++ \
    src/kj/{main,memory,mutex,refcount,source-location,string,table,test,test-helpers}.c++ \
    src/kj/{thread,time,units}.c++ src/kj/{arena,array,common,map,memory,one-of}-test.c++ -o tests
}
test_capnproto() { limited ./tests; }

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

build_fmtlib() {
  compile -std=c++17 -Iinclude src/{format,os}.cc \
    test/{args-test,gtest-extra,std-test,test-main,util}.cc -lgmock -lgtest -o tests
}
test_fmtlib() { limited ./tests; }

build_googletest() { cmake_build -DBUILD_GMOCK=OFF -Dgtest_build_tests=ON; }
# Its tests of --gtest_throw_on_failure and --gtest_break_on_failure abort on purpose.
test_googletest() { VPTRSAN_OPTIONS+=:handle_abort=0 ctest_run; }

build_leveldb() { cmake_build -DLEVELDB_BUILD_BENCHMARKS=OFF -DCMAKE_CXX_STANDARD=17; }
test_leveldb() { ctest_run -E '^(db|autocompact)_test$'; } # These two take minutes even natively.

build_libjsoncpp() { compile -Iinclude src/{lib_json,test_lib_json}/*.cpp -o tests; }
test_libjsoncpp() { limited ./tests; }

build_log4cplus() { cmake_build -DLOG4CPLUS_BUILD_LOGGINGSERVER=OFF; }
test_log4cplus() { ctest_run; }

build_ordered-map() {
  compile -std=c++17 -DBOOST_TEST_DYN_LINK -Iinclude \
    tests/{main,custom_allocator_tests,ordered_set_tests}.cpp -lboost_unit_test_framework -o run
}
test_ordered-map() { limited ./run; }

build_plf-colony() {
  # The suite repeats itself 100 times, which takes minutes.
  sed -i 's/looper != 100;/looper != 2;/' plf_colony_test_suite.cpp &&
    compile -std=c++17 plf_colony_test_suite.cpp -o tests
}
test_plf-colony() { limited ./tests; }

build_protobuf() {
  local sources dir=google/protobuf
  mapfile -t sources < <(grep -o 'src/.*\.cc' cmake/libprotobuf-lite.cmake)
  protoc -Isrc --cpp_out=src \
    src/$dir/{map_lite_unittest,unittest{,_import,_import_public}_lite}.proto &&
    compile -w -Isrc -DHAVE_PTHREAD "${sources[@]}" src/$dir/*lite*.pb.cc \
      src/$dir/{{arena,map_lite}_test_util,{lite_arena,arenastring}_unittest}.cc \
      -lgtest_main -lgtest -o tests
}
test_protobuf() { limited ./tests; }

build_pugixml() {
  compile src/pugixml.cpp tests/{allocator,main,test,writer_string}.cpp \
    tests/test_{memory,xpath_api,xpath_variables}.cpp -o run
}
test_pugixml() { limited ./run; }

build_rapidjson() {
  # Clang 19 rejects this unused operator, which assigns to a constant.
  sed -i '/GenericStringRef& operator=.*length = rhs.length/d' include/rapidjson/document.h &&
    compile -std=c++14 -Iinclude test/unittest/{unittest,{allocators,value}test}.cpp \
      -lgtest -o tests
}
test_rapidjson() { limited ./tests; }

build_re2() {
  # Debian leaves out the generated tables. Their scripts need Debian's own Python.
  PATH=/usr/bin:$PATH make REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc &&
    compile -I. re2/*.cc util/{rune,strutil,test}.cc re2/testing/{regexp,set}_test.cc -o tests
}
test_re2() { limited ./tests; }

build_readerwriterqueue() { compile tests/{unittests/unittests,common/simplethread}.cpp -o run; }
test_readerwriterqueue() { limited ./run; }

build_threadweaver() {
  cmake_configure -DCMAKE_UNITY_BUILD=ON &&
    ninja_build ThreadWeaver{JobTests,DeleteTest,LifecycleTest}
}
test_threadweaver() {
  local cases
  # The case left out often hangs: it may handle the signal to quit before it enters its loop.
  mapfile -t cases < <(
    b/bin/ThreadWeaverJobTests -functions | sed '/CollectionDependenciesTest/d; s/()//'
  )
  limited b/bin/ThreadWeaverJobTests "${cases[@]}" && ctest_run -R 'DeleteTest|LifecycleTest'
}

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
