// These test cases compile with Catch2 or with doctest. The tests of both cite their line numbers.
#ifdef USE_CATCH2
#include <catch2/catch.hpp>
#else
#include <doctest/doctest.h>
#endif

struct Door {
  virtual ~Door() {}
  virtual int open() { return 1; }
};

TEST_CASE("sound") { CHECK(Door().open() == 1); }

TEST_CASE("deleted") {
  Door *door = new Door;
  delete door;
  door->open();
}

TEST_CASE("crashing") { *static_cast<volatile int *>(nullptr) = 1; }
