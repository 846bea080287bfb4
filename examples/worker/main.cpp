// A small query worker, which uses each part of rhumb's C interface from several threads.
#include <fstream>
#include <iostream>

#include "commands.hpp"

static const char kUsage[] = R"(usage:
  worker catalogue
  worker answer FILE [--call-by-call]            FILE has a list of SQL expressions on each line
  worker join CONDITION PROBE BUILD [PARTITIONS] the files have WKT on each line, which the condition calls p and b
  worker aggregate FUNCTION FILE GROUPS
  worker area FILE ROUNDS BATCHES
)";

static std::vector<std::string> lines_of(const std::string& path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  if (!file.eof()) throw std::runtime_error("cannot read " + path);
  return lines;
}

static int count_of(const std::string& text) {
  const int count = std::atoi(text.c_str());
  if (count < 1 || std::to_string(count) != text) throw std::runtime_error("'" + text + "' is not a count above 0");
  return count;
}

// Returns false if the arguments make no command.
static bool run(const std::vector<std::string>& args) {
  const auto is = [&](const char* command, size_t operands) { return args.size() == operands + 1 && args[0] == command; };
  const auto shapes = [&](size_t operand) { return geometries(lines_of(args[operand])); };
  if (is("catalogue", 0)) {
    char* json;
    check(rhumb_catalogue(RHUMB_CATALOGUE_SIDECAR, &json));
    std::cout << take_text(json);
  } else if (is("answer", 1) || (is("answer", 2) && args[2] == "--call-by-call")) {
    answer(lines_of(args[1]), args.size() == 3);
  } else if (is("join", 3) || is("join", 4)) {
    join(args[1], shapes(2), shapes(3), args.size() == 5 ? count_of(args[4]) : 0);
  } else if (is("aggregate", 3)) {
    aggregate(args[1], shapes(2), count_of(args[3]));
  } else if (is("area", 3)) {
    time_area(shapes(1), count_of(args[2]), count_of(args[3]));
  } else {
    return false;
  }
  return true;
}

int main(int argc, char** argv) {
  try {
    start();
    if (run({argv + 1, argv + argc})) return 0;
    std::cerr << kUsage;
  } catch (const Error& error) {
    std::cerr << error.code << (error.row < 0 ? "" : " in row " + std::to_string(error.row)) << ": " << error.what() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  return 1;
}
