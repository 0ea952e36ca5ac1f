// An index that leaves an array of known size is reported where the element is used.
// RUN: %vptrsan_cxx -w -g -O0 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -O2 %s -o %t && %t | FileCheck %s
// RUN: %vptrsan_cxx -w -g -O1 -std=c++20 -stdlib=libc++ %s -o %t && %t | FileCheck %s
// RUN: env VPTRSAN_OPTIONS=detect_intra_object_overflow=0 not %t member | FileCheck %s --check-prefix=OFF
// OFF: FAILED member: wait status 0 when right, 0 when wrong
#include "../support/cases.h"
#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>

struct Item {
  int kind, count;
  void clear() { count = 0; }
};
struct Player {
  long id;
  int ammo[10];
  int health;
  Item items[10];
  int grid[2][5];
  std::array<int, 10> scores;
  long rank[4];
  int &ammoAt(int i) { return ammo[i]; }
};
static Player *volatile player = new Player();

CASE(member) { player->ammo[ten - 1 + wrong] = 1; }
// CHECK-LABEL: case member:
// CHECK: ERROR: VptrSanitizer: intra-object-overflow
// CHECK: WRITE of size 4
// CHECK: Index 10 is outside Player::ammo, which has 10 elements. The access lands in Player::health.
// CHECK: #0 {{.*}}indices.cpp:[[@LINE-5]]
// CHECK: > {{.*}} Player::health (int)  <- here

CASE(negative) { sink = *(player->ammo + ten - 10 - wrong); }
// CHECK-LABEL: case negative:
// CHECK: Index -1 is outside Player::ammo, which has 10 elements. The access lands in Player::id.

CASE(constant) { sink = wrong ? player->ammo[10] : player->ammo[9]; }
// CHECK-LABEL: case constant:
// CHECK: Index 10 is outside Player::ammo

CASE(whole_element) { player->items[ten - 1 + wrong] = Item{1, 2}; }
// CHECK-LABEL: case whole_element:
// CHECK: Index 10 is outside Player::items, {{.*}} lands in Player::grid.

CASE(cleared_element) { memset(&player->items[ten - 1 + wrong], 0, sizeof(Item)); }
// CHECK-LABEL: case cleared_element:
// CHECK: Index 10 is outside Player::items

CASE(method) { player->items[ten - 1 + wrong].clear(); }
// CHECK-LABEL: case method:
// CHECK: Index 10 is outside Player::items

CASE(by_reference) { sink = std::max(player->ammo[ten - 1 + wrong], 0); }
// CHECK-LABEL: case by_reference:
// CHECK: Index 10 is outside Player::ammo

CASE(through_variable) {
  Item *item = &player->items[ten + 1];
  if (wrong)
    item->count = 3;
}
// CHECK-LABEL: case through_variable:
// CHECK: Index 11 is outside Player::items
// CHECK: #0 {{.*}}indices.cpp:[[@LINE-4]]

CASE(last_row) { player->grid[ten - 9][ten - 6 + wrong] = 1; }
// CHECK-LABEL: case last_row:
// CHECK: Index 10 is outside Player::grid, {{.*}} lands in Player::scores.

CASE(standard_array) { player->scores[ten - 1 + wrong]++; }
// CHECK-LABEL: case standard_array:
// CHECK: Index 10 is outside Player::scores, {{.*}} Player::rank.

CASE(accessor) { kept = &player->ammoAt(ten + wrong); }
// CHECK-LABEL: case accessor:
// CHECK: Index 11 is outside Player::ammo

CASE(past_the_block) { player->ammo[wrong * ten * 1000] = 1; }
// CHECK-LABEL: case past_the_block:
// CHECK: ERROR: VptrSanitizer: heap-buffer-overflow
// CHECK: Index 10000 is outside Player::ammo

CASE(freed_owner) {
  if (wrong)
    delete player;
  sink = player->ammo[wrong * ten];
}
// CHECK-LABEL: case freed_owner:
// CHECK: ERROR: VptrSanitizer: heap-use-after-free

int first[10], second[1000];
CASE(global_leap) { poke(second), first[wrong * ten * 10] = 1; }
// CHECK-LABEL: case global_leap:
// CHECK: ERROR: VptrSanitizer: global-buffer-overflow
// CHECK: Index 100 is outside 'first', which has 10 elements.
// CHECK: 360 bytes after the 40-byte global variable 'first'

CASE(local_leap) {
  int small[4] = {}, large[200];
  poke(large);
  sink = small[wrong * ten * 5];
}
// CHECK-LABEL: case local_leap:
// CHECK: ERROR: VptrSanitizer: stack-buffer-overflow
// CHECK: Index 50 is outside 'small', which has 4 elements.

Player champion;
CASE(end_of_variable) { poke(second), champion.rank[3 + wrong * ten * 10] = 1; }
// CHECK-LABEL: case end_of_variable:
// CHECK: ERROR: VptrSanitizer: global-buffer-overflow

char defined[40] __asm__("blob");
extern char declared[2] __asm__("blob");
VALID(declared_too_small) { declared[ten] = 1; }

VALID(addresses) {
  int *end = &player->ammo[ten];
  std::fill(&player->ammo[0], &player->ammo[10], 1);
  std::fill(player->ammo, player->ammo + ten, 2);
  kept = std::addressof(player->ammo[ten]);
  kept = &player->scores[0] + ten;
  REQUIRE(end[-1] == 2);
  REQUIRE(reinterpret_cast<Player *>(reinterpret_cast<char *>(player->ammo) - offsetof(Player, ammo))->id == 0);
  for (int *at = &player->ammo[ten]; at != player->ammo;)
    *--at = 0;
}

VALID(rows_and_copies) {
  player->grid[0][ten - 3] = 1;
  (&player->ammo[0])[ten] = 1;
  memset(&player->ammo[ten], 0, sizeof player->health + sizeof player->items);
  memcpy(player->ammo, second, ten * 4 + 4);
}

VALID(open_ended) {
  struct Trailing {
    int size;
    char text[4];
  };
  struct Marked {
    char start[1];
    char rest[15];
  } marked;
  union {
    struct {
      short low[2];
      short high[14];
    } halves;
    long whole[4];
  } number;
  auto *message = static_cast<Trailing *>(malloc(32));
  message->text[ten] = marked.start[ten] = number.halves.low[ten] = 1;
  free(message);
}

constexpr int sum(int count) {
  int terms[4] = {1, 2, 3, 4}, total = 0;
  for (int i = 0; i < count; i++)
    total += terms[i];
  return total;
}
static_assert(sum(3) == 6, "a checked function is still a constant expression");

VALID(packed) {
  typedef float Wide __attribute__((vector_size(16)));
  struct __attribute__((packed)) Odd {
    char tag;
    Wide rows[2];
    char end;
  };
  Odd *volatile odd = new Odd();
  odd->rows[ten - 9] += odd->rows[ten - 10];
  delete odd;
}

__attribute__((no_sanitize("bounds"))) static int unchecked(int i) { return player->ammo[i]; }
VALID(opted_out) { sink = unchecked(ten); }
