// Numbers, times and names as text. Dates are computed in UTC, so that no time zone shifts the wall clock.

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const WEEKDAYS = "Sun Mon Tue Wed Thu Fri Sat".split(" ");
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const ORIGIN = isDated ? Date.parse(`${plan.origin}Z`) : 0;

const toDate = (ticks) => new Date(ORIGIN + Math.round((toWall(ticks) * MINUTE) / plan.scale));
const toTicks = (date) => fromWall(((date - ORIGIN) * plan.scale) / MINUTE);

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 9 }).format;
const rounded = new Intl.NumberFormat("en", { maximumFractionDigits: 1 }).format;
const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
const share = (part, whole) => (whole ? (100 * part) / whole : 0);
const percent = (part, whole) => `${Math.round(share(part, whole))}%`;

const monthText = (date) => MONTHS[date.getUTCMonth()];
const weekdayText = (date) => `${WEEKDAYS[date.getUTCDay()]} ${date.getUTCDate()}`;
const dayText = (date) => `${weekdayText(date)} ${monthText(date)}`;

function clockText(date) {
  const parts = [date.getUTCHours(), date.getUTCMinutes()];
  if (date.getUTCSeconds()) parts.push(date.getUTCSeconds());
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}

/** The year is named only where it is not the one in which the plan begins. */
function dateText(date) {
  const year = date.getUTCFullYear();
  return year === toDate(0).getUTCFullYear() ? dayText(date) : `${dayText(date)} ${year}`;
}

function momentText(ticks) {
  return isDated ? `${dateText(toDate(ticks))} ${clockText(toDate(ticks))}` : exact(ticks / plan.scale);
}

/** An order due at midnight was promised for the day that ends then. */
function dueText(ticks) {
  if (!isDated || toDate(ticks) % DAY) return momentText(ticks);
  return `${dateText(new Date(toDate(ticks) - DAY))} 24:00`;
}

/** Working time is told in hours, since a working day has no fixed length. */
function workText(ticks) {
  const units = ticks / plan.scale;
  if (!isDated) return exact(units);
  if (units < 60) return `${rounded(units)} min`;
  return `${rounded(units < 6000 ? units / 60 : Math.round(units / 60))} h`;
}

function preciseWorkText(ticks) {
  const [hours, rest] = [Math.floor(ticks / (60 * plan.scale)), ticks % (60 * plan.scale)];
  if (!isDated || !hours) return workText(ticks);
  return `${exact(hours)} h${rest ? ` ${workText(rest)}` : ""}`;
}

function elapsedText(ticks) {
  const hours = Math.round(ticks / plan.scale / 60);
  if (!isDated || hours < 48) return workText(ticks);
  return `${exact(Math.floor(hours / 24))} d${hours % 24 ? ` ${hours % 24} h` : ""}`;
}

/** Strings among the children become text nodes, so a name is never read as markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
