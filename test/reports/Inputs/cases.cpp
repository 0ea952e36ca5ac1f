// The same cases for Catch2 and for doctest.
#include FRAMEWORK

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
