// Where the time axis puts its marks. A unit can find the mark at or before a date, and the next one.

const MARK_SPACING = 56; // pixels, at least
const FIRST_MONDAY = 4 * DAY; // after the start of 1970

function fixedUnit(length, label) {
  return {
    length,
    label,
    isPeriod: length === DAY,
    floor: (date) => new Date(Math.floor((date - FIRST_MONDAY) / length) * length + FIRST_MONDAY),
    next: (date) => new Date(+date + length),
  };
}

function monthsUnit(count, label) {
  const months = (date) => (date.getUTCFullYear() - 2000) * 12 + date.getUTCMonth();
  return {
    length: count * 30 * DAY,
    label,
    isPeriod: count === 1 || count === 12,
    floor: (date) => new Date(Date.UTC(2000, Math.floor(months(date) / count) * count)),
    next: (date) => new Date(Date.UTC(2000, months(date) + count)),
  };
}

const yearText = (date) => String(date.getUTCFullYear());
const days = fixedUnit(DAY, dayText);
const months = monthsUnit(1, (date) => `${monthText(date)} ${yearText(date)}`);
const years = monthsUnit(12, yearText);

// From fine to coarse: the unit of the marks, and that of the headings above them.
const DATE_SCALES = [
  ...[0.25, 1, 5, 15, 30, 60, 120, 180, 360, 720].map((count) => [fixedUnit(count * MINUTE, clockText), days]),
  [fixedUnit(DAY, weekdayText), months],
  [fixedUnit(2 * DAY, weekdayText), months],
  [fixedUnit(7 * DAY, weekdayText), months],
  ...[1, 3, 6].map((count) => [monthsUnit(count, monthText), years]),
  ...[1, 5, 20, 100, 1000].map((count) => [monthsUnit(12 * count, yearText), null]),
];

function dateMarks(unit, from, to) {
  const marks = [];
  for (let date = unit.floor(toDate(from)); date <= toDate(to); date = unit.next(date)) {
    marks.push({ time: toTicks(date), label: unit.label(date), isPeriod: unit.isPeriod });
  }
  return marks;
}

function numberMarks(from, to, width) {
  const spacing = MARK_SPACING + 7 * exact(Math.round(to / plan.scale)).length;
  const least = Math.max(((to - from) * spacing) / width, 1) / plan.scale;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
  const marks = [];
  for (let count = Math.floor(from / plan.scale / step); count * step * plan.scale <= to; count++) {
    marks.push({ time: count * step * plan.scale, label: exact(count * step) });
  }
  return marks;
}

function axisMarks(from, to, width) {
  if (!isDated) return { marks: numberMarks(from, to, width), headings: [] };
  const least = ((toDate(to) - toDate(from)) * MARK_SPACING) / width;
  const [fine, coarse] = DATE_SCALES.find(([unit]) => unit.length >= least) ?? DATE_SCALES.at(-1);
  return { marks: dateMarks(fine, from, to), headings: coarse ? dateMarks(coarse, from, to) : [] };
}
