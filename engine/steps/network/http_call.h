#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/network/network.h"
#include "engine/steps/row_action.h"

/// What REST client, HTTP client and HTTP post have in common.
namespace samovar::engine {

constexpr std::string_view form_type = "application/x-www-form-urlencoded";

/// A header or parameter, and the field that holds its value.
struct NamedField {
  std::string name;
  std::string field;
};

struct HttpLookupItem : NamedField {
  void declare(meta::Form& form) {
    form.text(field, {"name", "Field", meta::Role::field});
    form.text(name, {"parameter", "Name"});
  }
};

/// Names with their fields' values.
class NamedValues {
 public:
  NamedValues() = default;
  template <typename Item>
  NamedValues(const std::vector<Item>& items, const StepContext& context) {
    for (const NamedField& item : items) add(item, context);
  }

  void add(const NamedField& item, const StepContext& context);
  bool empty() const { return pairs_.empty(); }

  std::vector<Header> headers(const Batch& row) const;

  /// `a=1&b=2`. In a query, a blank is written as a plus.
  std::string joined(const Batch& row, std::string_view encoding = {}, char separator = '&') const;

 private:
  std::vector<std::pair<std::string, RowValue>> pairs_;
};

struct HttpCallSettings {
  void declare_call(meta::Form& form);

  /// What Rest does not have.
  void declare_lookup(meta::Form& form);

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
  void open() final;

 protected:
  HttpCall(const HttpCallSettings& settings, StepContext& context, std::string error_code);

  virtual void adjust(NetworkOptions& /*options*/) const {}
  /// The request has its URL, login and proxy already.
  virtual void complete(HttpRequest& request, const Batch& row) const = 0;

  const StepContext& context() const { return context_; }
  const std::string& encoding() const { return encoding_; }

  /// A Binary as it is, and text in the charset that the request declares.
  std::shared_ptr<const ByteStore> body_in(const RowValue& field, const Batch& row, const HttpRequest& request) const;
  static void default_content_type(HttpRequest& request, std::string_view type);
  static void add_query(std::string& url, std::string_view query);

 private:
  void act(Batch& row) final;

  std::string take_text(HttpResponse& response) const;

  const HttpCallSettings& settings_;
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

}  // namespace samovar::engine
