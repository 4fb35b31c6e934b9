#include <algorithm>
#include <map>
#include <tuple>

#include "engine/files/input_file.h"
#include "engine/files/text_source.h"
#include "engine/network/network.h"
#include "engine/runtime/child_process.h"
#include "engine/runtime/session.h"
#include "engine/steps/json/json_text.h"
#include "engine/steps/row_action.h"
#include "engine/steps/setting_values.h"
#include "meta/text.h"

namespace samovar::engine {
namespace {

using meta::Code;
using meta::Role;

constexpr std::string_view form_type = "application/x-www-form-urlencoded";

/// A header or parameter, and the field that holds its value.
struct NamedField {
  std::string name;
  std::string field;
};

struct RestItem : NamedField {
  void declare(meta::Form& form) {
    form.text(field, {"field", "Field", Role::field});
    form.text(name, {"name", "Name"});
  }
};

struct LookupItem : NamedField {
  void declare(meta::Form& form) {
    form.text(field, {"name", "Field", Role::field});
    form.text(name, {"parameter", "Name"});
  }
};

/// Names with their fields' values.
class Pairs {
 public:
  Pairs() = default;
  template <typename Item>
  Pairs(const std::vector<Item>& items, const StepContext& context) {
    for (const NamedField& item : items) add(item, context);
  }

  void add(const NamedField& item, const StepContext& context) {
    const std::string name = context.expand(item.name);
    pairs_.emplace_back(name, RowValue::required(context.expand(item.field), fmt::format("'{}'", name), context));
  }
  bool empty() const { return pairs_.empty(); }

  std::vector<Header> headers(const Batch& row) const {
    std::vector<Header> headers;
    headers.reserve(pairs_.size());
    for (const auto& [name, value] : pairs_) headers.push_back({name, value(row)});
    return headers;
  }

