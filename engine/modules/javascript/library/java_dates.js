// Java's dates, zones, locales and calendars.

/** A real JavaScript date inside, so that `new Date(field)` copies it, with Java's methods in place of JavaScript's. */
class JavaDate extends Date {
  constructor(...given) {
    const [year, month, date, hour, minute, second] = given.map(Number);
    super(given.length > 1 ? localZone.timeOf({ year: year + 1900, month, date, hour, minute, second })
      : given.length === 0 ? Date.now()
        : isText(given[0]) ? parseDate(given[0]) : year);
    if (Number.isNaN(this.getTime())) fail(`'${given.join(", ")}' is not a date`);
  }

  parts() { return localZone.partsOf(this.getTime()); }
  change(parts) { this.setTime(localZone.change(this.getTime(), parts)); }

  [Symbol.toPrimitive](hint) { return hint === "number" ? this.getTime() : this.toString().text; }
  toString() { return javaString(writeTime(this.getTime(), "EEE MMM dd HH:mm:ss zzz yyyy")); }
  toJSON() { return new Date(this).toJSON(); }
  getTime() { return timeOfDate.call(this); }
  setTime(time) { setTimeOfDate.call(this, time); }
  getYear() { return this.parts().year - 1900; }
  getMonth() { return this.parts().month; }
  getDate() { return this.parts().date; }
  getDay() { return weekdayOf(localZone.dayOf(this.getTime())); }
  getHours() { return this.parts().hour; }
  getMinutes() { return this.parts().minute; }
  getSeconds() { return this.parts().second; }
  getTimezoneOffset() { return -localZone.offsetAt(this.getTime()) / MINUTE; }
  setYear(year) { this.change({ year: Math.trunc(year) + 1900 }); }
  setMonth(month) { this.change({ month: Math.trunc(month) }); }
  setDate(date) { this.change({ date: Math.trunc(date) }); }
  setHours(hour) { this.change({ hour: Math.trunc(hour) }); }
  setMinutes(minute) { this.change({ minute: Math.trunc(minute) }); }
  setSeconds(second) { this.change({ second: Math.trunc(second) }); }
  compareTo(other) {
    return compare(this.getTime(), timeOf(other)) || compare(this.nanoseconds, other.nanoseconds ?? 0);
  }
  before(other) { return this.compareTo(other) < 0; }
  after(other) { return this.compareTo(other) > 0; }
  equals(other) { return isDate(other) && this.compareTo(other) === 0; }
  clone() { return new this.constructor(this.getTime()); }
}
Object.setPrototypeOf(JavaDate.prototype, JavaObject.prototype);
/** Those beyond the milliseconds. */
define(JavaDate.prototype, { nanoseconds: 0 });
imitate("java.util.Date", JavaDate);

const isDate = (value) => value instanceof JavaDate || value instanceof Date;

/** Of an argument that must be a date. */
function timeOf(value) {
  if (value instanceof Value && value.isDate() && !value.isNull()) return value.data.getTime();
  const time = isDate(value) ? timeOfDate.call(value) : NaN;
  return Number.isNaN(time) ? fail(`'${value}' is not a date`) : time;
}

class JavaTimestamp extends JavaDate {
  static of(time, nanoseconds) { return Object.assign(new JavaTimestamp(time), { nanoseconds }); }

  static valueOf(text) {
    const [, seconds, fraction = ""] = /^([^.]+)(?:\.(\d{1,9}))?$/.exec(text) ?? fail(`'${text}' is not a timestamp`);
    const timestamp = new JavaTimestamp(readTime(seconds, "yyyy-MM-dd HH:mm:ss"));
    timestamp.setNanos(Number(fraction.padEnd(9, "0")));
    return timestamp;
  }

  getNanos() { return modulo(this.getTime(), SECOND) * 1e6 + this.nanoseconds; }

