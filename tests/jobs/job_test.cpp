// What no built-in entry can show yet: the walk itself is tested with an entry type that runs a function of the test.
#include "engine/jobs/job.h"

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <latch>

#include <catch2/catch.hpp>
#include <malloc.h>

#include "engine/jobs/entry.h"
#include "engine/jobs/start_schedule.h"
#include "meta/text.h"
#include "tests/support/scratch.h"

namespace samovar::engine {
namespace {

std::map<std::string, std::function<bool(EntryContext&)>> actions;

struct Probe {
  void declare(meta::Form& form) { form.text(name, {"name", "Name"}); }

  std::string name;
};

bool run_probe(const Probe& probe, EntryContext& context) { return actions.at(probe.name)(context); }

const EntryRegistration<Probe, run_probe> registration({.id = "PROBE"});

/// Runs a job of every action. In `hops`, `a>b` is unconditional, and `a+b` and `a-b` are taken on true and on false.
/// Entries are single letters: S is the START, and P launches in parallel.
Result run(std::string_view hops, std::string_view more_entries = "") {
  std::string xml =
      fmt::format("<job><entries><entry><name>S</name><type>SPECIAL</type><start>Y</start></entry>{}", more_entries);
  for (const auto& [name, action] : actions) {
    xml += fmt::format("<entry><name>{}</name><type>PROBE</type><parallel>{}</parallel></entry>", name, name == "P");
  }
  xml += "</entries><hops>";
  for (const std::string_view hop : meta::split(hops, ' ')) {
    xml +=
        fmt::format("<hop><from>{}</from><to>{}</to><unconditional>{}</unconditional><evaluation>{}</evaluation></hop>",
                    hop[0], hop[2], hop[1] == '>', hop[1] == '+');
  }
  const Definition definition(xml + "</hops></job>", {"/job.kjb"});
  Session session({});
  Scope scope(definition, {}, {});
  return run_job(session, {scope});
}

bool succeed(EntryContext& /*context*/) { return true; }

auto give_rows(const std::vector<std::int64_t>& numbers) {
  return [numbers](EntryContext& context) {
    Column column(Type::integer);
    for (const std::int64_t number : numbers) column.push(number);
    context.result.rows = {Layout({{.name = "n", .type = Type::integer}}),
                           {{numbers.size(), {share(std::move(column))}}}};
    return true;
  };
}

TEST_CASE("a loop takes no more memory for going round") {
  constexpr int rounds = 200000;
  constexpr int rounds_to_fill_the_trail = 2000;
  std::size_t early = 0;
  std::size_t late = 0;
  int count = 0;
  actions = {{"a", succeed}, {"b", [&](EntryContext&) {
                                if (++count == rounds_to_fill_the_trail) early = mallinfo2().uordblks;
                                if (count == rounds) late = mallinfo2().uordblks;
                                return count < rounds;
                              }}};
  const Result result = run("S>a a+b b+a");
  CHECK(count == rounds);
  CHECK(late < early + 10000);
  CHECK((!result.success && result.errors == 0));
}

TEST_CASE("a loop through a parallel fork piles up no threads") {
  std::atomic<int> leaves = 0;
  int count = 0;
  std::ptrdiff_t threads = 0;
  actions = {{"P", succeed},
             {"l", [&](EntryContext&) { return ++leaves > 0; }},
             {"a", [&](EntryContext&) {
                if (++count < 1000) return true;
                threads = std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
                return false;
              }}};
  CHECK(run("S>P P+l P+a a+P").errors == 0);
  CHECK(leaves == 1000);
  CHECK(threads < 200);
}

TEST_CASE("parallel branches run at the same time, and all end before the next branch begins") {
  std::latch meeting(2);
  std::atomic<int> ended = 0;
  int seen = 0;
  const auto meet_and_fail = [&](EntryContext&) -> bool {
    meeting.arrive_and_wait();
    ++ended;
    throw UserError("failed");
  };
  actions = {{"P", succeed}, {"a", meet_and_fail}, {"b", meet_and_fail}, {"z", [&](EntryContext&) {
                                                                            seen = ended;
                                                                            return true;
                                                                          }}};
  CHECK(run("S>P S>z P>a P>b").errors == 2);
  CHECK(seen == 2);
}

TEST_CASE("the rows of parallel branches are put together in the order of the hops") {
  actions = {{"P", give_rows({9})}, {"a", give_rows({1})}, {"b", succeed}, {"c", give_rows({2})}};
  const std::vector<Batch> batches = run("S>P P>a P>b P>c").rows.batches;
  REQUIRE(batches.size() == 2);
  CHECK(batches[0][0].values<std::int64_t>()[0] == 1);
  CHECK(batches[1][0].values<std::int64_t>()[0] == 2);
}

TEST_CASE("an abort wakes the branch beside it") {
  actions = {{"P", succeed}, {"w", [](EntryContext& context) { return context.sleep(std::chrono::hours(1)); }}};
  const Result result = run("S>P P>w P>x", "<entry><name>x</name><type>ABORT</type></entry>");
  CHECK((result.errors > 0 && !result.stopped));
}

TEST_CASE("a job that runs for every row gets each as parameters, arguments or rows, and stops at a failure") {
  const tests::Scratch scratch;
  const std::string child =
      scratch.write("child.kjb", R"(<job><parameters><parameter><name>N</name></parameter></parameters>
    <entries><entry><name>S</name><type>SPECIAL</type><start>Y</start></entry><entry><name>c</name><type>PROBE</type></entry>
    </entries><hops><hop><from>S</from><to>c</to><unconditional>Y</unconditional></hop></hops></job>)");
  const auto caller = [&](std::string_view as_arguments) {
    return fmt::format(R"(<entry><name>j</name><type>JOB</type><filename>{}</filename><exec_per_row>Y</exec_per_row>
      <arg_from_previous>{}</arg_from_previous><argument0>fixed</argument0>
      <parameters><parameter><name>N</name><stream_name>n</stream_name></parameter></parameters></entry>)",
                       child, as_arguments);
  };
  std::string seen;
  actions = {{"g", give_rows({1, 2, 3})}, {"c", [&](EntryContext& context) {
                                             seen += fmt::format("{},{},{} ", context.expand("${N}"),
                                                                 context.job.inputs().arguments.at(0),
                                                                 context.result.rows.batches.size());
                                             return context.expand("${N}") != "2";
                                           }}};
  CHECK(run("S>g g+j", caller("N")).errors == 1);
  CHECK(std::exchange(seen, "") == "1,fixed,1 2,fixed,1 ");
  run("S>g g+j", caller("Y"));
  CHECK(seen == "1,1,0 2,2,0 ");
}

TEST_CASE("a schedule waits for the next time that fits") {
  using namespace std::chrono;
  using Every = StartSchedule::Every;
  setenv("TZ", "Europe/Berlin", 1);
  tzset();
  // Saturday 30 March 2024, at noon in Berlin. The clocks went forward that night.
  const std::time_t now = 1711796400;
  CHECK(StartSchedule{}.wait_from(now) == 0s);
  CHECK(StartSchedule{.every = Every::interval, .interval_seconds = 5, .interval_minutes = 2}.wait_from(now) == 125s);
  CHECK(StartSchedule{.every = Every::day, .hour = 12, .minute = 30}.wait_from(now) == 30min);
  CHECK(StartSchedule{.every = Every::day, .hour = 12}.wait_from(now) == 23h);
  CHECK(StartSchedule{.every = Every::week, .hour = 12, .week_day = 1}.wait_from(now) == 47h);
  CHECK(StartSchedule{.every = Every::month, .hour = 12, .month_day = 31}.wait_from(now + 86400) == days(30) - 1h);
}

}  // namespace
}  // namespace samovar::engine
