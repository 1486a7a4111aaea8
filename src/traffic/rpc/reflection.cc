#include "traffic/rpc/reflection.h"

#include <protozero/pbf_reader.hpp>

#include "traffic/rpc/numbered.h"

// The numbers are those of grpc/reflection/v1/reflection.proto.
namespace tracelore::rpc {
namespace {

// The bytes of each field with this number, as far as the message is whole.
std::vector<std::string> FieldsOf(std::string_view message, std::uint32_t number) {
  std::vector<std::string> fields;
  try {
    protozero::pbf_reader reader(message.data(), message.size());
    while (reader.next(number, protozero::pbf_wire_type::length_delimited))
      fields.push_back(reader.get_bytes());
  } catch (const protozero::exception&) {
    return fields;
  }
  return fields;
}

}  // namespace

std::string AskForFile(const std::string& name, bool is_symbol) {
  return FromNumbers(Tree::Object({{is_symbol ? "4_symbol" : "3_file", name}}));
}

std::vector<std::string> FilesInAnswer(std::string_view answer) {
  const std::vector<std::string> found = FieldsOf(answer, 4);
  return found.empty() ? found : FieldsOf(found.front(), 1);
}

std::string Reflect(const Schema& schema, const std::string& question) {
  Tree answer = Tree::Object({{"2_question", question}});
  std::vector<std::string> files;
  for (const std::string& name : FieldsOf(question, 3)) files = schema.FilesFor(name, false);
  for (const std::string& symbol : FieldsOf(question, 4)) files = schema.FilesFor(symbol, true);
  if (!files.empty()) {
    answer.Add("4_files", Tree::Object({{"1", Tree::Strings(files)}}));
  } else if (const std::vector<std::string> types = FieldsOf(question, 6); !types.empty()) {
    answer.Add("5_extensions", Tree::Object({{"1", types.front()}}));
  } else if (!FieldsOf(question, 7).empty()) {
    Tree services = Tree::Array();
    for (const std::string& name : schema.Services()) services.Push(Tree::Object({{"1", name}}));
    answer.Add("6_services", Tree::Object({{"1", std::move(services)}}));
  } else {
    answer.Add("7_error",
               Tree::Object({{"1", Tree::Int(static_cast<int>(absl::StatusCode::kNotFound))},
                             {"2", "the recordings have no schema of this name"}}));
  }
  return FromNumbers(answer);
}

}  // namespace tracelore::rpc
