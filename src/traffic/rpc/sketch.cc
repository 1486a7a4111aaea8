#include "traffic/rpc/sketch.h"

#include <google/protobuf/descriptor.pb.h>

#include <set>

#include "traffic/rpc/numbered.h"

namespace tracelore::rpc {
namespace {

namespace pb = google::protobuf;
using Declared = pb::FieldDescriptorProto;

Declared::Type TypeOf(const std::string& key, const Layout& field) {
  if (key.ends_with("_double")) return Declared::TYPE_DOUBLE;
  if (key.ends_with("_float")) return Declared::TYPE_FLOAT;
  if (key.ends_with("_bytes")) return Declared::TYPE_BYTES;
  if (field.is_number) return Declared::TYPE_INT64;
  return field.is_text || field.fields.empty() ? Declared::TYPE_STRING : Declared::TYPE_MESSAGE;
}

void Describe(const Layout& layout, const std::string& name, pb::DescriptorProto& message) {
  message.set_name(name);
  std::set<std::uint32_t> numbers;
  for (const auto& [key, field] : layout.fields) {
    if (field.name.empty() || !numbers.insert(FieldNumber(key)).second) continue;
    Declared& declared = *message.add_field();
    declared.set_name(field.name);
    declared.set_json_name(field.name);
    declared.set_number(static_cast<int>(FieldNumber(key)));
    declared.set_label(field.is_list ? Declared::LABEL_REPEATED : Declared::LABEL_OPTIONAL);
    declared.set_type(TypeOf(key, field));
    if (declared.type() != Declared::TYPE_MESSAGE) continue;
    declared.set_type_name("Field" + key);
    Describe(field, declared.type_name(), *message.add_nested_type());
  }
}

}  // namespace

Schema Sketched(const Codec& codec) {
  std::map<std::string, pb::FileDescriptorSet> sets;
  for (const auto& [path, form] : codec.forms) {
    const std::vector<std::string> steps = Split(path, "/");
    if (form.is_named || steps.size() != 3 || !steps[0].empty()) continue;
    const std::size_t dot = steps[1].rfind('.');
    const std::string service = steps[1].substr(dot + 1);
    pb::FileDescriptorSet& set = sets[steps[1]];
    if (set.file_size() == 0) set.add_file()->add_service()->set_name(service);
    pb::FileDescriptorProto& file = *set.mutable_file(0);
    file.set_name(steps[1] + ".proto");
    if (dot != std::string::npos) file.set_package(steps[1].substr(0, dot));
    pb::MethodDescriptorProto& method = *file.mutable_service(0)->add_method();
    method.set_name(steps[2]);
    method.set_input_type(service + steps[2] + "Request");
    method.set_output_type(service + steps[2] + "Response");
    method.set_client_streaming(form.request.is_list);
    method.set_server_streaming(form.response.is_list);
    Describe(form.request, method.input_type(), *file.add_message_type());
    Describe(form.response, method.output_type(), *file.add_message_type());
  }
  Schema schema = codec.schema;
  for (const auto& [service, set] : sets) schema.Add(set.SerializeAsString());
  return schema;
}

}  // namespace tracelore::rpc
