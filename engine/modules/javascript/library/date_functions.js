// Kettle's functions for dates.

function dateFormatArgument(mask = JAVA_DATE_MASK, language = undefined, zone = "") {
  if (language === undefined) return dateFormatOfMask(String(mask));
  return formatOf({ type: "Date", mask: String(mask), locale: localeArgument(language), zone: String(zone) });
}

/** Of one argument, as a time. */
const ofTime = (ifNull, calculate) => [1, 1, unlessMissing(1, ifNull, (date) => calculate(timeOf(date)))];

/** How many of the days after `first`, up to `last`, are from Monday to Friday. */
function workingDaysBetween(first, last) {
  const weeks = Math.floor((last - first) / 7);
  let count = 5 * weeks;
  for (let day = first + 7 * weeks + 1; day <= last; day++) count += isWeekend(day) ? 0 : 1;
  return count;
}

function addWorkingDays(time, count) {
  const start = localZone.dayOf(time), step = Math.sign(count);
  const weeks = Math.max(Math.ceil(Math.abs(count) / 5) - 1, 0);
  let days = 7 * weeks * step;
  for (let left = Math.abs(count) - 5 * weeks; left > 0; left -= isWeekend(start + days) ? 0 : 1) days += step;
  return localZone.addDays(time, days);
}

const UNIT_TIMES = { ss: SECOND, mi: MINUTE, hh: HOUR };

function dateAdd(date, unit, amount) {
  const time = timeOf(date), count = Math.trunc(amount) || 0, code = String(unit).toLowerCase();
  switch (code) {
    case "y": return localZone.addMonths(time, 12 * count);
    case "m": return localZone.addMonths(time, count);
    case "w": return localZone.addDays(time, 7 * count);
    case "d": return localZone.addDays(time, count);
    case "wd": return addWorkingDays(time, Number.isSafeInteger(count) ? count : fail(`${count} is out of range`));
    case "hh":
    case "mi":
    case "ss": return time + count * UNIT_TIMES[code];
    default: return fail(`'${unit}' is none of the units y, m, w, d, wd, hh, mi and ss`);
  }
}

/** By the clock on the wall, so a change to summer time adds or takes nothing. Any other unit means days. */
function dateDiff(from, to, unit) {
  const [start, end] = [timeOf(from), timeOf(to)];
  const elapsed = localZone.toLocal(end) - localZone.toLocal(start), code = String(unit).toLowerCase();
  if (code === "y" || code === "m") {
    const [first, last] = [localZone.partsOf(start), localZone.partsOf(end)];
    return code === "y" ? last.year - first.year : (last.year - first.year) * 12 + last.month - first.month;
  }
  if (code === "wd") {
    // Kettle counts from the second date towards the first, and gives no sign.
    const days = Math.ceil(Math.abs(elapsed) / DAY), day = localZone.dayOf(end);
    return elapsed > 0 ? workingDaysBetween(day - days, day) : workingDaysBetween(day - 1, day + days - 1);
  }
  return Math.trunc(elapsed / (code === "w" ? 7 * DAY : (UNIT_TIMES[code] ?? DAY))) + 0;
}

function calendarField(time, name) {
  const calendar = new JavaCalendar();
  calendar.setTimeInMillis(time);
  return calendar.get(calendarFields[name]);
}

provide({
  date2str: [1, 4, unlessMissing(4, null, (date, ...how) => timeWriter(dateFormatArgument(...how))(timeOf(date)))],
  str2date: [1, 4, unlessMissing(4, null, (text, ...how) =>
    new JavaDate(host.read(dateFormatArgument(...how), String(text))))],
  dateAdd: [3, 3, unlessMissing(3, null, (...given) => new JavaDate(dateAdd(...given)))],
  dateDiff: [3, 3, unlessMissing(3, NaN, dateDiff)],
  truncDate: [2, 2, unlessMissing(1, null, (date, level) =>
    new JavaDate(truncatedTime(timeOf(date), Math.trunc(level))))],
  isDate: [1, 1, unlessMissing(1, null, (value) => isDate(value) || (value instanceof Value && value.isDate()))],
  year: ofTime(NaN, (time) => localZone.partsOf(time).year),
  month: ofTime(NaN, (time) => localZone.partsOf(time).month),
  quarter: ofTime(NaN, (time) => Math.floor(localZone.partsOf(time).month / 3) + 1),
  week: ofTime(NaN, (time) => calendarField(time, "WEEK_OF_YEAR")),
  isWorkingDay: ofTime(null, (time) => !isWeekend(localZone.dayOf(time))),
  getNextWorkingDay: ofTime(null, (time) => new JavaDate(addWorkingDays(time, 1))),

  getDayNumber: [2, 2, unlessMissing(1, NaN, (date, within) => {
    const fields = { m: "DATE", w: "DAY_OF_WEEK", wm: "DAY_OF_WEEK_IN_MONTH" };
    return calendarField(timeOf(date), fields[String(within).toLowerCase()] ?? "DAY_OF_YEAR");
  })],

  // The date in a year that is numbered one on, and starts on the day `dd.MM.` of this one.
  getFiscalDate: [2, 2, unlessMissing(2, null, (date, firstDay) => {
    const time = timeOf(date), { year } = localZone.partsOf(time);
    const days = localZone.dayOf(time) - localZone.dayOf(readTime(`${firstDay}${year}`, "dd.MM.yyyy"));
    return new JavaDate(localZone.timeOf({ year: year + 1, month: 0, date: 1 + days }));
  })],
});
