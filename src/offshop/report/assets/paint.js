// Draws what is in view. The work grows with the canvas, not with the plan or its horizon.

const canvas = byId("chart");
const pen = canvas.getContext("2d");
const pageStyle = getComputedStyle(document.documentElement);
const COLOUR = Object.fromEntries(
  ["ink", "muted", "line", "paper", "late", "setup", "closed"].map((name) => [
    name,
    pageStyle.getPropertyValue(`--${name}`),
  ]),
);
const NAME_FONT = `12px ${pageStyle.fontFamily}`;
const BAR_FONT = `11px ${pageStyle.fontFamily}`;
const BAR_MARGIN = Math.round(ROW_HEIGHT / 8);
const BAR_HEIGHT = ROW_HEIGHT - 2 * BAR_MARGIN;
const CLOSED_OPACITY = 0.86; // work that pauses shows through

// Shades tell neighbouring orders apart. With due dates, the hue is kept for saying which are late.
const ON_TIME_SHADES = ["#3f7cb8", "#2d6199", "#5189be", "#33729f", "#4a6fae"];
const LATE_SHADES = ["#d1492e", "#b93b24", "#dc5c3e"];
const JOB_HUES = Array.from({ length: 34 }, (_, i) => `hsl(${(210 + i * 137.5) % 360} 42% ${[42, 50, 36][i % 3]}%)`);

function jobColour(job) {
  const colours = !hasDueDates ? JOB_HUES : jobs.lateness[job] ? LATE_SHADES : ON_TIME_SHADES;
  return colours[job % colours.length];
}

function fill(colour, x, y, width, height, opacity = 1) {
  pen.fillStyle = colour;
  pen.globalAlpha = opacity;
  pen.fillRect(x, y, width, height);
  pen.globalAlpha = 1;
}

function write(text, x, y, colour, font = NAME_FONT) {
  Object.assign(pen, { fillStyle: colour, font, textBaseline: "middle" });
  pen.fillText(text, x, y);
}

function textWidth(text, font = NAME_FONT) {
  pen.font = font;
  return pen.measureText(text).width;
}

function shortened(text, width) {
  if (textWidth(text) <= width) return text;
  // From the middle, since stations of one machine differ only at the end.
  const keeping = (count) => `${text.slice(0, count)}…${text.slice(-3)}`;
  return keeping(Math.max(firstWhere(0, text.length, (count) => textWidth(keeping(count)) > width) - 1, 0));
}

/** Whole pixels, at least one, with a gap before the next bar where there is room for it. */
function extent(start, end) {
  const left = Math.round(view.x(start));
  const width = Math.round(view.x(end)) - left;
  return [left, width > 3 ? width - 1 : Math.max(width, 1)];
}

function paintBars(ops, top) {
  let paintedTo = -Infinity;
  for (const op of ops) {
    const [left, width] = extent(operations.start[op], operations.end[op]);
    if (left + width <= paintedTo) continue;
    paintedTo = left + width;
    if (operations.lead[op]) {
      const setupLeft = Math.round(view.x(operations.setupStart[op]));
      fill(COLOUR.setup, setupLeft, top + BAR_HEIGHT / 4, left - setupLeft, BAR_HEIGHT / 2);
    }
    if (operations.length[op]) fill(jobColour(operations.job[op]), left, top, width, BAR_HEIGHT);
  }
}

function paintInstant(op, top) {
  const [x, y, radius] = [view.x(operations.start[op]), top + BAR_HEIGHT / 2, 6];
  const diamond = new Path2D(`M${x} ${y - radius}l${radius} ${radius}l-${radius} ${radius}l-${radius} -${radius}z`);
  Object.assign(pen, { fillStyle: jobColour(operations.job[op]), strokeStyle: COLOUR.paper, lineWidth: 1 });
  pen.fill(diamond);
  pen.stroke(diamond);
}

/** Names the order in the first stretch of its bar that is open, in view and wide enough. */
function paintLabel(op, top, closed) {
  let start = Math.max(operations.start[op], view.from);
  const end = Math.min(operations.end[op], view.to);
  if (end - start < 12 * view.ticksPerPixel) return;
  const name = jobs.name[operations.job[op]];
  const needed = (textWidth(name, BAR_FONT) + 7) * view.ticksPerPixel;
  for (let i = firstWhere(0, closed.length, (i) => closed[i][1] > start); start < end; i++) {
    const [closes, opens] = closed[i] ?? [end, end];
    if (Math.min(closes, end) - start >= needed) {
      return write(name, view.x(start) + 3, top + BAR_HEIGHT / 2 + 0.5, COLOUR.paper, BAR_FONT);
    }
    start = opens;
  }
}

