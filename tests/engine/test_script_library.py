"""Kettle's functions, compatibility mode's values, and the look-alikes of Java's classes."""
import datetime
import os
import random
import sqlite3
import unittest

from flows import write
from scripts import ONE_ROW, Scripts, given, script
from servers import SmtpSink

# What Rhino gives on Java, with Java 8's locale data, in Europe/Berlin.
JAVA = r"""
S("a.b..c..").split("\\.").join("|") → a|b||c
S("a.b..c..").split("\\.", -1).join("|") → a|b||c||
S("a,b,c").split(",", 2).join("|") → a|b,c
S("abc").split("").join("|") → a|b|c
S(",a").split(",").length + S("").split(",").length → 3
S("a.b.a").replace("a", "$&") → $&.b.$&
S("a1b22").replaceAll("(\\d+)", "<$1>") + S("aaa").replaceFirst("a", "b") → a<1>b<22>baa
S("abc").charAt(1) + S(" é ").trim().length() → 99
S("abc").substring(2, 9) → !
S("ab") == S("a").concat("b") → true
[S("a") == new java.lang.String("a"), S("a") != (S("a")), eval('S("a") == [S("a")][0]'), S("a") == S("a").length()] → true,false,true,false
(function (i, o) { return [0 == i++, i == o.n + 1, 1 == o.f(S("a") == o.s), "number" == typeof i]; })(0, {n: 0, s: S("a"), f: Number}) → true,true,true,true
S("ab") != S("ac") && S("1") == 1 && S("x") == "x" → true
S("abc").slice(-2) + S("abc").toUpperCase().indexOf("C") + S("abc").match(/b/)[0] → bc2b
[S("ab").matches("a"), S("Ab").equalsIgnoreCase("aB"), S("a").compareTo("d"), S("hello").hashCode()] → false,true,-3,99162322
new java.lang.String(S("é€").getBytes("ISO-8859-1"), "ISO-8859-1") → é?
S("é").getBytes("UTF-8")[0] → -61
java.lang.String.valueOf(2) + new java.lang.StringBuffer("x").append(1.5).append("yz").reverse() → 2.0zy5.1x
java.lang.String.format("%,.2f|%08.3f|%+d|%-3s|%2$s|%X%%", 1234567.005, -2.5, new java.lang.Long(4), "a", new java.lang.Integer(-2)) → 1,234,567.01|-002.500|+4|a  |-2.5|FFFFFFFE%
java.lang.String.format(java.util.Locale.GERMANY, "%,.1f", 1234.56) → 1.234,6
java.lang.Integer.parseInt("-7f", 16) + java.lang.Integer.MAX_VALUE → 2147483520
java.lang.Integer.parseInt("1.5") → !1.5
java.lang.Integer.parseInt("2147483648") → !2147483648
new java.lang.Long("9007199254740993").toString() → 9007199254740993
java.lang.Integer.toBinaryString(5) + java.lang.Double.parseDouble(" 1e3 ") → 1011000
java.lang.Double.parseDouble("") → !
[java.lang.Math.rint(2.5), java.lang.Math.floorMod(-1, 3), java.lang.Boolean.parseBoolean("TRUE")] → 2,2,true
D("1.10").add(D("2.205")).multiply(D("-2")) → -6.610
D("10").divide(D("3"), 4, java.math.RoundingMode.HALF_UP) + " " + D("1").divide(D("8")) → 3.3333 0.125
D("1").divide(D("3")) → !
[0, 1, 2, 3, 4, 5, 6].map(function (mode) { return D("-2.5").setScale(0, mode); }) → -3,-2,-2,-3,-3,-2,-2
new java.math.BigDecimal(1.005).setScale(2, java.math.BigDecimal.ROUND_HALF_UP) → 1.00
[D("1.500").stripTrailingZeros(), D("1E+3").toPlainString(), D("2.0").compareTo(D("2")), D("0.05").negate()] → 1.5,1000,0,-0.05
at("2024-07-01 13:05") → Mon Jul 01 13:05:00 CEST 2024
iso(new java.util.Date(124, 0, 32)) + " " + at("0001-01-01 00:00").getYear() → 2024-02-01 00:00 -1899
java.sql.Timestamp.valueOf("2024-02-29 01:02:03.000000450") → 2024-02-29 01:02:03.00000045
java.text.DateFormat.getDateInstance(java.text.DateFormat.FULL, new java.util.Locale("en", "us")).format(at("2024-03-05 14:07")) → Tuesday, March 5, 2024
java.text.DateFormat.getDateInstance(1, new java.util.Locale("pt", "BR")).format(at("2024-03-05 14:07")) → 5 de Março de 2024
java.text.DateFormat.getDateTimeInstance(2, 3, java.util.Locale.GERMANY).format(at("2024-03-05 14:07")) → 05.03.2024 14:07
java.text.SimpleDateFormat("D ww", java.util.Locale.FRANCE).format(at("2021-01-02 00:00")) → 2 53
changed("2024-01-31 10:00", function (c) { c.set(c.MONTH, 1); c.set(c.DATE, 1); }) → 2024-02-01 10:00
changed("2024-01-31 10:00", function (c) { c.add(c.MONTH, 1); c.add(c.YEAR, 1); }) → 2025-02-28 10:00
changed("2024-03-30 12:00", function (c) { c.add(c.DAY_OF_YEAR, 1); c.add(c.HOUR, -24); }) → 2024-03-30 11:00
changed("2024-03-06 15:00", function (c) { c.set(c.DAY_OF_WEEK, c.SUNDAY); c.set(c.HOUR, 1); }) → 2024-03-03 13:00
changed("2024-02-06 15:00", function (c) { c.set(c.DATE, c.getActualMaximum(c.DAY_OF_MONTH)); }) → 2024-02-29 15:00
changed("1582-10-04 00:00", function (c) { c.add(c.DATE, 1); c.set(c.MINUTE, 5); }) → 1582-10-15 00:05
changed("2024-02-06 15:00", function (c) { c.setLenient(false); c.set(2023, 1, 29); }) → !
[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 16].map(function (field) { return new java.util.GregorianCalendar(2023, 8, 30, 13, 0).get(field); }) → 2023,8,39,5,30,273,7,5,1,1,13,3600000
java.util.Calendar.getInstance(java.util.Locale.GERMANY).getFirstDayOfWeek() → 2
java.util.TimeZone.getTimeZone("America/New_York").getOffset(at("2024-07-01 00:00").getTime()) / 3600000 → -4
new java.text.DecimalFormat("#,##0.00", new java.text.DecimalFormatSymbols(java.util.Locale.ITALY)).format(1234.565) → 1.234,57
java.net.URLEncoder.encode("a b&é~*", "UTF-8") + java.net.URLDecoder.decode("+%C3%A9", "UTF-8") → a+b%26%C3%A9%7E* é
java.util.Base64.getEncoder().encodeToString(S("é?>").getBytes("UTF-8")) → w6k/Pg==
new java.lang.String(codec.binary.Hex.encodeHex(S("é").getBytes("UTF-8"))) + codec.digest.DigestUtils.md5Hex("a") → c3a90cc175b9c0f1b6a831c399e269772661
java.util.UUID.nameUUIDFromBytes(S("a").getBytes()) → 0cc175b9-c0f1-36a8-b1c3-99e269772661
org.jsoup.Jsoup.parse("<p title='a>b'>1 < <b>t</b>wo&amp;</p><script>x</script><!-- y -->z<br>!").text() → 1 < two& z !
(function (list) { list.add("b"); list.add(0, S("a")); list.remove("b"); return list + list.contains("a"); })(new java.util.ArrayList()) → [a]true
(function (map) { map.put(S("k"), "v"); return [map.get("k").length(), map.get("x") === null, map]; })(new java.util.HashMap()) → 1,true,{k=v}
"""
JAVA_START = """
var codec = Packages.org.apache.commons.codec, minutes = new java.text.SimpleDateFormat("yyyy-MM-dd HH:mm");
function S(text) { return new java.lang.String(text); }
function D(text) { return new java.math.BigDecimal(text); }
function at(text) { return minutes.parse(text); }
function iso(date) { return minutes.format(date); }
function changed(text, change) {
  var calendar = java.util.Calendar.getInstance();
  calendar.setTime(at(text));
  change(calendar);
  return iso(calendar.getTime());
}
"""


