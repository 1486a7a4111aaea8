// parse_only FILE: parses each line with simdjson and does nothing else, as the floor for a reader.
#include <simdjson.h>

#include <fstream>
#include <string>

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  simdjson::dom::parser parser;
  std::ifstream file(argv[1]);
  for (std::string line; std::getline(file, line);) {
    line.reserve(line.size() + simdjson::SIMDJSON_PADDING);
    if (parser.parse(line).error() != simdjson::SUCCESS) return 1;
  }
  return 0;
} catch (const std::exception&) {
  return 1;
}