  setNanos(nanos) {
    this.setTime(Math.floor(this.getTime() / SECOND) * SECOND + Math.floor(nanos / 1e6));
    this.nanoseconds = Math.trunc(nanos % 1e6);
  }

  toString() {
    const fraction = String(this.getNanos()).padStart(9, "0").replace(/0{1,8}$/, "");
    return javaString(`${writeTime(this.getTime(), "yyyy-MM-dd HH:mm:ss")}.${fraction}`);
  }

  clone() { return JavaTimestamp.of(this.getTime(), this.nanoseconds); }
}
imitate("java.sql.Timestamp", JavaTimestamp);

class JavaTimeZone extends JavaObject {
  constructor(zone) {
    super();
    this.zone = zone;
  }

  static getTimeZone(id) { return new JavaTimeZone(zoneNamed(String(id))); }
  static getDefault() { return new JavaTimeZone(localZone); }

  /** In Java this reaches every step of the process, from some moment on. */
  static setDefault(zone) {
    if (String(zone.offsetsThisYear()) === String(JavaTimeZone.getDefault().offsetsThisYear())) return;
    fail(`a script cannot change the time zone of the run: start it with TZ=${zone.getID()}`);
  }

  offsetsThisYear() {
    const { year } = localZone.partsOf(Date.now());
    return [0, 6].map((month) => this.zone.offsetAt(dayOf(year, month, 1) * DAY));
  }

  getID() { return javaString(this.zone.id || new Intl.DateTimeFormat().resolvedOptions().timeZone); }
  getOffset(time) { return this.zone.offsetAt(Number(time)); }
  getRawOffset() { return Math.min(...this.offsetsThisYear()); }
  getDSTSavings() { return Math.max(...this.offsetsThisYear()) - this.getRawOffset(); }
  useDaylightTime() { return this.getDSTSavings() > 0; }

  inDaylightTime(date) {
    const offsets = [-182, 0, 182].map((days) => this.getOffset(timeOf(date) + days * DAY));
    return offsets[1] > Math.min(...offsets);
  }

  toString() { return this.getID(); }
}
imitate("java.util.TimeZone", JavaTimeZone);

class JavaLocale extends JavaObject {
  constructor(language, country = "") {
    super();
    this.code = [String(language).toLowerCase(), String(country).toUpperCase()].filter(Boolean).join("_");
  }

  static getDefault() { return JavaLocale.US; }
  static forLanguageTag(tag) { return new JavaLocale(...String(tag).split("-")); }
  getLanguage() { return javaString(this.code.split("_")[0]); }
  getCountry() { return javaString(this.code.split("_")[1] ?? ""); }
  equals(other) { return this.code === other?.code; }
  toString() { return javaString(this.code); }
}
for (const [name, tag] of Object.entries({
  ROOT: "", ENGLISH: "en", US: "en-US", UK: "en-GB", CANADA: "en-CA", CANADA_FRENCH: "fr-CA", FRENCH: "fr",
  FRANCE: "fr-FR", GERMAN: "de", GERMANY: "de-DE", ITALIAN: "it", ITALY: "it-IT", JAPANESE: "ja", JAPAN: "ja-JP",
  KOREAN: "ko", KOREA: "ko-KR", CHINESE: "zh", CHINA: "zh-CN", SIMPLIFIED_CHINESE: "zh-CN", TAIWAN: "zh-TW",
})) JavaLocale[name] = JavaLocale.forLanguageTag(tag);
imitate("java.util.Locale", JavaLocale);

const numbered = (names, first) => Object.fromEntries(names.split(" ").map((name, index) => [name, first + index]));
const calendarFields = numbered("ERA YEAR MONTH WEEK_OF_YEAR WEEK_OF_MONTH DATE DAY_OF_YEAR DAY_OF_WEEK " +
  "DAY_OF_WEEK_IN_MONTH AM_PM HOUR HOUR_OF_DAY MINUTE SECOND MILLISECOND ZONE_OFFSET DST_OFFSET", 0);
const weekRuleOf = remembered((locale) => host.weekRule(locale));

