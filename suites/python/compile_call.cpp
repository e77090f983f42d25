// The peer in suites/benchmarks/python_cost.py. For each path on standard input, it prints how many seconds the
// library took to compile that model.
#include <tilecheck/open.h>

#include <chrono>
#include <iostream>

int main() {
  for (std::string path; std::getline(std::cin, path);) {
    const auto start = std::chrono::steady_clock::now();
    tilecheck::open(path);
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n' << std::flush;
  }
}
