#pragma once

#include <optional>
#include <string>
#include <vector>

#include <map>
#include "base/input.h"
#include "localize/digest/trace_digest.h"
#include "localize/prepare/prepared_traces.h"
#include "traffic/recording.h"
#include "traffic/redaction/secret_sites.h"
#include "virtualize/engine.h"
#include "virtualize/model_file.h"
#include "virtualize/protocols.h"
#include "workflows/query_server.h"

namespace tracelore {

// If `path` is empty, from ./tracelore.yaml where that exists.
Status ReadSettings(const std::string& path, LocalizeOptions& options);
Status ReadSettings(const std::string& path, EngineOptions& options);

// An error if a gate would rest on the smaller part of the recordings.
Status CheckMostlyUsable(const Skipped& skipped, std::size_t exchanges, std::string_view gate);

// The files that a command reads, one at a time.
class Sources {
 public:
  std::vector<std::string> paths;  // Files or folders; "-" is standard input.
  std::string encoding;            // Empty for UTF-8.
  std::string settings;            // For learning a model; see ReadSettings().
  QueryServer server;              // In place of the paths.
  SecretRules secrets;
  std::vector<std::string> only_hosts;  // Of recordings; if there are none, all.
  std::vector<std::string> schemas;     // Of protobuf, beside those in the recordings.
  // Hears of each file that is not used, and of what is wrong with the others.
  std::function<void(const std::string& line)> remark = [](const std::string& /*line*/) {};

  // The first file, to see what kind it is. It stays open, because a pipe can be read only once.
  StatusOr<Input*> First();

  // Unless it is a pipe, it can be opened again, as it is by then.
  void CloseFirst() { first_.reset(); }

  // For reading the same files again, without remarks. Call it before any is read.
  Sources Unread() const;
  // The same once First() has listed the folders.
  Sources Listed() const;
  // Inside the first path if that is a folder, and else beside it. It is read with the recordings.
  std::string RepairsFolder() const;

  // A hash of the files and settings that ReadTraffic() starts from, once First() has listed the
  // folders. Empty if there is a pipe or a schema among them.
  std::string Fingerprint() const;

  // Whether they are the store of a watch.
  bool IsStore() const;
  bool AreFiles() const { return server.api == nullptr && !IsStore(); }
  StatusOr<TraceData> ReadTraceData(const LocalizeOptions& options);
  StatusOr<PreparedTraces> ReadTraces(LocalizeOptions options, const std::string& settings);
  // Merges those that are digests, and hands over the others. Gives the gap, as in Harvest.
  StatusOr<std::string> ReadInto(TraceDigest& digest, const LocalizeOptions& options,
                                 const std::function<Status(Input&)>& read_traces);
  // Nothing if the files are recordings.
  StatusOr<std::optional<ModelFile>> ReadModel();
  // Its secrets are replaced.
  StatusOr<Recording> ReadTraffic();
  // The same, with an error if no exchange is usable.
  StatusOr<Recording> ReadUsableTraffic();
  // Those of the OpenAPI documents among the files, once the traffic is read.
  std::shared_ptr<const std::vector<Tree>> contracts() const { return contracts_; }
  const Protocols& protocols() const { return protocols_; }
  // Whether a stand-in could answer without any session.
  bool HasMoreThanSessions() const {
    return !contracts_->empty() || !protocols_.conversations.empty();
  }
  Status CheckUsable(const Recording& recording) const;
  bool IsFromFolder(const std::string& place) const;
  // WireMock's mappings as they are.
  StatusOr<std::vector<Mapping>> ReadMappings();

 private:
  // Replaces each folder by those of its files that are of its main kind.
  Status ExpandFolders(std::optional<bool> wants_traffic);
  void CountPassedOver(Skipped& skipped) const;
  StatusOr<TraceData> ReadFromServer(const LocalizeOptions& options) const;
  // Empty unless it holds files that the paths lack.
  std::string RepairsBeside() const;
  StatusOr<Recording> ReadFiles();
  Status ReadFile(std::size_t index, Recording& recording, std::vector<Tree>& contracts);
  void NamePassedOver(Recording& recording) const;
  StatusOr<Input> Take(std::size_t index);

  std::optional<Input> first_;
  std::shared_ptr<const std::vector<Tree>> contracts_;
  Protocols protocols_;
  std::vector<std::string> passed_over_;
  std::map<std::string, std::string> names_;  // Of files, below the folder that held them.
};

}  // namespace tracelore
