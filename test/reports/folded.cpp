// On a terminal, a report leads with the program's own code and fits on one screen. Elsewhere it keeps
// every frame.
// RUN: rm -rf %t && mkdir %t && cd %t && cp %s erase.cpp && %vptrsan_cxx -g erase.cpp -o erase
// RUN: env VPTRSAN_OPTIONS=color=never not script -qec ./erase /dev/null | tr -d '\r' > screen
// RUN: FileCheck %s --implicit-check-not=_Rb_tree_node < screen
// RUN: awk 'NR > 50 || length > 120 { exit 1 }' screen
// RUN: not ./erase 2>&1 | FileCheck %s --check-prefix=WHOLE
// RUN: env VPTRSAN_OPTIONS=report_style=asan not script -qec ./erase /dev/null | FileCheck %s --check-prefix=WHOLE
// RUN: env VPTRSAN_OPTIONS=fold_frames=always not ./erase 2>&1 | FileCheck %s
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Player {
  std::vector<std::string> items;
  bool is_online = false;
};
using Players = std::map<std::string, std::shared_ptr<Player>>;

static void drop_offline(Players &players) {
  for (auto it = players.begin(); it != players.end(); ++it)
    if (!it->second->is_online)
      players.erase(it);
}
// CHECK: ERROR: VptrSanitizer: heap-use-after-free
// CHECK: (standard library)
// CHECK-NEXT: in drop_offline({{.*}}) erase.cpp:[[@LINE-6]]
// CHECK: [[@LINE-7]] | for (auto it = players.begin()
// CHECK: (standard library)
// CHECK-NEXT: in drop_offline({{.*}}) erase.cpp:[[@LINE-7]]
// CHECK: SUMMARY: VptrSanitizer: heap-use-after-free erase.cpp:[[@LINE-10]]
// WHOLE: #{{[0-9]+}} 0x{{[0-9a-f]+}} in {{.*}}_M_drop_node(std::_Rb_tree_node<std::pair<

int main() {
  Players players;
  for (const char *name : {"ada", "bo", "cy"})
    players[name] = std::make_shared<Player>();
  drop_offline(players);
}
