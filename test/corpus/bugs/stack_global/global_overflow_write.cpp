// A counter array is sized by the last opcode rather than by the number of opcodes.
// KIND: global-buffer-overflow
#include <cstdio>

enum Opcode {
  Login,
  Move,
  Attack,
  Chat,
  Logout,
  LastOpcode = Logout
};

long packetsByOpcode[LastOpcode];
long bytesReceived;

__attribute__((noinline)) void countPacket(Opcode opcode, int size) {
  ++packetsByOpcode[opcode]; // FAULT
  bytesReceived += size;
}

int main() {
  countPacket(Login, 40);
  countPacket(Logout, 4);
  std::printf("%ld logins, %ld bytes\n", packetsByOpcode[Login], bytesReceived);
}
