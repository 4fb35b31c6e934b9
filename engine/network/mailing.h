#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "engine/files/input_file.h"
#include "engine/network/network.h"
#include "engine/runtime/log.h"
#include "meta/settings.h"

/// What the step Mail and the entry MAIL share.
namespace samovar::engine {

constexpr std::size_t max_attached_bytes = std::size_t{128} << 20;

struct MailSettings {
  struct Image {
    void declare(meta::Form& form);

    std::string file;
    std::string content_id;
  };

  /// The texts from `server` to `contact_phone` have this role: in the step, they name fields.
  void declare(meta::Form& form, meta::Role role);

  /// The arguments are what the settings of their names come to.
  MailServer server_at(std::string host, std::string_view port_text, Login login) const;
  /// With the format and priority set.
  Mail blank_mail() const;
  /// The parts of the text that follow the comment, as Kettle words them. Each line ends in `line_end`.
  static std::string date_lines(std::string_view line_end);
  std::string contact_lines(std::string_view person, std::string_view phone, std::string_view line_end) const;
  /// Escaped, if the mail is HTML.
  std::string as_text(std::string_view text) const;

  std::string server;
  std::string port;
  std::string user;
  std::string to;
  std::string copy_to;
  std::string blind_copy_to;
  std::string sender;
  std::string sender_name;
  std::string reply_to;
  std::string subject;
  std::string comment;
  std::string contact_person;
  std::string contact_phone;

  std::string password;
  bool logs_in = false;
  bool is_secure = false;
  Tls tls = Tls::from_start;
  bool includes_date = false;
  bool only_comment = false;
  bool is_html = false;
  std::string encoding;
  bool has_priority = false;
  std::string priority;
  std::string importance;
  std::string sensitivity;
  bool zips = false;
  std::string zip_name;
  std::vector<Image> images;
};

/// Kettle's `yyyy/MM/dd HH:mm:ss.SSS`.
std::string mail_time(std::chrono::system_clock::time_point time);

/// Reads files into a mail. Throws UserError past `max_attached_bytes`, or on a stop.
class Attacher {
 public:
  Attacher(Mail& mail, const Session& session, const Log& log, std::stop_token stop)
      : mail_(mail), session_(session), log_(log), stop_(std::move(stop)) {}

  void attach(const FileInfo& file);
  void attach_zipped(const std::vector<FileInfo>& files, std::string_view zip_name);
  /// One that is missing is logged, and the mail goes without it.
  void embed(const MailSettings::Image& image, const Variables& variables);

 private:
  Attachment& add(const FileInfo& file, std::string name);

  Mail& mail_;
  const Session& session_;
  const Log& log_;
  std::stop_token stop_;
  std::size_t bytes_ = 0;
};

}  // namespace samovar::engine