/** For each field that is one of a time's parts, that part; and what one more of each field adds. */
const PART_OF_FIELD = { YEAR: "year", MONTH: "month", DATE: "date", HOUR_OF_DAY: "hour", MINUTE: "minute",
  SECOND: "second", MILLISECOND: "millisecond" };
const MONTHS_IN_FIELD = { YEAR: 12, MONTH: 1 };
const DAYS_IN_FIELD =
  { WEEK_OF_YEAR: 7, WEEK_OF_MONTH: 7, DAY_OF_WEEK_IN_MONTH: 7, DATE: 1, DAY_OF_YEAR: 1, DAY_OF_WEEK: 1 };
const TIME_IN_FIELD = { AM_PM: 12 * HOUR, HOUR, HOUR_OF_DAY: HOUR, MINUTE, SECOND, MILLISECOND: 1 };
const FIELD_NAMES = Object.keys(calendarFields);

const fieldName = (field) => FIELD_NAMES[field] ?? fail(`a calendar has no field ${field}`);

class JavaCalendar extends JavaObject {
  /** Takes a zone, a locale or both, or the parts of a date. */
  constructor(...given) {
    super();
    this.zone = given.find((item) => item instanceof JavaTimeZone)?.zone ?? localZone;
    [this.firstWeekday, this.daysInFirstWeek] =
      weekRuleOf(given.find((item) => item instanceof JavaLocale)?.code ?? "");
    this.lenient = true;
    this.setTimeInMillis(Date.now());
    if (given.length < 3) return;
    this.clear();
    this.set(...given);
  }

  static getInstance(...given) { return new JavaCalendar(...given); }

  /** Parts that were set roll over only now, so that 31 January can become 1 February in two steps. */
  getTimeInMillis() {
    if (this.unsettled === null) return this.time;
    const wanted = this.unsettled;
    const time = this.zone.timeOf(wanted), got = this.zone.partsOf(time);
    if (!this.lenient && Object.keys(got).some((part) => got[part] !== wanted[part])) fail("the date does not exist");
    this.setTimeInMillis(time);
    return time;
  }

  setTimeInMillis(time) {
    this.time = Math.trunc(time);
    this.unsettled = null;
  }

  get(field) {
    const time = this.getTimeInMillis(), parts = this.zone.partsOf(time), day = this.zone.dayOf(time);
    switch (fieldName(field)) {
      case "ERA": return parts.year > 0 ? 1 : 0;
      case "WEEK_OF_YEAR": return this.weeks()[0];
      case "WEEK_OF_MONTH": return this.weeks()[1];
      case "DAY_OF_YEAR": return day - dayOf(parts.year, 0, 1) + 1;
      case "DAY_OF_WEEK": return weekdayOf(day) + 1;
      case "DAY_OF_WEEK_IN_MONTH": return Math.ceil(parts.date / 7);
      case "AM_PM": return Math.floor(parts.hour / 12);
      case "HOUR": return parts.hour % 12;
      case "ZONE_OFFSET": return this.getTimeZone().getRawOffset();
      case "DST_OFFSET": return this.zone.offsetAt(time) - this.getTimeZone().getRawOffset();
      default: return parts[PART_OF_FIELD[fieldName(field)]];
    }
  }

  /** Takes a field and its value, or the parts of a date from the year down. */
  set(...given) {
    const [field, value] = given.map(Math.trunc);
    if (given.length > 2) {
      const order = Object.keys(PART_OF_FIELD);
      given.forEach((part, index) => this.set(calendarFields[order[index]], part));
    } else if (fieldName(field) in PART_OF_FIELD) {
      (this.unsettled ??= this.zone.partsOf(this.time))[PART_OF_FIELD[fieldName(field)]] = value;
    } else {
      // A weekday is looked for in the same week.
      const place = (number) =>
        (fieldName(field) === "DAY_OF_WEEK" ? modulo(number - 1 - this.firstWeekday, 7) : number);
      this.add(field, place(value) - place(this.get(field)));
    }
  }

