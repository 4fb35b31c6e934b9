#include <catch2/catch.hpp>

#include "auth/digest.h"
#include "auth/password.h"
#include "auth/rights.h"
#include "auth/sealing_key.h"
#include "auth/throttle.h"
#include "meta/path.h"
#include "tests/support/scratch.h"

namespace samovar::auth {
namespace {

using namespace std::chrono_literals;
using meta::Path;

TEST_CASE("passwords are salted Argon2id, at the stated cost") {
  const std::string hash = hash_password("pässword");
  CHECK(hash.starts_with("$argon2id$v=19$m=19456,t=2,p=1$"));
  CHECK(hash != hash_password("pässword"));
  CHECK(verify_password(hash, "pässword"));
  CHECK_FALSE(verify_password(hash, "password"));
  CHECK_FALSE(verify_password("", ""));
}

TEST_CASE("SHA-256 gives the standard's example") {
  CHECK(to_hex(sha256("abc")) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_CASE("a right holds at and below its directory, and nowhere else") {
  const Access access("maria", {{"/sales", Rights::of({Right::read})}, {"/hr", Rights::of({Right::admin})}});
  CHECK(access.allows(Right::read, Path("/Sales")));
  CHECK(access.allows(Right::read, Path("/sales/daily/a.ktr")));
  CHECK(access.allows(Right::secrets, Path("/hr/a.kdb")));
  CHECK_FALSE(access.allows(Right::write, Path("/sales/a.ktr")));
  CHECK_FALSE(access.allows(Right::read, Path("/sales2")));
  CHECK_FALSE(access.allows(Right::read, Path("/sales/../finance")));
  CHECK_THROWS_WITH(access.require(Right::admin, Path()), "maria lacks the right 'admin' on /");
  // What a grant on a deleted directory becomes.
  CHECK_FALSE(Access("maria", {{"", Rights::of({Right::admin})}}).allows(Right::read, Path("/a")));
}

TEST_CASE("sealed bytes open only unchanged, with their key and context") {
  const SealingKey key = SealingKey::generate();
  const std::string plain = GENERATE("", "a secret");
  const std::string sealed = key.seal(plain, "row 1");
  CHECK(key.open(sealed, "row 1") == plain);
  CHECK(sealed != key.seal(plain, "row 1"));
  CHECK_FALSE(key.open(sealed, "row 2"));
  CHECK_FALSE(SealingKey::generate().open(sealed, "row 1"));
  for (std::size_t index = 0; index < sealed.size(); ++index) {
    std::string changed = sealed;
    changed[index] ^= 1;
    CHECK_FALSE(key.open(changed, "row 1"));
    CHECK_FALSE(key.open(sealed.substr(0, index), "row 1"));
  }
}

TEST_CASE("a key file is made once, for its owner only") {
  const tests::Scratch scratch;
  const std::filesystem::path file = scratch.path() / "key";
  CHECK_FALSE(SealingKey::read(file));
  const std::string fingerprint = SealingKey::read_or_create(file).fingerprint();
  CHECK(SealingKey::read_or_create(file).fingerprint() == fingerprint);
  CHECK(std::filesystem::status(file).permissions() == std::filesystem::perms(0600));
  CHECK(SealingKey::read(scratch.write("crlf", scratch.read("key").substr(0, 64) + "\r\n"))->fingerprint() ==
        fingerprint);
  CHECK_THROWS_WITH(SealingKey::read_or_create(scratch.write("short", "abcd\n")), Catch::Contains("is not a key"));
}

TEST_CASE("failed logins make their own address wait, for longer each time") {
  LoginThrottle throttle;
  const LoginThrottle::Time start;
  for (int count = 0; count < 5; ++count) {
    CHECK(throttle.wait("admin", "here", start) == 0s);
    throttle.failed("admin", "here", start);
  }
  CHECK(throttle.wait("admin", "here", start) == 1s);
  CHECK(throttle.wait("admin", "there", start) == 0s);
  CHECK(throttle.wait("guest", "here", start) == 0s);
  throttle.failed("admin", "here", start + 1s);
  CHECK(throttle.wait("admin", "here", start + 1s) == 2s);

  SECTION("success forgets them") {
    throttle.succeeded("admin", "here");
    CHECK(throttle.wait("admin", "here", start + 1s) == 0s);
  }
  SECTION("so does time") {
    throttle.failed("admin", "here", start + 1h);
    CHECK(throttle.wait("admin", "here", start + 1h) == 0s);
  }
  SECTION("one user who keeps failing does not shut out the others") {
    for (auto time = start; time < start + 24h; time += 5min) throttle.failed("admin", "here", time);
    CHECK(throttle.wait("guest", "here", start + 24h - 5min) == 0s);
  }
  SECTION("trying many users counts too") {
    for (int user = 0; user < 100; ++user) throttle.failed(std::to_string(user), "here", start);
    CHECK(throttle.wait("guest", "here", start) == 5min);
  }
}

}  // namespace
}  // namespace samovar::auth
