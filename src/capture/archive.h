#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "capture/har_file.h"
#include "capture/output_claim.h"
#include "traffic/redaction/redaction.h"

namespace tracelore {

struct ArchiveOptions {
  // A HAR file with a page for each session, or a folder with a file for each.
  std::string path;
  bool overwrites = false;  // Otherwise what is there stays, and new sessions are added.
  SecretRules secrets;
  // Other recorders may overwrite files of the folder at the same time.
  bool shares_folder = false;
  // Takes the texts of a file and of what overwrote it. If it is true, the old text is put back.
  std::function<bool(const std::string& old, const std::string& fresh)> is_same_run;
  // Hears of each test whose file now says what the service does.
  std::function<void(const std::string& session)> on_test_recorded;
};

// A session as the recorder knows it. Several may have one name.
struct SessionId {
  std::string name;
  std::size_t number = 0;

  auto operator<=>(const SessionId&) const = default;
};

// Where exchanges are kept, without their secrets. Thread-safe.
class Archive {
 public:
  struct Summary {
    std::size_t exchanges = 0;
    std::size_t unanswered = 0;
    std::size_t sessions = 0;
    std::vector<std::string> files;
    std::size_t unchanged_files = 0;
    std::map<std::string, std::size_t> redacted;
  };

  // Checks and claims the output. What is there changes only once an exchange has been answered.
  static StatusOr<std::unique_ptr<Archive>> Open(const ArchiveOptions& options);

  // Returns once the exchange is in its file.
  Status Add(const SessionId& session, Exchange exchange, HarNotes notes);
  // Where files of a folder are overwritten, that of a test changes only when the test has ended.
  void BeginTest(const std::string& session);
  // Unless the test ran to its end, and got answers, its old file stays.
  Status EndTest(const std::string& session, bool is_whole);
  // Also fails if an exchange could not be added.
  StatusOr<Summary> Close();

 private:
  struct Place {
    std::string page;
    HarFile* file = nullptr;
  };

  std::uint32_t ChooseSalt() const;
  std::string PathOf(const std::string& session, bool may_replace) const;
  void ListEarlierFiles();
  Status PurgeEarlierFile(const std::string& path, std::deque<TextFilter>& filters,
                          std::span<const std::string> secrets);
  // A file in a folder is named after its session, whose name may have lost a secret.
  Status RenameIfPurged(HarFile& file, const std::set<std::string>& old_pages);
  StatusOr<HarFile*> FileAt(const std::string& path, bool is_draft = false);
  Status FinishFile(const std::string& opened_as, HarFile& file);
  bool IsSameRun(const std::string& old, const HarFile& file);
  Status FinishDraft(const std::string& path, HarFile& draft, bool is_kept);
  Status FinishTest(const std::string& session, bool is_whole);
  Status PurgeLateFinds();
  Status Write(const SessionId& session, Exchange& exchange, HarNotes& notes);

  ArchiveOptions options_;
  bool is_folder_ = false;
  OutputClaim claim_;
  std::mutex mutex_;
  Redactor redactor_;
  std::size_t purged_ = 0;  // How many of its secrets have been looked for in the files.
  std::map<std::string, HarFile> files_;
  // Those of other runs in the folder, by path, with filters of their text once they are needed.
  std::map<std::string, std::deque<TextFilter>> earlier_;
  std::map<std::string, std::string> overwritten_;  // The old text of open files, by path.
  std::set<std::string> finished_;
  std::map<std::string, bool>
      tests_;  // Those under way, and whether all their requests got answers.
  std::map<SessionId, Place> places_;
  std::set<std::pair<HarFile*, std::string>> described_;  // The schemas that each file has got.
  Summary summary_;
  Status failure_;
};

}  // namespace tracelore
