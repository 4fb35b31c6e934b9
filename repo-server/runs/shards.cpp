#include "repo-server/runs/shards.h"

#include <algorithm>

#include "repo-server/store/refusal.h"

namespace samovar::runs {
namespace {

constexpr std::string_view whole_under_way =
    "state = ? and exists (select 1 from sv_run_shard s where s.run_id = sv_run.id)";

std::vector<Run> select_shards(Connection& sql, RunId whole) {
  std::vector<Run> shards;
  for (const store::Row& row :
       sql.query("select shard_id from sv_run_shard where run_id = ? order by shard_id", {whole})) {
    std::ranges::move(select_runs(sql, "id = ?", {row.integer(0)}), std::back_inserter(shards));
  }
  return shards;
}

void queue_shards(store::Transaction& transaction, const Run& whole, std::int64_t count) {
  std::vector<Input> inputs = read_inputs(transaction.sql(), whole, &transaction.keys());
  std::erase_if(inputs, [](const Input& input) { return input.kind == "shards"; });
  inputs.emplace_back();
  for (std::int64_t number = 0; number < count; ++number) {
    Run shard{.path = whole.path,
              .user_id = whole.user_id,
              .user = whole.user,
              .origin = fmt::format("shard {} of run {}", number, whole.id),
              .revision = whole.revision,
              .tag = whole.tag,
              .environment = whole.environment,
              .log_level = whole.log_level,
              .limits = whole.limits,
              .state = std::string(state::queued),
              .queued_at = now()};
    inputs.back() = {"shard", std::to_string(number), std::to_string(count)};
    insert_run(transaction, shard, inputs);
    transaction.sql().query("insert into sv_run_shard (run_id, shard_id) values (?, ?)", {whole.id, shard.id});
  }
}

std::string_view wish_for(const Run& whole, const std::vector<Run>& shards) {
  const bool has_failed = std::ranges::any_of(
      shards, [](const Run& shard) { return shard.has_ended() && shard.state != state::succeeded; });
  return has_failed || whole.has_ended() || whole.is_stopping() ? wish::stop
         : whole.wanted == wish::pause                          ? wish::pause
                                                                : wish::go_on;
}

}  // namespace

std::vector<Run> shards_of(Queue& queue, RunId whole, std::int64_t count) {
  if (count < 1 || count > max_shards)
    throw store::Refusal(store::Reason::rejected, "a run has from 1 to {} shards", max_shards);
  std::vector<Run> shards;
  queue.repository().database().read([&](Connection& sql) { shards = select_shards(sql, whole); });
  if (!shards.empty()) return shards;
  queue.repository().transact([&](store::Transaction& transaction) {
    Connection& sql = transaction.sql();
    const Run run = select_runs(sql, "id = ?", {whole}).at(0);
    if (std::ranges::count(read_inputs(sql, run), "shard", &Input::kind) > 0)
      throw store::Refusal(store::Reason::rejected, "a shard cannot have shards");
    if (select_shards(sql, whole).empty()) queue_shards(transaction, run, count);
    shards = select_shards(sql, whole);
  });
  for (const Run& shard : shards) queue.changed(shard);
  return shards;
}

std::int64_t count_waiting_for_shards(Connection& sql) {
  return std::ssize(select_runs(sql, whole_under_way, {state::running}));
}

void steer_shards(Queue& queue) {
  store::Database& database = queue.repository().database();
  std::vector<std::pair<RunId, std::string_view>> changes;
  database.read([&](Connection& sql) {
    changes.clear();
    for (const store::Row& row : sql.query("select distinct s.run_id from sv_run r cross join sv_run_shard s where "
                                           "r.state in (?, ?, ?) and s.shard_id = r.id",
                                           {state::queued, state::starting, state::running})) {
      const std::vector<Run> shards = select_shards(sql, row.integer(0));
      const std::string_view wanted = wish_for(select_runs(sql, "id = ?", {row.integer(0)}).at(0), shards);
      for (const Run& shard : shards) {
        if (!shard.has_ended() && !shard.is_stopping() && shard.wanted != wanted)
          changes.emplace_back(shard.id, wanted);
      }
    }
  });
  for (const auto& change : changes) {
    std::optional<Run> shard;
    database.write([&](Connection& sql) {
      shard = lock_run(sql, change.first);
      if (!shard || shard->has_ended() || shard->is_stopping()) return shard.reset();
      set_wish(sql, *shard, change.second, "with the run that it is a shard of");
    });
    if (shard) queue.changed(*shard);
  }
}

}  // namespace samovar::runs
