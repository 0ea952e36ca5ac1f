// KIND: none
// A mailbox copies only the bytes of a message that are in use; its payload is a union.
#include <cstddef>
#include <cstring>
#include <new>
struct Message {
  virtual int kind() const { return 0; }
};
struct Text : Message {
  int size = 0;
  union {
    char bytes[200];
    long numbers[25];
  };
  int kind() const override { return 1; }
};
int main() {
  alignas(Text) static char slot[sizeof(Text)];
  new (slot) Message; // An empty mailbox.
  Text text;
  text.size = 3;
  memcpy(text.bytes, "hi", 3);
  memcpy(slot, (void *)&text, text.bytes + text.size - (char *)&text);
  return std::launder((Message *)slot)->kind() != 1;
}
