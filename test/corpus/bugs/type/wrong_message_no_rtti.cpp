// A message with a copy-pasted type tag is cast to the wrong class in a build without RTTI.
// KIND: type-confusion
// FLAGS: -fno-rtti
#include <cstdio>

enum class Tag {
  Whisper,
  Shout
};

struct Message {
  Tag tag;
  explicit Message(Tag t) : tag(t) {}
  virtual ~Message() = default;
};

struct Whisper : Message {
  int to = 42;
  Whisper() : Message(Tag::Whisper) {}
  virtual int recipient() const { return to; }
};

struct Shout : Message {
  int metres = 80;
  Shout() : Message(Tag::Whisper) {}
  virtual int radius() const { return metres; }
};

__attribute__((noinline)) void route(const Message &message) {
  if (message.tag == Tag::Whisper)
    std::printf("to %d\n", static_cast<const Whisper &>(message).recipient()); // FAULT
}

int main() {
  route(Whisper());
  route(Shout());
}
