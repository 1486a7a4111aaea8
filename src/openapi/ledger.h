#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "openapi/contract.h"

namespace tracelore::openapi {

// What a path names: for each kind, the number of the record, or the key if it has none.
using Scope = std::map<std::string, std::string>;

struct Record {
  std::size_t number = 0;
  std::string kind;
  Scope scope;                              // Of the path where it was made.
  std::map<std::string, std::string> keys;  // By field.
  Tree body = Tree::Object();
  bool is_gone = false;
  // What happened without the learned model, which therefore does not know it.
  bool is_own = false;
  bool is_own_removal = false;
  Tree own_changes;
};

// The records of a documented service in one session.
class Ledger {
 public:
  explicit Ledger(const Contract& contract) : contract_(&contract) {}

  // The latest, which may be gone. Null if there never was one.
  Record* Find(const std::string& kind, const std::string& field, const std::string& key,
               const Scope& scope);
  // By the fields of a value that shows it.
  Record* FindShown(const std::string& kind, const Tree& shown, const Scope& scope);
  // Also those that are gone, the oldest first.
  std::vector<Record*> All(const std::string& kind, const Scope& scope);
  const std::map<std::size_t, Record>& records() const { return records_; }

  Record& Add(const std::string& kind, const Scope& scope);
  // Merges the fields, and takes the keys from them.
  void Write(Record& record, const Tree& fields);
  void SetKey(Record& record, const std::string& field, const std::string& key);
  // With those that were made below it.
  void Remove(Record& record, bool is_own);

  // One above all that the field has had. An id counts in all scopes, and another field in its own.
  std::int64_t NextNumber(const std::string& kind, const std::string& field, const Scope& scope);

  // By the path: the last value of something of which there is only one.
  std::map<std::string, Tree> settings;
  // Those with records that the learned model does not know as they are.
  std::set<std::string> own_kinds;

 private:
  const Contract* contract_;
  std::map<std::size_t, Record> records_;
  std::map<std::string, std::vector<std::size_t>> by_kind_;
  std::map<std::string, std::vector<std::size_t>> by_key_;
  std::map<std::string, std::vector<std::size_t>> by_parent_;
  std::map<std::string, std::int64_t> highest_;
};

// How a scope names the record.
inline std::string ScopeName(const Record& record) { return "/" + std::to_string(record.number); }

}  // namespace tracelore::openapi
