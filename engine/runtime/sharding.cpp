#include "engine/runtime/sharding.h"

#include <map>
#include <set>

#include "engine/runtime/registry.h"
#include "meta/error.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Node;

bool is_among(const Node& step, std::string_view types) {
  return std::ranges::any_of(meta::split(types, ' '),
                             [&](std::string_view type) { return meta::equal_ignoring_ascii_case(type, step.type); });
}

/// Whose result for a row depends on no other row of their main input, and that leave nothing behind.
constexpr std::string_view row_by_row =
    "AddXML Calculator CheckSum CloneRow ConcatFields Constant DBJoin DBLookup Delay Dummy FieldSplitter FileExists "
    "FilterRows "
    "Formula FuzzyMatch GetVariable IfNull Janino JavaFilter Normaliser NullIf NumberRange RandomValue RegexEval "
    "ReplaceString "
    "ScriptValueMod SelectValues SetValueConstant SetValueField SplitFieldToRows3 StreamLookup StringCut "
    "StringOperations "
    "SwitchCase Validator ValueMapper WriteToLog";
constexpr std::string_view calls_for_each_row = "ExecProcess HTTP HTTPPOST Mail Rest";
constexpr std::string_view writes_a_file =
    "CubeOutput ExcelOutput JsonOutput TextFileOutput TypeExitExcelWriterStep XMLOutput";
/// May make a lookup's rows, which each shard does in full.
constexpr std::string_view only_reads =
    "CsvInput CubeInput DataGrid ExcelInput FixedInput getXMLData GroupBy JsonInput MemoryGroupBy MergeJoin "
    "PropertyInput "
    "RowGenerator SortRows TableInput TextFileInput Unique UniqueRowsByHashSet XBaseInput";

class Graph {
 public:
  explicit Graph(const meta::Document& document) : document_(document) {
    for (const Node& step : document.nodes()) steps_[meta::name_key(step.name)] = &step;
    for (const meta::Hop& hop : document.hops()) {
      const auto from = steps_.find(meta::name_key(hop.from));
      const auto to = steps_.find(meta::name_key(hop.to));
      if (hop.enabled && from != steps_.end() && to != steps_.end()) sources_.emplace(to->second, from->second);
    }
  }

  void check() const {
    std::set<const Node*> on_a_hop;
    std::vector<const Node*> waiting;
    for (const auto& [step, source] : sources_) {
      on_a_hop.insert({step, source});
      if (looks_up(*step, *source)) waiting.push_back(source);
    }
    std::set<const Node*> whole;
    while (!waiting.empty()) {
      const Node* step = waiting.back();
      waiting.pop_back();
      if (!whole.insert(step).second) continue;
      for (auto [at, end] = sources_.equal_range(step); at != end; ++at) waiting.push_back(at->second);
    }
    for (const Node& step : document_.nodes()) {
      if (whole.contains(&step)) {
        check_whole(step);
      } else if (on_a_hop.contains(&step) || sources_.empty()) {
        check_part(step, whole);
      }
    }
  }

 private:
  static bool looks_up(const Node& step, const Node& source) {
    const meta::NodeType* type = Registry::instance().find(meta::Kind::transformation, step.type);
    if (type == nullptr) return false;
    return std::ranges::any_of(
        meta::find_by_role(type->settings(), *step.element, meta::Role::info_step),
        [&](const meta::Element* name) { return meta::name_key(name->text) == meta::name_key(source.name); });
  }

  static bool splits_file(const Node& step) {
    return is_among(step, "CsvInput FixedInput") && step.element->flag_at("parallel");
  }

  bool names_shard(const meta::Element* setting) const {
    return setting != nullptr &&
           document_.xml().text(setting->outer).find(Shard::number_variable) != std::string_view::npos;
  }

  [[noreturn]] static void refuse(const Node& step, std::string_view why) {
    throw UserError("this cannot run in shards: the step '{}' ({}) {}", step.name, step.type, why);
  }

  static void check_whole(const Node& step) {
    if (splits_file(step)) refuse(step, "would give a lookup only a part of its file; turn off 'Running in parallel'");
    if (!is_among(step, row_by_row) && !is_among(step, only_reads))
      refuse(step, "leads to a lookup, so each shard would run it in full");
  }

  void check_part(const Node& step, const std::set<const Node*>& whole) const {
    bool has_input = false;
    for (auto [at, end] = sources_.equal_range(&step); at != end; ++at) {
      if (looks_up(step, *at->second)) continue;
      if (whole.contains(at->second)) refuse(step, "gets the rows of a lookup, all of which each shard has");
      has_input = true;
    }
    if (!has_input) {
      if (splits_file(step) || (is_among(step, only_reads) && names_shard(step.element))) return;
      refuse(step,
             fmt::format(
                 "would give each shard all its rows; read a CSV or fixed file in parallel, or choose rows by ${{{}}}",
                 Shard::number_variable));
    }
    if (is_among(step, writes_a_file)) {
      if (!names_shard(step.element->find("file/name")) || step.element->flag_at("fileNameInField")) {
        refuse(step, fmt::format("needs ${{{}}} in its file's name", Shard::number_variable));
      }
    } else if (is_among(step, "TableOutput")) {
      if (step.element->flag_at("truncate")) refuse(step, "would empty the table of the other shards' rows");
    } else if (!is_among(step, row_by_row) && !is_among(step, calls_for_each_row)) {
      refuse(step, "may need all the rows, or their order");
    }
  }

  const meta::Document& document_;
  std::map<std::string, const Node*> steps_;
  std::multimap<const Node*, const Node*> sources_;
};

}  // namespace

Shard Shard::of(const Variables& variables) {
  const Shard shard{meta::parse_integer<std::int64_t>(variables.get(number_variable).value_or("0")).value_or(-1),
                    meta::parse_integer<std::int64_t>(variables.get(count_variable).value_or("1")).value_or(0)};
  if (shard.number < 0 || shard.number >= shard.count)
    throw UserError("{} must be from 0 to one less than {}", number_variable, count_variable);
  return shard;
}

std::int64_t cluster_size(const meta::Document& transformation) {
  const auto name_in = [](const Node& step) { return step.element->text_at("cluster_schema"); };
  const auto clustered =
      std::ranges::find_if(transformation.nodes(), [&](const Node& step) { return !name_in(step).empty(); });
  if (clustered == transformation.nodes().end()) return 0;
  const auto is_master = [&](const meta::Element* name) {
    return std::ranges::any_of(transformation.info().find_all("slaveservers/slaveserver"),
                               [&](const meta::Element* server) {
                                 return server->text_at("name") == name->text && server->flag_at("master");
                               });
  };
  for (const meta::Element* schema : transformation.info().find_all("clusterschemas/clusterschema")) {
    const std::vector<const meta::Element*> servers = schema->find_all("slaveservers/name");
    if (schema->text_at("name") == name_in(*clustered))
      return std::ssize(servers) - std::ranges::count_if(servers, is_master);
  }
  throw UserError("the transformation does not hold its cluster schema '{}'; say how many shards to use",
                  name_in(*clustered));
}

void require_shardable(const meta::Document& transformation) { Graph(transformation).check(); }

}  // namespace samovar::engine
