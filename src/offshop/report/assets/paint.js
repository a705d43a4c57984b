// Draws what is in view, so that neither a long plan nor a distant horizon slows the chart.

/** Outlines an order's steps and joins each to those that follow it. */
function paintRoute(job) {
  const [outlines, links] = [new Path2D(), new Path2D()];
  for (const op of stepsOf(job)) {
    const [left, width] = extent(operations.start[op], operations.end[op]);
    outlines.rect(left, view.barTop(op), width, barHeight(op));
  }
  for (const [before, after] of arcsOf(job)) {
    links.moveTo(view.x(operations.end[before]), view.barTop(before) + barHeight(before) / 2);
    links.lineTo(view.x(operations.start[after]), view.barTop(after) + barHeight(after) / 2);
  }
  Object.assign(pen, { strokeStyle: COLOUR.ink, lineWidth: 1.5 });
  pen.stroke(outlines);
  pen.lineWidth = 0.75;
  pen.stroke(links);
}

function paintDue(job) {
  if (jobs.due[job] === null) return;
  const x = Math.round(view.x(jobs.due[job]));
  const colour = jobs.lateness[job] ? COLOUR.late : COLOUR.ink;
  fill(colour, x - 1, AXIS_HEIGHT, 2, view.height);
  fill(colour, x - 29, AXIS_HEIGHT, 29, 15);
  write("due", x - 24, AXIS_HEIGHT + 8, COLOUR.paper, BAR_FONT);
}

/** The name of a day, month or year stays at the left edge for as long as that period is in view. */
function paintAxisLabels(marks, y, colour, font) {
  marks.forEach(({ time, label, isPeriod }, i) => {
    const x = Math.round(Math.max(view.x(time), view.left)) + 4;
    const limit = i + 1 < marks.length ? view.x(marks[i + 1].time) : view.width;
    if ((isPeriod || time >= view.from) && x + textWidth(label, font) <= limit) write(label, x, y, colour, font);
  });
}

function paintAxis({ marks, headings }) {
  fill(COLOUR.paper, 0, 0, view.width, AXIS_HEIGHT);
  for (const { time } of marks) {
    if (time >= view.from) fill(COLOUR.line, Math.round(view.x(time)), AXIS_HEIGHT - 16, 1, 16);
  }
  paintAxisLabels(marks, AXIS_HEIGHT - 10, COLOUR.muted, NAME_FONT);
  paintAxisLabels(headings, 10, COLOUR.ink, `600 ${NAME_FONT}`);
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
  const followed = [...new Set([view.chosen, view.hovered])].filter((job) => job !== NONE);
  followed.forEach(paintRoute);
  if (followed.length) paintDue(followed[0]);
  fill(COLOUR.paper, 0, 0, view.left, view.height);
  for (const machine of visible) {
    write(shortened(machines.name[machine], view.left - 12), 0, view.y(machine) + ROW_HEIGHT / 2, COLOUR.ink);
    fill(COLOUR.line, 0, view.y(machine + 1) - 1, view.width, 1, 0.7);
  }
  paintAxis(axis);
}

let isPaintDue = false;

/** Many events may arrive within one frame, and one painting serves them all. */
function repaint() {
  if (isPaintDue) return;
  isPaintDue = true;
  requestAnimationFrame(() => {
    isPaintDue = false;
    paint();
  });
}
