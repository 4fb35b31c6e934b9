#include "engine/network/mailing.h"

#include <set>

#include <fmt/chrono.h>

#include "engine/files/file_changes.h"
#include "engine/files/temporary_folder.h"
#include "engine/runtime/variables.h"
#include "engine/text/escapes.h"
#include "meta/error.h"

namespace samovar::engine {

void MailSettings::Image::declare(meta::Form& form) {
  form.text(file, {"image_name", "Image", meta::Role::file_read, meta::Code{"embeddedimage"}});
  form.text(content_id, {"content_id", "Its id, for cid: in the text", meta::Code{"contentid"}});
}

void MailSettings::declare(meta::Form& form, meta::Role role) {
  form.text(server, {"server", "SMTP server", role});
  form.text(port, {"port", "Port", role});
  form.flag(logs_in, {"use_auth", "Log in"});
  form.text(user, {"auth_user", "User", role});
  form.text(password, {"auth_password", "Password", meta::Role::secret});
  form.flag(is_secure, {"use_secure_auth", "Encrypt the connection"});
  form.choice(tls, {"secureconnectiontype", "SSL: from the start; TLS: by STARTTLS"},
              {{"SSL", Tls::from_start}, {"TLS", Tls::upgrade}});
  form.text(to, {"destination", "To", role});
  form.text(copy_to, {"destinationCc", "Cc", role});
  form.text(blind_copy_to, {"destinationBCc", "Bcc", role});
  form.text(sender, {"replyto", "Sender's address", role});
  form.text(sender_name, {"replytoname", "Sender's name", role});
  form.text(reply_to, {"replyToAddresses", "Reply to", role});
  form.text(subject, {"subject", "Subject", role});
  form.text(comment, {"comment", "Comment", role});
  form.text(contact_person, {"contact_person", "Person to contact", role});
  form.text(contact_phone, {"contact_phone", "Their telephone number", role});
  form.flag(includes_date, {"include_date", "Put the date in the text"});
  form.flag(only_comment, {"only_comment", "Send only the comment"});
  form.flag(is_html, {"use_HTML", "The text is HTML"});
  form.text(encoding, {"encoding", "Encoding of HTML"});
  form.flag(has_priority, {"use_Priority", "Set a priority"});
  form.text(priority, {"priority", "Priority"});
  form.text(importance, {"importance", "Importance"});
  form.text(sensitivity, {"sensitivity", "Sensitivity"});
  form.flag(zips, {"zip_files", "Attach the files as one zip file"});
  form.text(zip_name, {"zip_name", "Its name"});
  form.list(images, {"embeddedimages/embeddedimage", "Embedded images"});
}

MailServer MailSettings::server_at(std::string host, std::string_view port_text, Login login) const {
  const Tls used = is_secure ? tls : Tls::none;
  return {std::move(host), port_number(port_text, used == Tls::from_start ? 465 : 25), used,
          logs_in ? std::move(login) : Login()};
}

Mail MailSettings::blank_mail() const {
  Mail mail{.is_html = is_html, .encoding = is_html ? encoding : ""};
  if (has_priority) {
    const char* rank = priority == "low" ? "3" : priority == "normal" ? "2" : "1";
    mail.headers = {{"X-Priority", rank}, {"Importance", importance}, {"Sensitivity", sensitivity}};
  }
  return mail;
}

std::string MailSettings::date_lines(std::string_view line_end) {
  return fmt::format("Message date: {0}{1}{1}", mail_time(std::chrono::system_clock::now()), line_end);
}

std::string MailSettings::contact_lines(std::string_view person, std::string_view phone,
                                        std::string_view line_end) const {
  if (only_comment || (person.empty() && phone.empty())) return "";
  return fmt::format(
      "Contact information :{0}---------------------{0}Person to contact : {1}{0}Telephone number  : {2}{0}{0}",
      line_end, as_text(person), as_text(phone));
}

std::string MailSettings::as_text(std::string_view text) const {
  if (!is_html) return std::string(text);
  std::string escaped;
  append_escaped_html(text, escaped);
  return escaped;
}

std::string mail_time(std::chrono::system_clock::time_point time) {
  return fmt::format("{:%Y/%m/%d %H:%M:%S}.{:03}", fmt::localtime(std::chrono::system_clock::to_time_t(time)),
                     time.time_since_epoch() / std::chrono::milliseconds(1) % 1000);
}

Attachment& Attacher::add(const FileInfo& file, std::string name) {
  Attachment& attachment = mail_.attachments.emplace_back(Attachment{std::move(name)});
  read_in_pieces(file, session_, stop_, [&](std::string_view piece) {
    bytes_ += piece.size();
    if (bytes_ > max_attached_bytes) {
      throw UserError("with {}, the attachments are over the limit of {} MiB", attachment.name,
                      max_attached_bytes >> 20);
    }
    attachment.bytes += piece;
  });
  return attachment;
}

void Attacher::attach(const FileInfo& file) {
  add(file, file.name.short_name());
  log_.basic("Added file '{}' to the mail message.", file.name.shown());
}

void Attacher::attach_zipped(const std::vector<FileInfo>& files, std::string_view zip_name) {
  if (files.empty()) return;
  const TemporaryFolder folder;
  const Location place{folder.path() + "/attachments.zip"};
  OutputFile zip(place, {.compression = Compression::zip});
  std::set<std::string> names;
  for (const FileInfo& file : files) {
    const std::string short_name = file.name.short_name();
    std::string name = short_name;
    for (int number = 2; !names.insert(name).second; ++number) name = fmt::format("{}_{}", number, short_name);
    zip.begin_member(name, file.size >= std::int64_t{1} << 31, file.modified);
    read_in_pieces(file, session_, stop_, [&](std::string_view piece) { zip.write(piece); });
    log_.basic("Added file '{}' to the mail message in a zip archive.", file.name.shown());
  }
  zip.commit();
  const std::string_view name = zip_name.substr(zip_name.find_last_of("/\\") + 1);
  add(inspect({place}, session_), std::string(name.empty() ? "attachments.zip" : name));
}

void Attacher::embed(const MailSettings::Image& image, const Variables& variables) {
  if (image.file.empty()) return;
  const FileInfo file = inspect(FileName::parse(variables.expand(image.file), variables), session_);
  if (!file.exists || file.is_folder) {
    log_.error("The mail goes without the image {}, which is not a file.", file.name.shown());
    return;
  }
  add(file, file.name.short_name()).content_id = variables.expand(image.content_id);
}

}  // namespace samovar::engine
