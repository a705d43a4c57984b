// Draws one machine's row: its work, its setups and its closed time.

const THREAD = 2; // the height at which paused work shows through closed time

// Shades tell neighbouring orders apart. With due dates, the hue is kept for saying which are late.
const ON_TIME_SHADES = ["#3f7cb8", "#2d6199", "#5189be", "#33729f", "#4a6fae"];
const LATE_SHADES = ["#d1492e", "#b93b24", "#dc5c3e"];
const JOB_HUES = Array.from({ length: 34 }, (_, i) => `hsl(${(210 + i * 137.5) % 360} 40% ${[42, 48, 37][i % 3]}%)`);

function jobColour(job) {
  const colours = !hasDueDates ? JOB_HUES : jobs.lateness[job] ? LATE_SHADES : ON_TIME_SHADES;
  return colours[job % colours.length];
}

/** Whole pixels, at least one, with a gap before the next bar where there is room for it. */
function extent(start, end) {
  const left = Math.round(view.x(start));
  const width = Math.round(view.x(end)) - left;
  return [left, width > 3 ? width - 1 : Math.max(width, 1)];
}

function paintBars(ops) {
  const paintedAt = []; // by lane
  for (const op of ops) {
    const [left, width] = extent(operations.start[op], operations.end[op]);
    if (width === 1 && left === paintedAt[operations.lane[op]]) continue;
    paintedAt[operations.lane[op]] = left;
    const [top, height] = [view.barTop(op), barHeight(op)];
    if (operations.lead[op]) {
      const setupLeft = Math.round(view.x(operations.setupStart[op]));
      fill(COLOUR.setup, setupLeft, top + height / 4, left - setupLeft, height / 2);
    }
    if (operations.length[op]) fill(jobColour(operations.job[op]), left, top, width, height);
    for (const [start, end] of operations.unattended[op] ?? []) paintPause(COLOUR.paper, start, end, top, height);
  }
}

function paintInstant(op) {
  const [x, y, radius] = [view.x(operations.start[op]), view.barTop(op) + barHeight(op) / 2, 6];
  const diamond = new Path2D(`M${x} ${y - radius}l${radius} ${radius}l-${radius} ${radius}l-${radius} -${radius}z`);
  Object.assign(pen, { fillStyle: jobColour(operations.job[op]), strokeStyle: COLOUR.paper, lineWidth: 1 });
  pen.fill(diamond);
  pen.stroke(diamond);
}

/** Names the order in the first stretch of its bar that is open, in view and wide enough. */
function paintLabel(op, closedRow) {
  let start = Math.max(operations.start[op], view.from);
  const end = Math.min(operations.end[op], view.to);
  if (end - start < 12 * view.ticksPerPixel || barHeight(op) < LABELLED_HEIGHT) return;
  const closed = operations.unattended[op] ? merged([...closedRow, ...operations.unattended[op]]) : closedRow;
  const name = jobs.name[operations.job[op]];
  const needed = (textWidth(name, BAR_FONT) + 7) * view.ticksPerPixel;
  for (let i = firstWhere(0, closed.length, (i) => closed[i][1] > start); start < end; i++) {
    const [closes, opens] = closed[i] ?? [end, end];
    if (Math.min(closes, end) - start >= needed) {
      return write(name, view.x(start) + 3, view.barTop(op) + barHeight(op) / 2 + 0.5, COLOUR.paper, BAR_FONT);
    }
    start = opens;
  }
}

/** Covers all but a thread along the middle. */
function paintPause(colour, start, end, top, height) {
  const left = Math.round(view.x(start));
  const width = Math.round(view.x(end)) - left;
  const above = Math.max(Math.floor((height - THREAD) / 2), 0);
  fill(colour, left, top, width, above);
  fill(colour, left, top + above + THREAD, width, Math.max(height - above - THREAD, 0));
}

function paintClosed(start, end, machine) {
  for (let lane = 0; lane < machines.lanes[machine]; lane++) {
    const top = view.y(machine) + BAR_MARGIN + lane * laneHeights[machine];
    paintPause(COLOUR.closed, start, end, top, laneHeights[machine]);
  }
  // Darkening turns the paper grey and leaves a bar's colour as it is.
  const left = Math.round(view.x(start));
  pen.globalCompositeOperation = "darken";
  fill(COLOUR.closed, left, view.y(machine), Math.round(view.x(end)) - left, view.y(machine + 1) - view.y(machine));
  pen.globalCompositeOperation = "source-over";
}

function paintRow(machine, closed) {
  const ops = operationsBetween(machine, view.from, view.to);
  const isDimmed = (op) => view.chosen !== NONE && operations.job[op] !== view.chosen;
  const inFront = ops.filter((op) => !isDimmed(op));
  const paintDetails = (op) => (operations.length[op] ? paintLabel(op, closed) : paintInstant(op));
  if (view.chosen !== NONE) {
    const behind = ops.filter(isDimmed);
    paintBars(behind);
    behind.forEach(paintDetails);
    const height = machines.lanes[machine] * laneHeights[machine];
    fill(COLOUR.paper, view.left, view.y(machine) + BAR_MARGIN, view.plotWidth, height, 0.75);
  }
  paintBars(inFront);
  for (const [start, end] of closed) paintClosed(start, end, machine);
  inFront.forEach(paintDetails);
}
