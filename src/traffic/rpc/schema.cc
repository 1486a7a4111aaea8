#include "traffic/rpc/schema.h"

#include <fmt/core.h>
#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/input.h"
#include "base/text.h"

namespace tracelore::rpc {
namespace {

namespace fs = std::filesystem;
namespace pb = google::protobuf;

constexpr const char* kTypePrefix = "type.googleapis.com";

// Its errors reach the user through ours.
void SilenceLibrary() {
#if GOOGLE_PROTOBUF_VERSION < 4022000
  [[maybe_unused]] static auto* const replaced = pb::SetLogHandler(nullptr);
#endif
}

// The well-known types, which the library brings.
pb::DescriptorDatabase& BuiltInFiles() {
  static pb::DescriptorPoolDatabase files(*pb::DescriptorPool::generated_pool());
  return files;
}

void AddWithImports(const pb::FileDescriptor& file, std::set<const pb::FileDescriptor*>& seen,
                    std::vector<std::string>& files) {
  if (!seen.insert(&file).second || file.is_placeholder()) return;
  pb::FileDescriptorProto proto;
  file.CopyTo(&proto);
  file.CopyJsonNameTo(&proto);
  files.push_back(proto.SerializeAsString());
  for (int i = 0; i < file.dependency_count(); ++i)
    AddWithImports(*file.dependency(i), seen, files);
}

std::vector<std::string> WithImports(const pb::FileDescriptor& file) {
  std::set<const pb::FileDescriptor*> seen;
  std::vector<std::string> files;
  AddWithImports(file, seen, files);
  return files;
}

class DeclaredMethod final : public Method {
 public:
  DeclaredMethod(const pb::MethodDescriptor& method, pb::DynamicMessageFactory& factory,
                 pb::util::TypeResolver& types, const std::string& set)
      : method_(method), factory_(factory), types_(types), set_(set) {}

  bool Streams(Side side) const override {
    return side == Side::kRequest ? method_.client_streaming() : method_.server_streaming();
  }

  StatusOr<std::string> ToJson(Side side, const std::string& bytes, bool is_exact) const override {
    // The converter itself passes over damage.
    const std::unique_ptr<pb::Message> message(factory_.GetPrototype(&Type(side))->New());
    if (!message->ParsePartialFromString(bytes))
      return Misfit(side, "it is damaged, of another type, or nested over 100 deep");
    if (is_exact) {
      const std::size_t size = message->ByteSizeLong();
      message->DiscardUnknownFields();
      if (message->ByteSizeLong() != size) return Misfit(side, "it has further fields");
    }
    std::string json;
    const auto status = pb::util::BinaryToJsonString(&types_, Url(side), bytes, &json);
    return status.ok() ? StatusOr<std::string>(std::move(json)) : Misfit(side, status.ToString());
  }

  StatusOr<std::string> FromJson(Side side, const std::string& json, bool is_exact) const override {
    pb::util::JsonParseOptions options;
    options.ignore_unknown_fields = !is_exact;
    std::string bytes;
    const auto status = pb::util::JsonToBinaryString(&types_, Url(side), json, &bytes, options);
    return status.ok() ? StatusOr<std::string>(std::move(bytes)) : Misfit(side, status.ToString());
  }

  const std::string& set() const override { return set_; }

 private:
  const pb::Descriptor& Type(Side side) const {
    return *(side == Side::kRequest ? method_.input_type() : method_.output_type());
  }
  std::string Url(Side side) const {
    return fmt::format("{}/{}", kTypePrefix, Type(side).full_name());
  }
  Status Misfit(Side side, std::string_view cause) const {
    return absl::InternalError(
        fmt::format("the message is no {}: {}", Type(side).full_name(), cause));
  }

  const pb::MethodDescriptor& method_;
  pb::DynamicMessageFactory& factory_;
  pb::util::TypeResolver& types_;
  const std::string& set_;
};

class FirstError final : public pb::compiler::MultiFileErrorCollector {
 public:
  void AddError(const std::string& file, int line, int /*column*/,
                const std::string& message) override {
    // An import that only brings options is often not at hand, and not needed.
    if (line >= 0)
      status.Update(
          BadInput(AtLine(file, line + 1), message, "correct it, or give a descriptor set"));
  }

  Status status;
};

// `root` is where imports are looked for first, and then in each folder above it.
StatusOr<std::string> Compile(const fs::path& root, const fs::path& file) {
  pb::compiler::DiskSourceTree sources;
  for (fs::path folder = fs::absolute(root).lexically_normal(); folder.has_relative_path();
       folder = folder.parent_path())
    sources.MapPath("", folder);
  FirstError errors;
  pb::compiler::SourceTreeDescriptorDatabase files(&sources, &BuiltInFiles());
  files.RecordErrorsTo(&errors);
  pb::DescriptorPool pool(&files, files.GetValidationErrorCollector());
  pool.AllowUnknownDependencies();
  const pb::FileDescriptor* const compiled = pool.FindFileByName(file.lexically_relative(root));
  RETURN_IF_ERROR(errors.status);
  if (compiled == nullptr)
    return BadInput(file.string(), "this cannot be read as a .proto file",
                    "check its path and its imports");
  std::vector<std::string> lacking;
  return compiled->service_count() == 0 ? "" : SetOf(WithImports(*compiled), lacking);
}

Status AddFile(const fs::path& root, const fs::path& file, Schema& schema) {
  if (Lower(file.extension().string()) == ".proto") {
    ASSIGN_OR_RETURN(const std::string set, Compile(root, file));
    schema.Add(set);
    return OkStatus();
  }
  ASSIGN_OR_RETURN(Input input, Input::Open(file));
  ASSIGN_OR_RETURN(const std::string_view bytes, input.ReadRest());
  if (schema.Add(std::string(bytes))) return OkStatus();
  return BadInput(file.string(), "this is neither a .proto file nor a descriptor set",
                  "make one with protoc --include_imports -o FILE");
}

// Some servers put their files together at run time, one for each package and without imports.
void AddUndeclaredImports(const std::map<std::string, pb::FileDescriptorProto>& all,
                          pb::FileDescriptorProto& file) {
  if (file.dependency_size() > 0) return;
  const std::string bytes = file.SerializeAsString();
  for (const auto& [name, other] : all) {
    const auto is_used = [&, &package = other.package()](const auto& type) {
      return Contains(bytes, package + "." + type.name());
    };
    if (other.package() != file.package() && !other.package().empty() &&
        std::ranges::count(other.dependency(), file.name()) == 0 &&
        (std::ranges::any_of(other.message_type(), is_used) ||
         std::ranges::any_of(other.enum_type(), is_used)))
      file.add_dependency(name);
  }
}

}  // namespace

class Schema::Set {
 public:
  Set(std::string set, const pb::FileDescriptorSet& parsed) : bytes(std::move(set)) {
    pool.AllowUnknownDependencies();
    for (const pb::FileDescriptorProto& file : parsed.file()) own_.Add(file);
    for (const pb::FileDescriptorProto& proto : parsed.file()) {
      const pb::FileDescriptor* const file = pool.FindFileByName(proto.name());
      for (int i = 0; file != nullptr && i < file->service_count(); ++i) Add(*file->service(i));
    }
  }

