#pragma once

#include <initializer_list>
#include <string_view>

// The words by which services name common things. They give learning its starting point, and the
// recordings may overrule them. A list that ends in Words holds parts of names, such as "rev" for
// doc_rev. Words that a protocol defines stand with that protocol's code.
namespace tracelore::lexicon {

using Words = std::initializer_list<std::string_view>;

// Verbs in paths and in the names of procedures

inline const Words kReadVerbs = {"get",    "list",     "find",  "search", "query",  "read", "fetch",
                                 "show",   "describe", "tell",  "lookup", "count",  "info", "view",
                                 "exists", "all",      "range", "scan",   "select", "has",  "is"};
// They read only at the start of a name that has no other verb, as in StreamOrders.
inline const Words kLeadingReadVerbs = {"stream", "watch", "retrieve"};
inline const Words kCreateVerbs = {"create", "new",    "add",    "insert", "register",
                                   "login",  "signin", "signup", "grant",  "make"};
// They make a record or replace it.
inline const Words kStoreVerbs = {"put", "save", "store", "upsert", "write", "replace"};
inline const Words kChangeVerbs = {"update", "set",    "edit",  "change", "patch",   "modify",
                                   "rename", "cancel", "move",  "mark",   "confirm", "approve",
                                   "close",  "adjust", "apply", "assign"};
inline const Words kSignOutVerbs = {"logout", "signout", "logoff"};
// Beside the words that start with delete or remove.
inline const Words kRemoveVerbs = {"del",   "destroy",    "revoke",     "drop",
                                   "purge", "deregister", "unregister", "erase"};
// They change something, and say nothing of records.
inline const Words kActionVerbs = {
    "reset",      "restart",  "reboot",    "shutdown",  "stop",        "start",     "kill",
    "terminate",  "enable",   "disable",   "activate",  "deactivate",  "send",      "submit",
    "publish",    "trigger",  "execute",   "run",       "pause",       "resume",    "flush",
    "clear",      "truncate", "wipe",      "toggle",    "increment",   "decrement", "incr",
    "attach",     "detach",   "reject",    "subscribe", "unsubscribe", "lock",      "unlock",
    "upload",     "install",  "uninstall", "restore",   "rollback",    "reload",    "rotate",
    "transfer",   "pay",      "refund",    "ban",       "unset",       "append",    "like",
    "unlike",     "follow",   "unfollow",  "upvote",    "downvote",    "unstar",    "unblock",
    "unarchive",  "pop",      "push",      "enqueue",   "dequeue",     "consume",   "ack",
    "decr",       "resend",   "redeem",    "withdraw",  "unload",      "flushall",  "flushdb",
    "invalidate", "evict",    "suspend",   "abort",     "join",        "leave",     "mute",
    "unmute",     "dismiss"};
// Others are nouns too, as in /store/orders.
inline const Words kVerbsThatAreNoNouns = {
    "create",  "add",    "insert",  "update",  "modify",    "rename",     "cancel",
    "approve", "enable", "disable", "restart", "terminate", "unsubscribe"};
inline const Words kActionsThatAreNouns = {
    "archive", "trash",  "star",     "vote",    "block",  "pin",      "flag",
    "merge",   "share",  "claim",    "release", "accept", "decline",  "complete",
    "finish",  "ship",   "capture",  "void",    "charge", "checkout", "copy",
    "clone",   "invite", "favorite", "watch",   "retry",  "deploy",   "sync"};
// As in user_list.
inline const Words kTrailingReadVerbs = {"get", "list", "search", "info", "view", "show"};
// POST /messages/7/read is a change.
inline const Words kReadVerbsThatMark = {"read", "view", "all", "show"};
// They give their noun to another record, as setCategory does.
inline const Words kAssignVerbs = {"set", "assign", "attach", "apply"};
inline const Words kMoveVerbs = {"move", "rename"};
inline const Words kSignInParts = {"login", "logon", "signin", "auth", "token", "session"};
// They are neither the verb nor the noun of a name.
inline const Words kFillerWords = {"by", "id", "to", "request", "one", "pk", "batch", "bulk"};
// They end a path, and are no part of its last word.
inline const Words kPageExtensions = {"json", "xml", "php", "do", "aspx", "cgi", "html"};
// They hold the name of a procedure.
inline const Words kProcedureFields = {"method",    "methodname", "action",  "operation",
                                       "op",        "cmd",        "command", "function",
                                       "procedure", "xamztarget"};
inline const Words kModeFields = {"mode", "intent", "submit", "request", "req", "exec"};

// Keys and references

inline const Words kIdWords = {"id", "ids",    "uuid",  "guid", "uid", "gid",
                               "pk", "number", "index", "no",   "nr"};
// Names that clients choose.
inline const Words kKeyWords = {"key",   "name",  "slug",   "code",  "sku",       "username",
                                "login", "email", "handle", "ref",   "hash",      "hashes",
                                "isbn",  "token", "keys",   "names", "identifier"};
// A segment that repeats such a field is a variable.
inline const Words kPathKeyWords = {"id",     "uuid", "uid",       "key",      "name",
                                    "slug",   "code", "sku",       "username", "login",
                                    "handle", "ref",  "identifier"};
// Spelled as they stand.
inline const Words kOwnIdNames = {"id", "ID", "Id", "_id", "number"};
// They say nothing of what they identify.
inline const Words kPlainKeyNames = {"id", "ids", "name", "code"};
// Outside a path, these are as often a count or a position as an id.
inline const Words kPositionWords = {"number", "index"};
// A number that counts within a parent.
inline const Words kOrdinalWords = {"number", "index", "no"};
inline const Words kAddressWords = {"url", "arn", "uri", "path", "handle"};
// They hold the address of a second resource.
inline const Words kSecondAddressWords = {"path", "from", "to", "source", "destination", "target"};
inline const Words kSourceWords = {"source", "from"};
// Their value decides another, as a product decides a price.
inline const Words kCodeWords = {"product", "item",    "type",     "plan",
                                 "method",  "variant", "extension"};
// Such a key tells a request that is tried again, and names no thing.
inline const Words kRetryWords = {"idempotency", "idempotence", "dedup", "deduplication"};
inline const Words kCredentialHeaderWords = {"authorization", "token", "session", "auth"};
inline const Words kCredentialFields = {"accesstoken", "sessionid", "sessiontoken", "authtoken",
                                        "sid",         "auth",      "csrftoken"};
inline const Words kSignatureWords = {"hmac",   "signature", "sharedkey", "nonce",
                                      "oauth ", "digest ",   "hawk "};

// Envelopes

// Their elements go by position.
inline const Words kArgumentLists = {"params", "args"};
// They name no kind of record.
inline const Words kWrapperNouns = {"json",  "data",   "item",    "result",
                                    "value", "record", "content", "entry"};
// They make poor names for a kind.
inline const Words kGenericNouns = {"", "param", "result", "name", "code", "json", "text"};

// Failures

inline const Words kErrorFields = {"error", "errors",    "usererrors",
                                   "fault", "errorcode", "errcode"};
inline const Words kSuccessFields = {"ok", "success"};
inline const Words kErrorStates = {"error", "fail"};
// The members of a failure that do not name the field at fault.
inline const Words kErrorParts = {"message", "code",  "status", "type",
                                  "name",    "title", "detail", "description"};
inline const Words kErrorTypeWords = {"type", "kind", "class", "exception"};
// A write may fail because such a field differs from the stored one.
inline const Words kGuardedWords = {"rev",      "revision", "version", "etag",  "match",
                                    "password", "secret",   "state",   "status"};

// Versions and times

// Numbers that rise with each write.
inline const Words kRevisionWords = {"rev", "revision", "version", "generation"};
// The same, with the tags that change as often.
inline const Words kVersionWords = {"rev", "revision", "etag", "version"};
// Whole names, without separators.
inline const Words kVersionFields = {"version",        "revision",      "rev",
                                     "generation",     "lockversion",   "versionnumber",
                                     "revisionnumber", "currentversion"};
inline const Words kSequenceWords = {"seq", "sequence"};
// They may count the writes of the whole service.
inline const Words kServiceCounterWords = {"revision", "index", "sequence", "seq"};
inline const Words kDigestWords = {"etag", "hash", "digest", "checksum", "fingerprint"};
inline const Words kUpdateWords = {"updated", "update", "modified", "changed", "last", "edited"};
inline const Words kDeadlineWords = {"expires", "expire", "expiry",   "expiration",
                                     "exp",     "until",  "deadline", "due"};
inline const Words kTimeWords = {"at",      "on",      "time",    "timestamp", "date",
                                 "created", "updated", "expires", "exp",       "iat"};

// Counts and lists

inline const Words kCountWords = {"count", "total", "num", "size", "length"};
inline const Words kResultCountWords = {"count", "total", "results", "size", "num", "hits"};
inline const Words kSizeWords = {"size", "length", "bytes"};
// How many records a write changed.
inline const Words kAffectedWords = {"deleted", "affected", "count", "updated", "removed"};
inline const Words kLimitWords = {"limit", "size", "per",   "perpage", "pagesize",
                                  "max",   "top",  "first", "take",    "count"};
// Whole names, without separators.
inline const Words kLimitFields = {"limit", "perpage", "pagesize", "pagelen",
                                   "size",  "top",     "first"};
// Those that count even if no recording has them.
inline const Words kUnrecordedLimitFields = {"limit", "perpage", "pagesize", "top", "maxresults"};
inline const Words kStartWords = {"offset", "skip", "start", "page", "from"};
inline const Words kOffsetFields = {"offset", "skip", "start", "from"};
inline const Words kPageFields = {"page", "pagenumber", "pageno"};
inline const Words kCursorWords = {"after",    "cursor", "marker", "continuation",
                                   "continue", "token",  "next"};
// Whether a list goes on.
inline const Words kMoreWords = {"more", "truncated", "next"};
inline const Words kSortFields = {"sort",     "sortby",    "order",    "orderby",
                                  "ordering", "direction", "sortorder"};
inline const Words kComparisonSuffixes = {"gt", "gte", "lt", "lte", "ne"};
inline const Words kBoundWords = {"lte",  "gte", "lt",    "gt",     "max",   "min", "since",
                                  "from", "to",  "after", "before", "start", "end"};
inline const Words kInclusiveBoundWords = {"lte", "gte", "max", "min"};

}  // namespace tracelore::lexicon
