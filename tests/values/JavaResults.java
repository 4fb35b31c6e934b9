import java.math.*;
import java.text.*;
import java.util.*;
import java.util.function.*;
import org.apache.commons.codec.language.*;
import org.apache.commons.lang.*;

/**
 * Prints java_results.tsv: what Java makes of seeded random values. With Java 17, and Debian's libcommons-codec-java
 * and libcommons-lang-java on the class path:
 *
 * <pre>java -Djava.locale.providers=COMPAT -Dfile.encoding=UTF-8 JavaResults.java 2 > java_results.tsv</pre>
 *
 * The argument is the number of values for each mask or function. COMPAT gives the names of Java 8.
 */
public class JavaResults {
  static final String[] NUMBER_MASKS = {
    "#", "0", "#.#", "#.##", ".##", "#.00", "0.00", "0.", "00000.000", "####0.0#########", "#,##0.00", "#,##,###",
    "0,000,000", " 000;-000", "$#,##0.00;($#,##0.00)", "#.#%", "0.0‰", "¤ 0.00", "'#'0 'o''clock'", "0.00;0.00-",
    "000-000", "0.00000000000000000000", "0.###E0", "00.##E00", "##0.##E0", ".00E0", "#E0"};
  static final String[] DATE_MASKS = {
    "yyyy-MM-dd", "yyyyMMdd", "yyyy/MM/dd HH:mm:ss.SSS", "yyyyMMddHHmmssSSS", "d.M.yyyy H:m:s S", "HH:mm:ss",
    "EEE, d MMM yyyy hh:mm a", "EEEE d MMMM yyyy", "yyyy-DDD kk:mm", "YYYY-'W'ww-u", "yyyy MM W E K a", "yyyy MM F E",
    "yyyy-MM-dd'T'HH:mm:ssXXX", "yyyy-MM-dd HH:mm Z", "yyyy-MM"};
  static final String[] ZONES = {"UTC", "Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "PST", "GMT+5:30"};
  static final String[] LOCALES = {"en_US", "en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "pt_BR", "nl_NL"};
  static final String[] SYLLABLES = ("A E I O U Y A E I O B C D F G H J K L M N P Q R S T V W X Z CH SCH GH GN TH TT "
      + "CC CZ SC SH PH MB DG LL WH WR KN IA IO ER AU JOSE MC WICZ UMB ACH SUGAR CAESAR ORCHES ISL EIM ANGER").split(" ");
  static final Random random = new Random(1);

  static <T> T any(T[] choices) { return choices[random.nextInt(choices.length)]; }

  static void print(String what, String format, String options, Object input, Supplier<Object> result) {
    Object value;
    try {
      value = result.get();
    } catch (RuntimeException failure) {
      value = "error";
    }
    System.out.println(String.join("\t", what, format, options, input.toString(), value.toString()));
  }

  static BigDecimal decimal(int mostBits) {
    BigDecimal size = new BigDecimal(new BigInteger(random.nextInt(mostBits), random), random.nextInt(9));
    if (random.nextInt(4) == 0) size = size.add(BigDecimal.valueOf(5, size.scale() + 1));
    return random.nextBoolean() ? size : size.negate();
  }

  /** Sometimes with one digit changed, added or dropped. */
  static String damaged(String text) {
    int place = random.nextInt(text.length());
    if (random.nextBoolean() || !Character.isDigit(text.charAt(place))) return text;
    return text.substring(0, place) + any(new String[] {"", "0", "3", "9", "13"}) + text.substring(place + 1);
  }

  static Object parsed(Format format, String text, boolean whole) {
    ParsePosition position = new ParsePosition(0);
    Object value = format.parseObject(text, position);
    return Objects.requireNonNull(whole && position.getIndex() < text.length() ? null : value);
  }

  static void numbers(String mask) {
    DecimalFormat format = new DecimalFormat(mask, DecimalFormatSymbols.getInstance(Locale.US));
    BigDecimal big = decimal(140);
    long integer = random.nextLong() >> random.nextInt(64);
    double number = random.nextInt(3) == 0 ? random.nextGaussian() * Math.pow(10, random.nextInt(24) - 10)
                                           : decimal(30).doubleValue();
    print("write BigNumber", mask, "", big.toPlainString(), () -> format.format(big));
    print("write Integer", mask, "", integer, () -> format.format(integer));
    print("write Number", mask, "", number, () -> format.format(number));
    String text = format.format(number);
    print("read Number", mask, "", text, () -> ((Number) parsed(format, text, true)).doubleValue());
  }

  static void dates(String mask) {
    String zone = any(ZONES);
    String locale = any(LOCALES);
    boolean lenient = random.nextBoolean();
    String options = zone + " " + locale + (lenient ? " lenient" : " strict");
    SimpleDateFormat format = new SimpleDateFormat(mask, Locale.forLanguageTag(locale.replace('_', '-')));
    format.setTimeZone(TimeZone.getTimeZone(zone));
    format.setLenient(lenient);
    long time = (long) (random.nextGaussian() * (random.nextInt(4) == 0 ? 3e13 : 1e12)) + 1_000_000_000_000L;
    String text = format.format(new Date(time));
    print("write Date", mask, options, time, () -> text);
    String read = damaged(text);
    print("read Date", mask, options, read, () -> ((Date) parsed(format, read, false)).getTime());
  }

  static String word() {
    StringBuilder word = new StringBuilder();
    for (int count = 1 + random.nextInt(5); count > 0; --count) word.append(any(SYLLABLES));
    return StringUtils.capitalize(word.toString().toLowerCase());
  }

  static void words() {
    String word = word();
    String other = word();
    print("soundex", "", "", word, () -> new Soundex().encode(word));
    print("refined soundex", "", "", word, () -> new RefinedSoundex().encode(word));
    print("metaphone", "", "", word, () -> new Metaphone().metaphone(word));
    print("double metaphone", "", "", word, () -> new DoubleMetaphone().doubleMetaphone(word));
    print("levenshtein", other, "", word, () -> StringUtils.getLevenshteinDistance(word, other));
    String text = RandomStringUtils.random(6, 0, 20, false, false, "aZ<>&\"' ßéİΣ€½—東ǆ;#1".toCharArray(), random);
    print("upper case", "", "", text, () -> text.toUpperCase(Locale.ROOT));
    print("escape XML", "", "", text, () -> StringEscapeUtils.escapeXml(text));
    print("escape HTML", "", "", text, () -> StringEscapeUtils.escapeHtml(text));
  }

  static void arithmetic() {
    BigDecimal left = decimal(200);
    BigDecimal right = decimal(140);
    String a = left.toPlainString();
    String b = right.toPlainString();
    print("add", b, "", a, () -> left.add(right).toPlainString());
    print("multiply", b, "", a, () -> left.multiply(right).toPlainString());
    print("divide", b, "", a, () -> left.divide(right, MathContext.DECIMAL64).toPlainString());
    print("remainder", b, "", a, () -> left.remainder(right).setScale(Math.max(left.scale(), right.scale())).toPlainString());
    int mode = random.nextInt(7);
    int scale = left.scale() - random.nextInt(4);
    print("round", "" + scale, "" + mode, a, () -> left.setScale(scale, RoundingMode.valueOf(mode)).toPlainString());
  }

  public static void main(String[] arguments) {
    for (int round = Integer.parseInt(arguments[0]); round > 0; --round) {
      for (String mask : NUMBER_MASKS) numbers(mask);
      for (int count = 0; count < 2; ++count) Arrays.stream(DATE_MASKS).forEach(JavaResults::dates);
      for (int count = 0; count < 12; ++count) words();
      for (int count = 0; count < 6; ++count) arithmetic();
    }
  }
}
