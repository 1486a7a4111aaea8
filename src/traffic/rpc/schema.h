#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

// Protobuf's descriptors. A "set" is the bytes of a FileDescriptorSet. libprotobuf stops here.
namespace tracelore::rpc {

enum class Side : std::uint8_t { kRequest, kResponse };

class Method {
 public:
  virtual ~Method() = default;

  virtual bool Streams(Side side) const = 0;
  // By protobuf's own mapping. With `is_exact`, a field that the schema lacks is an error.
  virtual StatusOr<std::string> ToJson(Side side, const std::string& bytes,
                                       bool is_exact) const = 0;
  virtual StatusOr<std::string> FromJson(Side side, const std::string& json,
                                         bool is_exact) const = 0;
  // The set that declares it.
  virtual const std::string& set() const = 0;
};

// Sets that need not agree with each other. The first that has a name counts. Copies are cheap,
// and threads may share one that does not change.
class Schema {
 public:
  // False if the bytes are no set.
  bool Add(const std::string& set);
  std::vector<std::string> Sets() const;

  // By a path that ends in /package.Service/Method. Null if there is none.
  const Method* Find(std::string_view path) const;
  std::vector<std::string> Services() const;
  // The file of this name, or with this symbol, and those that it imports.
  std::vector<std::string> FilesFor(const std::string& name, bool is_symbol) const;

 private:
  class Set;
  std::vector<std::shared_ptr<const Set>> sets_;
};

// From descriptor sets, .proto files and folders of those.
StatusOr<Schema> ReadSchema(const std::vector<std::string>& paths);

// The set of these files, and the names of the imports that are not among them.
std::string SetOf(const std::vector<std::string>& files, std::vector<std::string>& lacking);

}  // namespace tracelore::rpc