 private:
  void Add(const pb::ServiceDescriptor& service) {
    services.push_back(service.full_name());
    for (int i = 0; i < service.method_count(); ++i) {
      const pb::MethodDescriptor& method = *service.method(i);
      if (method.input_type()->file()->is_placeholder() ||
          method.output_type()->file()->is_placeholder())
        continue;
      methods.try_emplace(service.full_name() + "/" + method.name(), method, factory_, *types_,
                          bytes);
    }
  }

  pb::SimpleDescriptorDatabase own_;
  pb::MergedDescriptorDatabase all_{&own_, &BuiltInFiles()};

 public:
  const std::string bytes;
  pb::DescriptorPool pool{&all_};
  std::vector<std::string> services;
  std::map<std::string, DeclaredMethod, std::less<>> methods;

 private:
  pb::DynamicMessageFactory factory_;
  std::unique_ptr<pb::util::TypeResolver> types_{
      pb::util::NewTypeResolverForDescriptorPool(kTypePrefix, &pool)};
};

bool Schema::Add(const std::string& set) {
  SilenceLibrary();
  if (std::ranges::any_of(sets_, [&](const auto& known) { return known->bytes == set; }))
    return true;
  pb::FileDescriptorSet parsed;
  if (!parsed.ParseFromString(set) || parsed.file_size() == 0) return false;
  sets_.push_back(std::make_shared<const Set>(set, parsed));
  return true;
}

std::vector<std::string> Schema::Sets() const {
  std::vector<std::string> sets;
  sets.reserve(sets_.size());
  for (const auto& set : sets_) sets.push_back(set->bytes);
  return sets;
}

const Method* Schema::Find(std::string_view path) const {
  const std::size_t last = path.rfind('/');
  if (last == 0 || last == std::string_view::npos) return nullptr;
  const std::string_view name = path.substr(path.rfind('/', last - 1) + 1);
  for (const auto& set : sets_) {
    if (const auto found = set->methods.find(name); found != set->methods.end())
      return &found->second;
  }
  return nullptr;
}

std::vector<std::string> Schema::Services() const {
  std::set<std::string> names;
  for (const auto& set : sets_) names.insert(set->services.begin(), set->services.end());
  return {names.begin(), names.end()};
}

std::vector<std::string> Schema::FilesFor(const std::string& name, bool is_symbol) const {
  for (const auto& set : sets_) {
    const pb::FileDescriptor* const file =
        is_symbol ? set->pool.FindFileContainingSymbol(name) : set->pool.FindFileByName(name);
    if (file != nullptr) return WithImports(*file);
  }
  return {};
}

StatusOr<Schema> ReadSchema(const std::vector<std::string>& paths) {
  Schema schema;
  for (const std::string& path : paths) {
    SilenceLibrary();
    std::error_code error;
    std::set<fs::path> files;
    for (fs::recursive_directory_iterator entry(path, error), end; entry != end;
         entry.increment(error)) {
      if (entry->path().extension() == ".proto") files.insert(entry->path());
    }
    for (const fs::path& file : files) RETURN_IF_ERROR(AddFile(path, file, schema));
    if (const fs::path file = fs::absolute(path); !fs::is_directory(file, error))
      RETURN_IF_ERROR(AddFile(file.parent_path(), file, schema));
  }
  if (!paths.empty() && schema.Services().empty())
    return BadInput(paths.front(), "this declares no service",
                    "give --proto the file that has the `service`");
  return schema;
}

std::string SetOf(const std::vector<std::string>& files, std::vector<std::string>& lacking) {
  SilenceLibrary();
  std::map<std::string, pb::FileDescriptorProto> by_name;
  for (const std::string& bytes : files) {
    pb::FileDescriptorProto file;
    if (!file.ParseFromString(bytes)) continue;
    file.clear_source_code_info();
    by_name.emplace(file.name(), file);
  }
  pb::FileDescriptorSet set;
  for (auto& [name, file] : by_name) {
    AddUndeclaredImports(by_name, file);
    *set.add_file() = file;
    std::ranges::copy_if(file.dependency(), std::back_inserter(lacking),
                         [&](const std::string& import) { return !by_name.contains(import); });
  }
  return set.SerializeAsString();
}

}  // namespace tracelore::rpc
