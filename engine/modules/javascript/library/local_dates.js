// JavaScript's own dates, made to keep the engine's local time. JavaScriptCore takes its zones from ICU, whose rules
// are years older than the system's, so a date that a script made could be an hour out in the next step.

const { getTime: timeOfDate, setTime: setTimeOfDate } = Date.prototype;
const DATE_PARTS = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"];
const ownGetters = DATE_PARTS.map((part) => Date.prototype[`get${part}`]);

/** NaN stays NaN. */
const fromLocal = (local) => (Math.abs(local) < 8e15 ? localZone.toUtc(local) : local);
const toLocal = (time) => (Math.abs(time) < 8e15 ? localZone.toLocal(time) : time);

/** A date whose time in UTC is the local time of this one. */
const onTheWall = (date) => new Date(toLocal(timeOfDate.call(date)));

for (const part of [...DATE_PARTS, "Day"]) {
  const get = Date.prototype[`getUTC${part}`];
  define(Date.prototype, { [`get${part}`]() { return get.call(onTheWall(this)); } });
}
for (const part of DATE_PARTS) {
  const set = Date.prototype[`setUTC${part}`];
  define(Date.prototype, {
    [`set${part}`](...given) { return setTimeOfDate.call(this, fromLocal(set.apply(onTheWall(this), given))); },
  });
}

define(Date.prototype, {
  getYear() { return this.getFullYear() - 1900; },
  setYear(year) { return this.setFullYear(year >= 0 && year < 100 ? Math.trunc(year) + 1900 : year); },
  getTimezoneOffset() { return (this.getTime() - toLocal(this.getTime())) / MINUTE; },
  toString() {
    return Number.isNaN(this.getTime()) ? "Invalid Date" : `${this.toDateString()} ${this.toTimeString()}`;
  },
  toDateString() { return onTheWall(this).toUTCString().replace(/^(\w+), (\d+) (\w+) (\S+).*/, "$1 $3 $2 $4"); },

  toTimeString() {
    if (Number.isNaN(this.getTime())) return "Invalid Date";
    return writeTime(this.getTime(), "HH:mm:ss 'GMT'Z (z)").replace("+0000", "-0000");
  },
});

/** A zone or an offset after the time, or ISO's form with no time, which means UTC. */
const NAMES_ITS_ZONE = /\b(GMT|UTC?|[ECMP][SD]T)\b|:[\d.]+ ?(Z|[+-]\d)|^\d{4}(-\d\d){0,2}$/i;

function parseDate(text) {
  const date = new Date(String(text));
  if (NAMES_ITS_ZONE.test(text)) return date.getTime();
  const [year, month, day, ...clock] = ownGetters.map((get) => get.call(date));
  // Not Date.UTC, which takes the year 1 for 1901.
  return fromLocal(new Date(new Date(0).setUTCFullYear(year, month, day)).setUTCHours(...clock));
}

function LocalDate(...given) {
  if (new.target === undefined) return new Date().toString();
  if (given.length > 1) given = [fromLocal(Date.UTC(...given))];
  else if (isText(given[0])) given = [parseDate(given[0])];
  return new.target === LocalDate ? new Date(...given) : Reflect.construct(Date, given, new.target);
}
Object.defineProperties(LocalDate, { name: { value: "Date" }, prototype: { value: Date.prototype } });
define(LocalDate, { now: Date.now, UTC: Date.UTC, parse: parseDate });
define(Date.prototype, { constructor: LocalDate });
define(global, { Date: LocalDate });
