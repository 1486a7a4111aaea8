#include <fmt/core.h>

#include "base/compression.h"
#include "base/formats.h"
#include "base/output.h"
#include "base/text.h"
#include "localize/digest/digest_file.h"
#include "localize/digest/digester.h"
#include "workflows/commands.h"

namespace tracelore {

Status Run(DigestCommand& command, const Style& /*style*/, std::ostream& out) {
  RETURN_IF_ERROR(ReadSettings(command.settings, command.options));
  RETURN_IF_ERROR(CheckForStreams(command.options));
  RETURN_IF_ERROR(formats::kDigest.CheckBeforeReplacing(command.path, "-o"));
  TraceDigest digest(command.caps);
  Digester digester(command.options, digest);
  ASSIGN_OR_RETURN(const std::string gap,
                   command.sources.ReadInto(digest, command.options,
                                            [&](Input& input) { return digester.Read(input); }));
  if (!gap.empty()) command.remark("warning: " + gap);
  ASSIGN_OR_RETURN(const std::vector<std::string> warnings, digester.Finish());
  for (const std::string& warning : warnings) command.remark("warning: " + warning);
  const std::string text = DigestText(digest);
  if (command.path == "-") {
    out << text;
    return OkStatus();
  }
  RETURN_IF_ERROR(WriteWholeFile(command.path, command.path.ends_with(".zst") ? Zstd(text) : text));
  command.remark(fmt::format(
      "wrote a digest of {} with {} to {}", Counted(static_cast<double>(digest.traces), "trace"),
      Counted(static_cast<double>(digest.sample.faults.seen), "fault"), command.path));
  return OkStatus();
}

}  // namespace tracelore
