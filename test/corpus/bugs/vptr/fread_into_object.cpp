// Loading a save file straight into an object restores the vptr of the process that wrote it.
// KIND: vptr-corrupted
#include <cstdint>
#include <cstdio>

struct Progress {
  int chapter = 1, gold = 0;
  virtual ~Progress() = default;
  virtual int percent() const { return chapter * 10; }
};

std::FILE *saveFromEarlierRun() {
  struct {
    std::uint64_t oldVptr;
    int chapter, gold;
  } image = {0x1d48, 4, 250};
  std::FILE *file = std::tmpfile();
  std::fwrite(&image, sizeof image, 1, file);
  std::rewind(file);
  return file;
}

int main() {
  std::FILE *save = saveFromEarlierRun();
  Progress *progress = new Progress;
  std::fread(progress, sizeof *progress, 1, save); // CAUSE
  std::fclose(save);
  std::printf("%d%%\n", progress->percent()); // FAULT
  delete progress;
}
