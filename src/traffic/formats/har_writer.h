#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "base/tree.h"
#include "traffic/recording.h"

namespace tracelore {

// How the archives of `record` start. Their first line ends by opening the entries, each entry has
// a line of its own, and the pages come last.
constexpr std::string_view kOwnHarStart =
    R"({"log":{"version":"1.2","creator":{"name":"tracelore",)";

// An error if `start` is that of an archive from a later `record`.
Status CheckOwnHarVersion(std::string_view start, const std::string& file);

// What an archive holds of an exchange beside the exchange itself.
struct HarNotes {
  std::string page;
  std::string failure;  // Why there is no answer, if there is none.
  // The sizes of bodies that were too large to keep.
  std::size_t unsaved_request_bytes = 0;
  std::size_t unsaved_response_bytes = 0;
  std::string descriptors;  // The protobuf schema, which a file holds once.
};

// As JSON on one line.
std::string HarEntry(const Exchange& exchange, const HarNotes& notes);
// The reverse, for an entry that HarEntry() made.
Exchange ReadHarEntry(const Tree& entry, HarNotes& notes);
Tree HarPage(const std::string& id, Time start);

}  // namespace tracelore
