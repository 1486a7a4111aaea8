#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/rpc/schema.h"

// Both sides of gRPC's server reflection.
namespace tracelore::rpc {

constexpr std::array<std::string_view, 2> kReflectionPaths = {
    "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"};

inline bool IsReflection(std::string_view path) {
  return path == kReflectionPaths[0] || path == kReflectionPaths[1];
}

// The message that asks for the file of this name, or with this symbol.
std::string AskForFile(const std::string& name, bool is_symbol);
std::vector<std::string> FilesInAnswer(std::string_view answer);

std::string Reflect(const Schema& schema, const std::string& question);

}  // namespace tracelore::rpc
