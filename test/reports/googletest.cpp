// GoogleTest's death tests see a report, and __asan_on_error fails just the test that has the bug.
// RUN: %vptrsan_cxx -gline-tables-only %s -o %t -lgtest_main -lgtest -pthread
// RUN: %t --gtest_filter='*DeathTest*' | FileCheck %s --check-prefix=DEATH
// RUN: %t --gtest_filter='*DeathTest*' --gtest_death_test_style=threadsafe | FileCheck %s --check-prefix=DEATH
// DEATH: [  PASSED  ] 2 tests.
// RUN: not %t --gtest_filter='Door.*' 2>&1 | FileCheck %s --check-prefix=HALT --implicit-check-not=Door.Closes
// HALT: [ RUN      ] Door.Slams
// HALT: SUMMARY: VptrSanitizer: heap-use-after-free {{.*}} in slam()
// RUN: not env VPTRSAN_OPTIONS=halt_on_error=0 %t --gtest_filter='Door.*' | FileCheck %s
// CHECK: [       OK ] Door.Opens
// CHECK: [  FAILED  ] Door.Slams
// CHECK: [       OK ] Door.Closes
#include <csignal>
#include <gtest/gtest.h>

extern "C" void __asan_on_error() { ADD_FAILURE() << "see the sanitizer's report"; }

static void slam() {
  int *hinge = new int;
  delete hinge;
  *hinge = 1;
}

TEST(DoorDeathTest, Reports) { EXPECT_EXIT(slam(), testing::ExitedWithCode(1), "heap-use-after-free"); }
TEST(DoorDeathTest, Crashes) { EXPECT_EXIT(*static_cast<volatile int *>(nullptr) = 1, testing::KilledBySignal(SIGSEGV), "null pointer"); }

TEST(Door, Opens) { EXPECT_EQ(std::string(40, 'x').size(), 40U); }
TEST(Door, Slams) { slam(); }
TEST(Door, Closes) { EXPECT_EQ(std::string(50, 'x').size(), 50U); }
