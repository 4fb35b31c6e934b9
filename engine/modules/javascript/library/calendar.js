// Times as dates and clock times, by the engine's calendar and zones and not JavaScript's own, so that they agree with
// every other step. A time is in milliseconds since 1970, and a day counts from then too.

const SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR;

const modulo = (value, divisor) => ((value % divisor) + divisor) % divisor;
const dateOfDay = remembered((day) => host.dateOf(day));
const firstDayOfMonth = remembered((months) => host.dayOf(Math.floor(months / 12), modulo(months, 12) + 1));

/** The month counts from 0. It and the date roll over. */
function dayOf(year, month, date) {
  const first = firstDayOfMonth(year * 12 + month);
  const calendarChangesHere = year * 12 + month === 1582 * 12 + 9 && date >= 15;
  return first + date - 1 - (calendarChangesHere ? 10 : 0);
}

const daysInMonth = (year, month) => dateOfDay(dayOf(year, month + 1, 1) - 1)[2];
/** 0 is Sunday. */
const weekdayOf = (day) => modulo(day + 4, 7);
const isWeekend = (day) => weekdayOf(day) % 6 === 0;

class Zone {
  /** An empty id is the zone of the process. */
  constructor(id) {
    this.id = id;
    this.offsetAtStartOf = remembered((day) => host.offsetAt(id, day * DAY));
    this.offsetAtStartOf(0);
  }

  offsetAt(time) {
    const day = Math.floor(time / DAY);
    const offset = this.offsetAtStartOf(day);
    return offset === this.offsetAtStartOf(day + 1) ? offset : host.offsetAt(this.id, time);
  }

  toLocal(time) { return time + this.offsetAt(time); }

  toUtc(local) {
    const day = Math.floor(local / DAY);
    const offset = this.offsetAtStartOf(day - 1);
    return local - (offset === this.offsetAtStartOf(day + 2) ? offset : host.offsetOfLocal(this.id, local));
  }

  dayOf(time) { return Math.floor(this.toLocal(time) / DAY); }

  partsOf(time) {
    const local = this.toLocal(time);
    const day = Math.floor(local / DAY);
    const [year, month, date] = dateOfDay(day);
    const clock = local - day * DAY;
    return { year, month: month - 1, date, hour: Math.floor(clock / HOUR), minute: Math.floor(clock / MINUTE) % 60,
      second: Math.floor(clock / SECOND) % 60, millisecond: clock % SECOND };
  }

  timeOf({ year, month, date, hour = 0, minute = 0, second = 0, millisecond = 0 }) {
    return this.toUtc(dayOf(year, month, date) * DAY + hour * HOUR + minute * MINUTE + second * SECOND + millisecond);
  }

  /** With some of its parts replaced. */
  change(time, parts) { return this.timeOf({ ...this.partsOf(time), ...parts }); }

  addDays(time, days) { return days === 0 ? time : this.toUtc(this.toLocal(time) + days * DAY); }

  /** A day that the month lacks becomes its last. */
  addMonths(time, months) {
    const { year, month, date } = this.partsOf(time);
    if (months === 0) return time;
    return this.change(time, { month: month + months, date: Math.min(date, daysInMonth(year, month + months)) });
  }
}

const zoneNamed = remembered((id) => new Zone(id));
const localZone = zoneNamed("");

/** What Kettle's levels 0 to 5 clear, each on top of those before. */
function truncatedTime(time, level) {
  const cleared = [["millisecond", 0], ["second", 0], ["minute", 0], ["hour", 0], ["date", 1], ["month", 0]];
  if (!(level >= 0 && level <= 5)) fail(`the level is ${level}, and must be from 0 to 5`);
  return localZone.change(time, Object.fromEntries(cleared.slice(0, level + 1)));
}
