// A fuzzing harness for a mixer that keeps its sounds in a pool. The last sound to be started
// stays selected after it has stopped. Its slot is still valid memory, so AddressSanitizer is
// silent.
#include <cstddef>
#include <cstdint>
#include <new>

struct Sound {
  virtual ~Sound() = default;
  virtual int next_sample() = 0;
};

struct Tone : Sound {
  int next_sample() override { return phase++ % 2; }
  int phase = 0;
};

class Mixer {
public:
  ~Mixer() {
    for (size_t channel = 0; channel < channels; channel++)
      stop(channel);
  }
  void start(size_t channel) {
    stop(channel);
    selected = playing[channel] = new (slots[channel]) Tone;
  }
  void stop(size_t channel) {
    if (playing[channel])
      playing[channel]->~Sound();
    playing[channel] = nullptr; // `selected` may point there too.
  }
  int preview() { return selected ? selected->next_sample() : 0; }

  static constexpr size_t channels = 4;

private:
  alignas(Tone) std::byte slots[channels][sizeof(Tone)];
  Sound *playing[channels] = {};
  Sound *selected = nullptr;
};

// A command is a letter and a channel: "+1" starts a sound, "-1" stops it, "p1" previews.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Mixer mixer;
  for (size_t i = 0; i + 1 < size; i += 2) {
    const size_t channel = data[i + 1] % Mixer::channels;
    if (data[i] == '+')
      mixer.start(channel);
    else if (data[i] == '-')
      mixer.stop(channel);
    else if (data[i] == 'p')
      mixer.preview();
  }
  return 0;
}
