#include <iconv.h>
#include <unistd.h>
#ifdef TRACELORE_MIMALLOC
#include <mimalloc.h>
#endif

#include <fmt/core.h>
#include <cstdlib>
#include <filesystem>

#include "base/formats.h"
#include "base/own_program.h"
#include "base/secrets/hiding.h"
#include "base/url.h"
#include "command_line.h"

namespace tracelore {
namespace {

constexpr int kGateFailed = 1;
constexpr int kBadUsageOrInput = 2;

void AddDemo(CommandLine& line) {
  auto [demo, app] =
      line.Add<DemoCommand>("demo", "Run both jobs on bundled recordings of real programs",
                            "  tracelore demo\n  tracelore demo --pages");
  app.add_flag("--pages", demo.leaves_pages, "Then keep both running, to look at in a browser");
  app.add_option("--copy", demo.copy_to,
                 "Only copy the files of the demo and the tutorials to this folder");
  demo.remark = Say;
  std::error_code unknown;
  const auto home = OwnProgram().parent_path();
  demo.examples = std::filesystem::exists(home / "examples", unknown)
                      ? home / "examples"
                      : home / "../share/tracelore/examples";
}

void AddInspect(CommandLine& line) {
  auto [inspect, app] =
      line.Add<InspectCommand>("inspect", "Say what files hold and how they were understood",
                               "  tracelore inspect traces.jsonl.gz\n"
                               "  tracelore inspect shop.har --format json");
  AddTraceSources(app, inspect.sources, "Traces or recorded traffic");
  line.AddFormat(app);
  AddPreparation(line, app, inspect.options, inspect.settings);
  app.option_defaults()->group("Recordings");
  AddReading(app, inspect.sources);
}

// A package that brings its own C library brings its text converters too. The library reads the
// variable once, and the commands that this program starts must not inherit it.
void UseOwnConverters() {
  const std::filesystem::path own = OwnProgram().parent_path() / "../lib/tracelore/gconv";
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread runs yet.
  if (std::error_code unknown; !std::filesystem::exists(own, unknown)) return;
  setenv("GCONV_PATH", own.c_str(), 1);
  if (iconv_t first = iconv_open("UTF-8", "UTF-8"); reinterpret_cast<std::intptr_t>(first) != -1)
    iconv_close(first);
  unsetenv("GCONV_PATH");
  // NOLINTEND(concurrency-mt-unsafe)
}

// Names an unknown flag without its value, which may be the secret of a misspelt --credential.
std::string Complaint(const CLI::ParseError& error, const CLI::App& app) {
  if (dynamic_cast<const CLI::ExtrasError*>(&error) == nullptr) return error.what();
  for (const std::string& extra : app.remaining(true)) {
    if (extra.size() < 2 || extra[0] != '-' || extra == "--") continue;
    return "The following argument was not expected: " +
           extra.substr(0, extra[1] == '-' ? extra.find_first_of("=: ") : 2);
  }
  return error.what();
}

}  // namespace

void Say(const std::string& line) {
  std::cerr << "tracelore: " + Printable(WithSecretsHidden(line)) + "\n";
}

std::function<void(const std::string& url)> PointToPage(const std::string& path) {
  return [path](const std::string& url) {
    if (isatty(STDERR_FILENO) != 0) Say("its page is at " + url + path);
  };
}

CommandLine::CommandLine() {
  std::string version = "tracelore " TRACELORE_VERSION "\nFormat versions:";
  for (const formats::Format& format : formats::kAll)
    version += fmt::format("\n  {} {}", format.name, format.version);
  app_.set_version_flag("--version", version);
  app_.require_subcommand(0, 1);
  app_.footer(
      "Examples:\n"
      "  tracelore demo\n"
      "  tracelore inspect traces.jsonl\n"
      "  tracelore localize traces.jsonl\n"
      "  tracelore watch --store traces/\n"
      "  tracelore record --upstream http://localhost:3000 -o shop.har\n"
      "  tracelore learn shop.har -o shop.yaml\n"
      "  tracelore eval shop.har\n"
      "  tracelore serve shop.yaml --port 8080\n\n"
      "`tracelore COMMAND --help` lists the options of a command.");
  for (const auto add : {AddDemo, AddInspect, AddLocalize, AddCanary, AddDigest, AddWatch, AddProbe,
                         AddCheck, AddAvoid, AddRecord, AddLearn, AddEval, AddDraw, AddOpenApi,
                         AddServe, AddRepair, AddCompare, AddManual})
    add(*this);
}

int CommandLine::Execute(int argc, char** argv) {
  if (const auto program = programs_.find(argc > 1 ? argv[1] : ""); program != programs_.end()) {
    char** const mark = std::find(argv, argv + argc, std::string_view("--"));
    if (mark + 1 == argv + argc)
      return Fail("no command follows --; give one, or leave the dashes out");
    if (mark != argv + argc) program->second->assign(mark + 1, argv + argc);
    argc = static_cast<int>(mark - argv);
  }
  try {
    app_.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app_.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    return Fail(Printable(Complaint(error, app_)) + "; see `tracelore " +
                (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`");
  }
  if (!run_) {
    std::cerr << app_.help();
    return kBadUsageOrInput;
  }
  const char* no_colour = std::getenv("NO_COLOR");
  using Format = Style::Format;
  const std::map<std::string, Format> formats = {{"json", Format::kJson},
                                                 {"markdown", Format::kMarkdown},
                                                 {"junit", Format::kJunit},
                                                 {"html", Format::kHtml},
                                                 {"haproxy", Format::kHaproxy}};
  const Style style{
      .format = formats.contains(format_) ? formats.at(format_) : Format::kText,
      .colour = isatty(STDOUT_FILENO) != 0 && (no_colour == nullptr || *no_colour == 0),
      .trace_url = trace_url_};
  const Status status = run_(style);
  if (!status.ok() && !IsGateFailure(status)) return Fail(std::string(status.message()));
  if (!std::cout.flush()) return Fail("standard output: cannot be written; check where it leads");
  if (status.ok()) return exit_status_;
  Say(std::string(status.message()));
  return kGateFailed;
}

int CommandLine::Fail(const std::string& message) {
  Say(message);
  return kBadUsageOrInput;
}

CLI::Option* CommandLine::AddFormat(CLI::App& app, const std::vector<std::string>& formats) {
  return app.add_option("--format", format_, "Of the report")
      ->check(CLI::IsMember(formats))
      ->capture_default_str();
}

void CommandLine::AddTraceUrl(CLI::App& app) {
  app.add_option("--trace-url", trace_url_,
                 "Where the page links a trace, such as http://localhost:16686/trace/{id}")
      ->envname("TRACELORE_TRACE_URL")
      ->check([](const std::string& url) {
        return IsOneOf(SplitUrl(url).scheme, {"http", "https"}) && Contains(url, "{id}")
                   ? ""
                   : "write an http or https URL, with {id} where the trace's id goes";
      });
}

CLI::Option* AddSources(CLI::App& app, Sources& sources, const std::string& name,
                        const std::string& what) {
  sources.remark = Say;
  CLI::Option* paths =
      app.add_option(name, sources.paths,
                     what + "; files, plain or as gzip or zstd, or folders; - is standard input");
  app.add_option("--encoding", sources.encoding, "Of the files, if not UTF-8: utf-16, cp1252, ...");
  return paths->required();
}

CLI::Option* AddList(CLI::App& app, const std::string& flag, std::vector<std::string>& list,
                     const std::string& help) {
  return app.add_option(flag, list, help)->allow_extra_args(false)->default_str("");
}

CLI::Option* AddDuration(CLI::App& app, const std::string& flag,
                         const std::function<void(Duration)>& set, const std::string& help,
                         const std::string& unit) {
  const auto parse = [=](const std::string& text) {
    const std::optional<Duration> duration = ParseDuration(text, unit);
    if (!duration)
      throw CLI::ValidationError(flag, "write a number with its unit, such as 500ms or 2s");
    set(*duration);
  };
  return app.add_option_function<std::string>(flag, parse, help)->type_name("TIME");
}

}  // namespace tracelore

int main(int argc, char** argv) {
  using tracelore::CommandLine;
  if (argc > 0) tracelore::own_program_name = argv[0];
#ifdef TRACELORE_MIMALLOC
  // Any thread may run out, and the allocator would abort. Files are replaced whole, so none is
  // hurt.
  mi_register_error(
      [](int error, void* /*argument*/) {
        if (error != ENOMEM) return;
        std::fputs("\ntracelore: out of memory; give less input at a time, or more memory\n",
                   stderr);
        std::_Exit(tracelore::kBadUsageOrInput);
      },
      nullptr);
#endif
  try {
    tracelore::UseOwnConverters();
    return CommandLine().Execute(argc, argv);
  } catch (const std::bad_alloc&) {
    return CommandLine::Fail("out of memory; give less input at a time, or more memory");
  } catch (const std::exception& failure) {
    return CommandLine::Fail(std::string("internal error: ") + failure.what());
  }
}
