#include "engine/steps/network/http_call.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/files/text_source.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/session.h"
#include "engine/steps/content_type.h"
#include "engine/steps/json/json_text.h"
#include "engine/steps/one_value.h"
#include "engine/steps/setting_values.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Code;
using meta::Role;

std::string charset_of(const std::vector<Header>& headers, std::string_view otherwise) {
  const std::string* type = find_header(headers, "Content-Type");
  return (type != nullptr ? charset_in(*type) : std::nullopt).value_or(std::string(otherwise));
}

/// An object with a text for each name, or a list for one that is repeated.
std::string as_json(const std::vector<Header>& headers) {
  std::map<std::string, std::vector<std::string>> values;
  for (const auto& [name, value] : headers) values[output_as_text(name)].push_back(output_as_text(value));
  std::string text = "{";
  for (const auto& [name, list] : values) {
    if (text.size() > 1) text += ',';
    json::append_string(name, text);
    text += list.size() > 1 ? ":[" : ":";
    for (const std::string& value : list) {
      if (&value != &list.front()) text += ',';
      json::append_string(value, text);
    }
    if (list.size() > 1) text += ']';
  }
  return text + '}';
}

}  // namespace

void NamedValues::add(const NamedField& item, const StepContext& context) {
  const std::string name = context.expand(item.name);
  pairs_.emplace_back(name, RowValue::required(context.expand(item.field), fmt::format("'{}'", name), context));
}

std::vector<Header> NamedValues::headers(const Batch& row) const {
  std::vector<Header> headers;
  headers.reserve(pairs_.size());
  for (const auto& [name, value] : pairs_) headers.push_back({name, value(row)});
  return headers;
}

std::string NamedValues::joined(const Batch& row, std::string_view encoding, char separator) const {
  const auto escaped = [&](std::string_view text) {
    std::string word = meta::percent_encoded(encoded_as(encoding, text), separator == '&' ? "-_.* " : "-_.*");
    std::ranges::replace(word, ' ', '+');
    return word;
  };
  std::string text;
  for (const auto& [name, value] : pairs_) {
    if (!text.empty()) text += separator;
    text += fmt::format("{}={}", escaped(name), escaped(value(row)));
  }
  return text;
}

void HttpCallSettings::declare_call(meta::Form& form) {
  form.text(url, {"url", "URL"});
  form.flag(url_is_in_field, {"urlInField", "Take the URL from a field"});
  form.text(url_field, {"urlField", "That field", Role::field});
  form.text(user, {"httpLogin", "User"});
  form.text(password, {"httpPassword", "Password", Role::secret});
  form.text(proxy_host, {"proxyHost", "Proxy"});
  form.text(proxy_port, {"proxyPort", "Proxy's port"});
  form.text(body_result, {"result/name", "Field for the answer", Role::new_field, Code{"result_name"}});
  form.text(status_result, {"result/code", "Field for its status", Role::new_field, Code{"result_code"}});
  form.text(time_result, {"result/response_time", "Field for the milliseconds that it took", Role::new_field});
  form.text(headers_result, {"result/response_header", "Field for its headers, as JSON", Role::new_field});
}

void HttpCallSettings::declare_lookup(meta::Form& form) {
  declare_call(form);
  form.text(encoding, {"encoding", "Encoding, where the server names none"});
  form.text(connect_limit, {"connectionTimeout", "Milliseconds to wait for a connection"});
  form.text(silence_limit, {"socketTimeout", "Milliseconds of silence to bear"});
  form.ignored({"closeIdleConnectionsTime", "Milliseconds after which to close an idle connection"});
  refuses_unauthorized = true;
}

void HttpCall::open() {
  NetworkOptions options =
      NetworkOptions::from(context_.variables(), context_.session().repository(), context_.stop_token());
  for (auto [limit, setting] : {std::tie(options.connect_limit, settings_.connect_limit),
                                std::tie(options.silence_limit, settings_.silence_limit)}) {
    if (const std::int64_t time = whole_number_or(0, setting, context_); time > 0)
      limit = std::chrono::milliseconds(time);
  }
  adjust(options);
  client_ = open_http(options);
  common_.url = context_.expand(settings_.url);
  common_.login = {context_.expand(settings_.user), revealed(settings_.password, context_.variables())};
  if (const std::string proxy = context_.expand(settings_.proxy_host); !meta::trimmed(proxy).empty()) {
    common_.proxy = {proxy, port_number(context_.expand(settings_.proxy_port), 8080), common_.login};
  }
}

HttpCall::HttpCall(const HttpCallSettings& settings, StepContext& context, std::string error_code)
    : RowAction(std::move(error_code)),
      settings_(settings),
      context_(context),
      encoding_(context.expand(settings.encoding)) {
  if (settings.url_is_in_field) url_ = RowValue::required(context.expand(settings.url_field), "the URL", context);
  const auto add = [&](const std::string& setting, Type type) {
    const std::string name = context.expand(setting);
    if (!name.empty()) context.output().add(context.value_options().new_field(name, type));
    return !name.empty();
  };
  adds_body_ = add(settings.body_result, Type::string);
  adds_status_ = add(settings.status_result, Type::integer);
  adds_time_ = add(settings.time_result, Type::integer);
  adds_headers_ = add(settings.headers_result, Type::string);
}

std::shared_ptr<const ByteStore> HttpCall::body_in(const RowValue& field, const Batch& row,
                                                   const HttpRequest& request) const {
  return store_of(field.is_binary() ? field(row) : encoded_as(charset_of(request.headers, encoding_), field(row)));
}

void HttpCall::default_content_type(HttpRequest& request, std::string_view type) {
  if (find_header(request.headers, "Content-Type") == nullptr)
    request.headers.push_back({"Content-Type", std::string(type)});
}

void HttpCall::act(Batch& row) {
  HttpRequest request = common_;
  if (url_.is_named()) request.url = meta::trimmed(url_(row));
  complete(request, row);
  const auto start = std::chrono::steady_clock::now();
  HttpResponse response = client_->send(request);
  const std::int64_t time = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
  if (response.status == 401 && settings_.refuses_unauthorized) {
    throw UserError("{} answers with the status 401: the login is missing or wrong", response.host);
  }

  if (adds_body_) row.columns.push_back(one_text(take_text(response)));
  if (adds_status_) row.columns.push_back(one_value<std::int64_t>(Type::integer, response.status));
  if (adds_time_) row.columns.push_back(one_value(Type::integer, time));
  if (adds_headers_) row.columns.push_back(one_text(as_json(response.headers)));
}

std::string HttpCall::take_text(HttpResponse& response) const {
  TextSource source(source_of(std::move(response.body)),
                    charset_of(response.headers, effective_encoding(encoding_, context_.variables())));
  std::string text = source.read_all("the answer", 3 * max_answer_bytes);
  if (const std::optional<std::size_t> bad = meta::find_invalid_utf8(text)) {
    throw UserError(
        "the answer of {}, with the status {}, is not text in {} after {} bytes; name its encoding, or no field for "
        "it",
        response.host, response.status, source.encoding(), *bad);
  }
  return text;
}

void HttpCall::add_query(std::string& url, std::string_view query) {
  if (query.empty()) return;
  url.resize(std::min(url.find('#'), url.size()));
  if (!url.ends_with('?') && !url.ends_with('&')) url += url.find('?') == std::string::npos ? '?' : '&';
  url += query;
}

}  // namespace samovar::engine
