// A byte from a demo file picks one of 141 field descriptions; 200 lands far past the table, in another global.
// KIND: global-buffer-overflow
#include <cstdio>

struct Field {
  const char *name;
  int offset, bits;
};
Field playerFields[141] = {{"time", 0, 32}, {"x", 4, 16}};
Field entityFields[400] = {{"kind", 0, 8}};

__attribute__((noinline)) int bitsOfLastField(const unsigned char *packet) {
  return playerFields[packet[0]].bits; // FAULT
}

int main(int argc, char **) {
  unsigned char packet[4] = {static_cast<unsigned char>(199 + argc)};
  std::printf("%d %d\n", bitsOfLastField(packet), entityFields[argc].bits);
}