class Library(Scripts):
    def test_java_classes(self):
        self.environment["TZ"] = "Europe/Berlin"
        self.assert_values(JAVA, start=JAVA_START)

    def test_imports_and_kettles_own_classes(self):
        self.assert_values("""
            new SimpleDateFormat("yyyy").format(new Date(0)) + new ArrayList().size() + new Date(0).getFullYear() → 197001970
            Encr.encryptPasswordIfNotUsingVariables("password") → Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde
            Encr.decryptPassword(Encr.encryptPassword("pä")) + Encr.decryptPasswordOptionallyEncrypted("x") → päx
            Packages["java"].io["File"] → !the Java class java.io.File is not supported
            java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone("UTC")) → undefined
            java.util.TimeZone.setDefault(java.util.TimeZone.getTimeZone("Asia/Tokyo")) → !start it with TZ=Asia/Tokyo
            java.util.UUID.randomUUID().equals(java.util.UUID.randomUUID()) → false
            """, start="importPackage(java.util); importPackage(Packages.java.text);"
                       "importClass(org.pentaho.di.core.encryption.Encr);")

    def test_text_functions(self):
        self.assert_values(r"""
            lpad("7", "ab", 4) + rpad(7, "0", 2) → abab770
            lpad("7", "", 4) → !lpad: the filler is empty
            lpad("7", 4) → !lpad takes 3 arguments, not 2
            replace("a$b", "\\$", "\\$\\$", "a", "") + replace("", "^$", "empty") + replace("ab", "x*", "-") → $$bempty-a-b-
            replace("a", "(", "") → !replace:
            substr("abc", 3) + substr("abc", 1, -1) + substr("abc", 1, 9) → bc
            substr("abc", -1) → !has no part
            [LuhnCheck("79927398713"), LuhnCheck("79927398710"), LuhnCheck("7x"), LuhnCheck(null)] → true,false,false,false
            [isMailValid("a@b.c"), isMailValid("a"), isCodepage("é", "US-ASCII"), isCodepage("é", "UTF-8")] → true,false,false,true
            protectXMLCDATA("a") + unEscapeXml("&lt;") + initCap(null) + trunc(-2.5) → <![CDATA[a]]><null-2
            str2RegExp("a", "(a)(b)?") + "|" + decode(one, "1", "text", 1, "number") → a,|number
            num2str(1234.5, "#,##0.0", "FR") → 1\u00a0234,5
            num2str(1, "0", "xx") → !there is no locale 'xx'
            [str2num("12 kg"), str2num(null), upper(undefined) === undefined] → 12,NaN,true
            str2num("") → !an empty text
            """.replace(r"\u00a0", "\u00a0"))

    def test_date_functions(self):
        self.assert_values("""
            date2str(d) + " " + date2str(str2date("3/5/24 2:07 PM"), "yyyyMMddHHmm") → 2/29/24 12:00 AM 202403051407
            date2str(str2date("2023-02-30", "yyyy-MM-dd"), "d MMMM", "DE") → 2 März
            date2str(getFiscalDate(d, "01.07."), "yyyy-MM-dd") → 2024-08-31
            date2str(dateAdd(d, "Y", 1), "yyyy-MM-dd") + " " + dateDiff(d, dateAdd(d, "w", -2), "w") → 2025-02-28 -2
            [getDayNumber(d, "wm"), year(new Date(2020, 5, 1)), new Date(d).getFullYear()] → 5,2020,2024
            dateAdd(d, "minute", 1) → !'minute' is none of the units
            dateAdd(d, "d", 1e300) → !out of range
            year("2024") → !year: '2024' is not a date
            truncDate(d, 6) → !from 0 to 5
            date2str(d, "H", "en", "Mars/Olympus") → !Mars/Olympus
            """, given({"d": {"type": "Date", "format": "yyyy-MM-dd"}}, ["2024-02-29"]))

    def test_javascripts_dates_keep_the_systems_local_time(self):
        # Mexico gave up summer time in 2022, which ICU 72 does not know.
        self.environment["TZ"] = "America/Mexico_City"
        self.assert_values("""
            date2str(new Date(2024, 6, 1), "yyyy-MM-dd HH:mm") + date2str(new Date("2024/07/01 08:30"), " HH:mm") → 2024-07-01 00:00 08:30
            [new Date(Date.UTC(2024, 6, 1)).getHours(), new Date(2021, 6, 1).getTimezoneOffset()] → 18,300
            new Date(new Date(2024, 0, 31, 5).setMonth(6)) → Wed Jul 31 2024 05:00:00 GMT-0600 (CST)
            ["2024-07-01", "2024-07-01T02:00:00+02:00", "2024-06-30T18:00", "Jul 1 2024 00:00 GMT"].map(Date.parse) → 1719792000000,1719792000000,1719792000000,1719792000000
            [new Date(NaN), new Date("no").getDate(), new Date(NaN).setHours(1), new Date(0) instanceof Date] → Invalid Date,NaN,NaN,true
            """)

    def test_working_days_against_counting_them(self):
        chance = random.Random(6)
        cases = [(datetime.date(2024, 1, 1) + datetime.timedelta(chance.randrange(366)), chance.randint(-30, 30))
                 for _ in range(200)]
        expected = []
        for start, count in cases:
            step = datetime.timedelta(1 if count > 0 else -1)
            working = [day for day in (start + step * number for number in range(1, 60)) if day.weekday() < 5]
            between = sum((start + step * number).weekday() < 5 for number in range(1, abs(count) + 1))
            expected.append([start, count, [start, *working][abs(count)], between])
        self.environment["TZ"] = "Europe/Berlin"
        text = """var moved = date2str(dateAdd(start, "wd", count), "yyyy-MM-dd");
                  var between = dateDiff(start, dateAdd(start, "d", count), "wd");"""
        self.draw([given({"start": {"type": "Date", "format": "yyyy-MM-dd"}, "count": "Integer"}, *cases),
                   script(text, {"moved": "String", "between": "Integer"}), write()])
        self.assert_gives(expected)

    def test_values_of_compatibility_mode(self):
        fields = {"s": {"type": "String", "length": 6}, "i": {"type": "Integer", "length": 4}, "n": "Number",
                  "g": "BigNumber", "d": {"type": "Date", "format": "yyyy-MM-dd"}, "none": "String"}
        self.assert_values("""
            "[" + s + "|" + i + "|" + n + "|" + g + "|" + d + "|" + none + "]" → [Ana   | 0042|-2.5|0.1|2024/01/31 00:00:00.000|]
            [n.getString(), i.getString(), n.getInteger(), s.getNumber(), i * 2, none.getDate()] → -2.5,42,-2,0,84,
            s.Clone().upper().lpad(5, "xy").getString() + s.Clone().rpad(2).getString() + s.getString() → xyANAAnAna
            s.Clone().plus("!").replace("a", "$").rightstr(3).leftstr(2).byteToHexEncode().getString() → 6E24
            i.Clone().divide(5).plus(1).multiply(1.5).getNumber() → 13.5
            g.Clone().plus(0.2).multiply(3).getBigNumber() → 0.9
            [n.Clone().abs().power(2).round(1).getNumber(), n.Clone().floor().mod(2).getNumber()] → 6.2,1
            d.Clone().add_months(-2).dat2str("d.M.yy") + " " + d.Clone().add_days(1).last_day().dat2str("d.M") → 30.11.23 29.2
            n.Clone().num2str("0.00", ",").str2num("0.0", ",").getNumber() → -2.5
            [none.Clone().upper().isNull(), none.Clone().nvl(i).getInteger(), i.Clone().greater(n).getBoolean()] → true,42,true
            [s.equals("ANA "), s.getString() == row.searchValue("S").getString(), row.getValue(1).getTypeDesc()] → true,true,Integer
            s.Clone().sqrt() → !s is not a number
            """, given(fields, ["Ana", 42, -2.5, "0.1", "2024-01-31", ""]), compatible="Y")

    def test_files(self):
        self.write({"in/a.txt": b"\xef\xbb\xbfZo\xc3\xab", "in/latin.txt": b"Zo\xeb", "in/b.txt": "old",
                    "in/lib.js": "\ufefffunction twice(x) {\r\n  for each (var y in [x]) return 2 * y.length;\r\n}"})
        os.utime(self.folder / "in/a.txt", (86400, 86400))
        self.assert_values("""
            loadFileContent("in/a.txt") + loadFileContent("in/latin.txt", "ISO-8859-1") → ZoëZoë
            loadFileContent("in/latin.txt") → !latin.txt is not in the encoding UTF-8
            loadFileContent("in/none.txt") → !none.txt
            [isFile("in"), isFolder("in"), fileExists("in"), getShortFilename("none"), getFileSize("none")] → false,true,false,,0
            getParentFoldername("in/a.txt").endsWith("/in") + getLastModifiedTime("in/a.txt", "yyyy-MM-dd") → true1970-01-02
            (touch("in/a.txt"), touch("in/empty"), getLastModifiedTime("in/a.txt", "yyyy") > 2000) → true
            (copyFile("in/a.txt", "in/b.txt", false), moveFile("in/a.txt", "in/deep/c.txt", true), deleteFile("in/latin.txt")) → undefined
            (appendToFile("in/b.txt", "東"), appendToFile("in/b.txt", 1)) → undefined
            (LoadScriptFile("in/lib.js"), twice("ab")) → 4
            twice(null) → !null is not an object
            execProcess("echo a;b  $HOME") → a;b $HOME
            execProcess("no-such-program") → !no-such-program
            resolveIP("127.0.0.1", "Host") → -
            """)
        (self.folder / "in/lib.js").unlink()
        self.assertEqual(self.files("in"), {"b.txt": "old東1", "deep/c.txt": "\ufeffZoë", "empty": ""})

    def test_fire_to_db(self):
        with sqlite3.connect(self.folder / "shop.db") as database:
            database.executescript("create table t (id integer, name text); insert into t values (9007199254740993, 'é'), (2, null)")
        connection = {"name": "db", "type": "SQLITE", "database": str(self.folder / "shop.db")}
        text = """var found = fireToDB("db", "select id, name from t order by id").join("|");
                  try { fireToDB("db", "select nothing"); } catch (error) { var refusal = /^fireToDB: /.test(error.message); }"""
        self.draw([ONE_ROW, script(text, {"found": "String", "refusal": "Boolean"}), write()], connection=connection)
        self.assert_gives([[1, "2,|9007199254740993,é", "Y"]])

    def test_send_mail(self):
        smtp = self.enterContext(SmtpSink())
        send = f'sendMail("127.0.0.1:{smtp.port}", "Etl <etl@example.org>", '
        self.assert_values(rf"""
            {send}"a@example.org\r\nBcc: x@example.org", "s", "b") → !holds a line break
            {send}"a@example.org, b@example.org", "Größe der Lieferung", "Zoë\n.\n") → undefined
            """)
        [mail] = smtp.mails
        self.assertEqual((mail.sender, mail.recipients), ("etl@example.org", ["a@example.org", "b@example.org"]))
        self.assertEqual((mail.message["Subject"], mail.message.get_content()), ("Größe der Lieferung", "Zoë\r\n.\r\n"))


if __name__ == "__main__":
    unittest.main()