function paintRow(machine, closed) {
  const top = view.y(machine) + BAR_MARGIN;
  const ops = operationsBetween(machine, view.from, view.to);
  const isDimmed = (op) => view.chosen !== NONE && operations.job[op] !== view.chosen;
  const inFront = ops.filter((op) => !isDimmed(op));
  const paintDetails = (op) => (operations.length[op] ? paintLabel(op, top, closed) : paintInstant(op, top));
  if (view.chosen !== NONE) {
    const behind = ops.filter(isDimmed);
    paintBars(behind, top);
    behind.forEach(paintDetails);
    fill(COLOUR.paper, view.left, top, view.plotWidth, BAR_HEIGHT, 0.75);
  }
  paintBars(inFront, top);
  for (const [start, end] of closed) {
    const [left, right] = [Math.round(view.x(start)), Math.round(view.x(end))];
    fill(COLOUR.closed, left, view.y(machine), right - left, ROW_HEIGHT, CLOSED_OPACITY);
  }
  inFront.forEach(paintDetails);
}

/** Outlines an order's steps, joins each to the next, and marks when it is due. */
function paintRoute(job) {
  const [outlines, links] = [new Path2D(), new Path2D()];
  for (const op of stepsOf(job)) {
    const [left, width] = extent(operations.start[op], operations.end[op]);
    const top = view.y(operations.machine[op]) + BAR_MARGIN;
    outlines.rect(left, top, width, BAR_HEIGHT);
    links.lineTo(left, top + BAR_HEIGHT / 2);
    links.moveTo(left + width, top + BAR_HEIGHT / 2);
  }
  Object.assign(pen, { strokeStyle: COLOUR.ink, lineWidth: 1.5 });
  pen.stroke(outlines);
  pen.lineWidth = 0.75;
  pen.stroke(links);
  if (jobs.due[job] === null) return;
  const x = Math.round(view.x(jobs.due[job]));
  const colour = jobs.lateness[job] ? COLOUR.late : COLOUR.ink;
  fill(colour, x - 1, AXIS_HEIGHT, 2, view.height);
  fill(colour, x - 29, AXIS_HEIGHT, 29, 15);
  write("due", x - 24, AXIS_HEIGHT + 8, COLOUR.paper, BAR_FONT);
}

function paintAxis({ marks, headings }) {
  fill(COLOUR.paper, 0, 0, view.width, AXIS_HEIGHT);
  for (const { time, label } of marks) {
    const x = Math.round(view.x(time));
    if (x < view.left) continue;
    fill(COLOUR.line, x, AXIS_HEIGHT - 16, 1, 16);
    if (x + 4 + textWidth(label) <= view.width) write(label, x + 4, AXIS_HEIGHT - 10, COLOUR.muted);
  }
  const font = `600 ${NAME_FONT}`;
  headings.forEach(({ time, label }, i) => {
    const x = Math.max(view.x(time), view.left) + 4;
    const limit = i + 1 < headings.length ? view.x(headings[i + 1].time) : view.width;
    if (x + textWidth(label, font) <= limit) write(label, x, 10, COLOUR.ink, font);
  });
  fill(COLOUR.line, 0, AXIS_HEIGHT - 1, view.width, 1);
}

function paint() {
  const axis = axisMarks(view.from, view.to, view.plotWidth);
  const visible = view.visibleMachines();
  const closed = new Map();
  fill(COLOUR.paper, 0, 0, view.width, view.height);
  for (const { time } of axis.marks) fill(COLOUR.line, Math.round(view.x(time)), 0, 1, view.height, 0.6);
  for (const machine of visible) {
    const calendar = plan.calendars[machines.calendar[machine]];
    if (!closed.has(calendar)) closed.set(calendar, closedBetween(calendar, view.from, view.to, view.plotWidth / 6));
    paintRow(machine, closed.get(calendar));
  }
  for (const job of new Set([view.chosen, view.hovered])) if (job !== NONE) paintRoute(job);
  fill(COLOUR.paper, 0, 0, view.left, view.height);
  for (const machine of visible) {
    write(shortened(machines.name[machine], view.left - 12), 0, view.y(machine) + ROW_HEIGHT / 2, COLOUR.ink);
    fill(COLOUR.line, 0, view.y(machine + 1) - 1, view.width, 1, 0.7);
  }
  paintAxis(axis);
}
