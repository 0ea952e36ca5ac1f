// Stands for one source file that both libraries compile.
#include <string>
#include <vector>

struct Hardware {
  static const std::vector<int> clocks;
};
const std::vector<int> Hardware::clocks = {800, 1200, 1700};