  add(field, amount) {
    const name = fieldName(field), count = Math.trunc(amount), time = this.getTimeInMillis();
    if (name in MONTHS_IN_FIELD) this.time = this.zone.addMonths(time, count * MONTHS_IN_FIELD[name]);
    else if (name in DAYS_IN_FIELD) this.time = this.zone.addDays(time, count * DAYS_IN_FIELD[name]);
    else this.time = time + count * (TIME_IN_FIELD[name] ?? fail(`a calendar's ${name} cannot be changed`));
  }

  clear(field) {
    if (field === undefined) this.setTimeInMillis(this.zone.toUtc(0));
    else this.set(field, fieldName(field) === "YEAR" ? 1970 : this.getActualMinimum(field));
  }

  getActualMinimum(field) { return fieldName(field) in DAYS_IN_FIELD || fieldName(field) === "YEAR" ? 1 : 0; }

  getActualMaximum(field) {
    const { year, month } = this.zone.partsOf(this.getTimeInMillis());
    const weeksOf = (day) => host.weeksOf(day, this.firstWeekday, this.daysInFirstWeek);
    const limits = {
      MONTH: 11, DATE: daysInMonth(year, month), DAY_OF_YEAR: dayOf(year + 1, 0, 1) - dayOf(year, 0, 1), DAY_OF_WEEK: 7,
      WEEK_OF_YEAR: Math.max(weeksOf(dayOf(year, 11, 31))[0], weeksOf(dayOf(year, 11, 24))[0]),
      WEEK_OF_MONTH: weeksOf(dayOf(year, month + 1, 0))[1],
      AM_PM: 1, HOUR: 11, HOUR_OF_DAY: 23, MINUTE: 59, SECOND: 59, MILLISECOND: 999,
    };
    return limits[fieldName(field)] ?? fail(`the maximum of a calendar's ${fieldName(field)} is not supported`);
  }

  /** The week of the year, the week of the month, and the year that the week belongs to. */
  weeks() { return host.weeksOf(this.zone.dayOf(this.getTimeInMillis()), this.firstWeekday, this.daysInFirstWeek); }
  getWeekYear() { return this.weeks()[2]; }
  getTime() { return new JavaDate(this.getTimeInMillis()); }
  setTime(date) { this.setTimeInMillis(timeOf(date)); }
  getTimeZone() { return new JavaTimeZone(this.zone); }
  setTimeZone(zone) { this.zone = zone.zone; }
  getFirstDayOfWeek() { return this.firstWeekday + 1; }
  setFirstDayOfWeek(weekday) { this.firstWeekday = weekday - 1; }
  getMinimalDaysInFirstWeek() { return this.daysInFirstWeek; }
  setMinimalDaysInFirstWeek(days) { this.daysInFirstWeek = Number(days); }
  setLenient(lenient) { this.lenient = Boolean(lenient); }
  isLeapYear(year) { return daysInMonth(Number(year), 1) === 29; }
  compareTo(other) { return compare(this.getTimeInMillis(), other.getTimeInMillis()); }
  before(other) { return this.compareTo(other) < 0; }
  after(other) { return this.compareTo(other) > 0; }
  equals(other) { return other instanceof JavaCalendar && this.compareTo(other) === 0; }
  clone() { return Object.assign(new JavaCalendar(), this, { time: this.getTimeInMillis(), unsettled: null }); }
  toString() { return javaString(`java.util.GregorianCalendar[time=${this.getTimeInMillis()}]`); }
}
defineConstants(JavaCalendar, {
  ...calendarFields,
  DAY_OF_MONTH: calendarFields.DATE,
  ...numbered("SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY", 1),
  ...numbered("JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER", 0),
  ...numbered("AM PM", 0),
});
imitate("java.util.Calendar", JavaCalendar);
imitate("java.util.GregorianCalendar", JavaCalendar);