  /// `a=1&b=2`. In a query, a blank is written as a plus.
  std::string joined(const Batch& row, std::string_view encoding = {}, char separator = '&') const {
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

 private:
  std::vector<std::pair<std::string, RowValue>> pairs_;
};

void add_query(std::string& url, std::string_view query) {
  if (query.empty()) return;
  url.resize(std::min(url.find('#'), url.size()));
  if (!url.ends_with('?') && !url.ends_with('&')) url += url.find('?') == std::string::npos ? '?' : '&';
  url += query;
}

std::string charset_in(const std::vector<Header>& headers, std::string_view otherwise) {
  const std::string* type = find_header(headers, "Content-Type");
  for (const std::string_view part : meta::split(type != nullptr ? std::string_view(*type) : "", ';')) {
    constexpr std::string_view key = "charset=";
    const std::string_view parameter = meta::trimmed(part);
    if (!meta::equal_ignoring_ascii_case(parameter.substr(0, key.size()), key)) continue;
    std::string charset(parameter.substr(key.size()));
    std::erase(charset, '"');
    return charset;
  }
  return std::string(otherwise);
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

struct CallSettings {
  void declare_call(meta::Form& form) {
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

  /// What Rest does not have.
  void declare_lookup(meta::Form& form) {
    declare_call(form);
    form.text(encoding, {"encoding", "Encoding, where the server names none"});
    form.text(connect_limit, {"connectionTimeout", "Milliseconds to wait for a connection"});
    form.text(silence_limit, {"socketTimeout", "Milliseconds of silence to bear"});
    form.ignored({"closeIdleConnectionsTime", "Milliseconds after which to close an idle connection"});
    refuses_unauthorized = true;
  }

  std::string url;
  bool url_is_in_field = false;
  std::string url_field;
  std::string user;
  std::string password;
  std::string proxy_host;
  std::string proxy_port;
  std::string body_result;
  std::string status_result;
  std::string time_result;
  std::string headers_result;
  std::string encoding;
  std::string connect_limit;
  std::string silence_limit;
  bool refuses_unauthorized = false;
};

/// Sends one request for each row, and adds the answer.
class HttpCall : public RowAction {
 public:
  void open() final {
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

 protected:
  HttpCall(const CallSettings& settings, StepContext& context, std::string error_code)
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

  virtual void adjust(NetworkOptions& /*options*/) const {}
  /// The request has its URL, login and proxy already.
  virtual void complete(HttpRequest& request, const Batch& row) const = 0;

  const StepContext& context() const { return context_; }
  const std::string& encoding() const { return encoding_; }

  /// A Binary as it is, and text in the charset that the request declares.
  std::shared_ptr<const ByteStore> body_in(const RowValue& field, const Batch& row, const HttpRequest& request) const {
    return store_of(field.is_binary() ? field(row) : encoded_as(charset_in(request.headers, encoding_), field(row)));
  }

  static void default_content_type(HttpRequest& request, std::string_view type) {
    if (find_header(request.headers, "Content-Type") == nullptr)
      request.headers.push_back({"Content-Type", std::string(type)});
  }

 private:
  void act(Batch& row) final {
    HttpRequest request = common_;
    if (url_.is_named()) request.url = meta::trimmed(url_(row));
    complete(request, row);
    const auto start = std::chrono::steady_clock::now();
    HttpResponse response = client_->send(request);
    const std::int64_t time = (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1);
    if (response.status == 401 && settings_.refuses_unauthorized) {
      throw UserError("{} answers with the status 401: the login is missing or wrong", response.host);
    }
    const auto add_number = [&](std::int64_t number) {
      Column column(Type::integer);
      column.push(number);
      row.add(std::move(column));
    };
    if (adds_body_) row.columns.push_back(one_text(take_text(response)));
    if (adds_status_) add_number(response.status);
    if (adds_time_) add_number(time);
    if (adds_headers_) row.columns.push_back(one_text(as_json(response.headers)));
  }

  std::string take_text(HttpResponse& response) const {
    TextSource source(source_of(std::move(response.body)),
                      charset_in(response.headers, effective_encoding(encoding_, context_.variables())));
    std::string text = source.read_all("the answer", 3 * max_answer_bytes);
    if (const std::optional<std::size_t> bad = meta::find_invalid_utf8(text)) {
      throw UserError(
          "the answer of {}, with the status {}, is not text in {} after {} bytes; name its encoding, or no field for "
          "it",
          response.host, response.status, source.encoding(), *bad);
    }
    return text;
  }

  const CallSettings& settings_;
  StepContext& context_;
  std::string encoding_;
  RowValue url_;
  bool adds_body_ = false;
  bool adds_status_ = false;
  bool adds_time_ = false;
  bool adds_headers_ = false;
  HttpRequest common_;
  std::unique_ptr<HttpClient> client_;
};

bool takes_body(std::string_view method) {
  return method == "POST" || method == "PUT" || method == "PATCH" || method == "DELETE";
}

struct RestSettings : CallSettings {
  void declare(meta::Form& form) {
    declare_call(form);
    form.text(method, {"method", "Method"});
    form.flag(method_is_in_field, {"dynamicMethod", "Take the method from a field"});
    form.text(method_field, {"methodFieldName", "That field", Role::field});
    form.text(body_field, {"bodyField", "Field with the body", Role::field});
    form.choice(content_type, {"applicationType", "Type of the body"},
                {{"TEXT PLAIN", "text/plain"},
                 {"XML", "application/xml"},
                 {"JSON", "application/json"},
                 {"OCTET STREAM", "application/octet-stream"},
                 {"XHTML", "application/xhtml+xml"},
                 {"FORM URLENCODED", form_type},
                 {"ATOM XML", "application/atom+xml"},
                 {"SVG XML", "application/svg+xml"},
                 {"TEXT XML", "text/xml"}});
    form.list(headers, {"headers/header", "Headers", Code{"header_"}});
    form.list(parameters, {"parameters/parameter", "Parameters of the query", Code{"parameter_"}});
    form.list(matrix, {"matrixParameters/matrixParameter", "Matrix parameters", Code{"matrix_parameter_"}});
    form.text(trust_store, {"trustStoreFile", "Trust store: JKS, PKCS #12 or PEM", Role::file_read});
    form.text(trust_store_password, {"trustStorePassword", "Its password", Role::secret});
    form.ignored({"preemptive", "Send the login without being asked"});
    if (!takes_body(method) && !(parameters.empty() && matrix.empty())) {
      form.differs("parameters", "the parameters are sent with every method; Kettle 8.1 drops them with this one");
    }
  }

  std::string method;
  bool method_is_in_field = false;
  std::string method_field;
  std::string body_field;
  std::string_view content_type = "text/plain";
  std::vector<RestItem> headers;
  std::vector<RestItem> parameters;
  std::vector<RestItem> matrix;
  std::string trust_store;
  std::string trust_store_password;
};

class Rest final : public HttpCall {
 public:
  Rest(const RestSettings& settings, StepContext& context)
      : HttpCall(settings, context, "Rest001"),
        settings_(settings),
        method_(context.expand(settings.method)),
        headers_(settings.headers, context),
        parameters_(settings.parameters, context),
        matrix_(settings.matrix, context) {
    if (settings.method_is_in_field) {
      method_field_ = RowValue::required(context.expand(settings.method_field), "the method", context);
    } else if (method_.empty()) {
      throw CannotStart("no method is named");
    }
    if (settings.method_is_in_field || takes_body(method_)) body_ = {context.expand(settings.body_field), context};
  }

 private:
  void adjust(NetworkOptions& options) const override {
    const std::string file = context().expand(settings_.trust_store);
    if (file.empty()) return;
    options.trust_store = Location::parse(file, context().variables());
    options.trust_store_password = revealed(settings_.trust_store_password, context().variables());
  }

  void complete(HttpRequest& request, const Batch& row) const override {
    const std::string& method = request.method = method_field_.is_named() ? method_field_(row) : method_;
    if (!takes_body(method) && method != "GET" && method != "HEAD" && method != "OPTIONS") {
      throw UserError("the method {:?} is not GET, POST, PUT, PATCH, DELETE, HEAD or OPTIONS", method);
    }
    // As in Kettle, the login is the proxy's if there is one.
    if (!request.proxy.host.empty()) request.login = {};
    request.offers_login = true;
    request.headers = headers_.headers(row);
    if (std::string& url = request.url; !matrix_.empty()) {
      const std::size_t end = std::min(url.find_first_of("?#"), url.size());
      const bool has_path = url.find('/', url.find("//") + 2) < end;
      url.insert(end, (has_path ? ";" : "/;") + matrix_.joined(row, {}, ';'));
    }
    add_query(request.url, parameters_.joined(row));
    if (!takes_body(method)) return;
    default_content_type(request, settings_.content_type);
    request.body = body_in(body_, row, request);
  }

  const RestSettings& settings_;
  std::string method_;
  RowValue method_field_;
  RowValue body_;
  Pairs headers_;
  Pairs parameters_;
  Pairs matrix_;
};

struct GetSettings : CallSettings {
  void declare(meta::Form& form) {
    declare_lookup(form);
    form.list(parameters, {"lookup/arg", "Parameters of the query", Code{"arg_"}});
    form.list(headers, {"lookup/header", "Headers", Code{"header_"}});
  }

  std::vector<LookupItem> parameters;
  std::vector<LookupItem> headers;
};

class HttpGet final : public HttpCall {
 public:
  HttpGet(const GetSettings& settings, StepContext& context)
      : HttpCall(settings, context, "HTTP001"),
        parameters_(settings.parameters, context),
        headers_(settings.headers, context) {}

 private:
  void complete(HttpRequest& request, const Batch& row) const override {
    add_query(request.url, parameters_.joined(row));
    request.headers = headers_.headers(row);
  }

  Pairs parameters_;
  Pairs headers_;
};

struct PostSettings : CallSettings {
  struct Argument : LookupItem {
    void declare(meta::Form& form) {
      LookupItem::declare(form);
      form.flag(is_header, {"header", "It is a header"});
    }

    bool is_header = false;
  };

  void declare(meta::Form& form) {
    declare_lookup(form);
    form.text(body_field, {"requestEntity", "Field with the body", Role::field});
    form.flag(posts_file, {"postafile", "That field names a file to send"});
    form.list(arguments, {"lookup/arg", "Form fields and headers", Code{"arg_"}});
    form.list(query, {"lookup/query", "Parameters of the query", Code{"query_"}});
    if (!query.empty() && !query_is_body()) {
      form.differs(
          "lookup/query",
          "the parameters of the query go into the URL; Kettle 8.1 drops them, or sends them in place of the body");
    }
  }

  /// Kettle 8.1 sends the query as the body. That is of use to a server only if there is no other, and its type is
  /// given.
  bool query_is_body() const {
    return !query.empty() && body_field.empty() && std::ranges::all_of(arguments, &Argument::is_header) &&
           std::ranges::any_of(arguments, [](const Argument& each) {
             return meta::equal_ignoring_ascii_case(each.name, "Content-Type");
           });
  }

  std::string body_field;
  bool posts_file = false;
  std::vector<Argument> arguments;
  std::vector<LookupItem> query;
};

class HttpPost final : public HttpCall {
 public:
  HttpPost(const PostSettings& settings, StepContext& context)
      : HttpCall(settings, context, "HTTPPOST001"),
        posts_file_(settings.posts_file),
        body_(context.expand(settings.body_field), context) {
    for (const PostSettings::Argument& each : settings.arguments)
      (each.is_header ? headers_ : form_).add(each, context);
    (settings.query_is_body() ? form_ : query_) = Pairs(settings.query, context);
  }

 private:
  void complete(HttpRequest& request, const Batch& row) const override {
    request.method = "POST";
    request.headers = headers_.headers(row);
    add_query(request.url, query_.joined(row));
    if (!body_.is_named() && !form_.empty()) {
      default_content_type(request, form_type);
      request.body = store_of(form_.joined(row, encoding()));
      return;
    }
    default_content_type(request, encoding().empty() ? "text/xml" : "text/xml; charset=" + encoding());
    request.body = posts_file_ && body_.is_named()
                       ? open_store(FileName::parse(body_(row), context().variables()), context().session())
                       : body_in(body_, row, request);
  }

  bool posts_file_;
  RowValue body_;
  Pairs headers_;
  Pairs form_;
  Pairs query_;
};

const StepRegistration<Rest, RestSettings> rest({
    .id = "Rest",
    .label = "REST client",
    .category = "Network",
    .summary = "Sends a request of any method for each row, and adds the answer, whatever its status.",
    .effect = meta::Effect::other,
});

const StepRegistration<HttpGet, GetSettings> http_get({
    .id = "HTTP",
    .label = "HTTP client",
    .category = "Network",
    .summary = "Sends a GET for each row, and adds the answer. Of the statuses, only 401 rejects the row.",
    .effect = meta::Effect::other,
});

const StepRegistration<HttpPost, PostSettings> http_post({
    .id = "HTTPPOST",
    .label = "HTTP post",
    .category = "Network",
    .summary =
        "Posts a field, a file or a form for each row, and adds the answer. Of the statuses, only 401 rejects the row.",
    .effect = meta::Effect::other,
});

}  // namespace
}  // namespace samovar::engine
