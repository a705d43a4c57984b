// Which part of the plan is in view, and where on the canvas a time or a machine lies.

const AXIS_HEIGHT = isDated ? 40 : 24;
const ROW_HEIGHT = Math.max(20, Math.min(38, Math.floor(480 / machines.name.length)));
const BAR_MARGIN = Math.round(ROW_HEIGHT / 8);
const BAR_HEIGHT = ROW_HEIGHT - 2 * BAR_MARGIN;
const LABELLED_HEIGHT = 13; // the least in which a bar has room for a name
const TALLEST_ROW = 130; // unless its lanes would be too thin to see

// An oven or outside work has a lane for each step that it holds at once.
const laneHeights = machines.lanes.map((lanes) =>
  Math.max(Math.floor(BAR_HEIGHT / lanes), Math.min(LABELLED_HEIGHT + 1, Math.floor(TALLEST_ROW / lanes)), 3),
);
const rowTops = [0];
machines.lanes.forEach((lanes, machine) => {
  rowTops.push(rowTops[machine] + Math.max(lanes * laneHeights[machine] + 2 * BAR_MARGIN, ROW_HEIGHT));
});
const barHeight = (op) => laneHeights[operations.machine[op]] - (machines.lanes[operations.machine[op]] > 1);

const NARROWEST_VIEW = 5; // ticks
const POINTER_REACH = 3; // pixels, so that thin bars can be pointed at
const WHOLE_SPAN = Math.max((plan.end - plan.begin) * 1.01, NARROWEST_VIEW);

const view = {
  from: plan.begin,
  span: WHOLE_SPAN,
  left: 0, // the width of the machines' names
  width: 0,
  height: 0,
  scrolled: 0,
  hovered: NONE, // a job
  chosen: NONE, // a job

  get to() {
    return this.from + this.span;
  },
  get plotWidth() {
    return Math.max(this.width - this.left, 1);
  },
  get ticksPerPixel() {
    return this.span / this.plotWidth;
  },

  x(time) {
    // A canvas loses precision far outside its edges, where the ends of long bars lie when zoomed in.
    return Math.max(-1e5, Math.min(1e5, this.left + (time - this.from) / this.ticksPerPixel));
  },
  y(machine) {
    return AXIS_HEIGHT + rowTops[machine] - this.scrolled;
  },
  barTop(op) {
    return this.y(operations.machine[op]) + BAR_MARGIN + operations.lane[op] * laneHeights[operations.machine[op]];
  },
  timeAt(x) {
    return this.from + (x - this.left) * this.ticksPerPixel;
  },
  machineAt(y) {
    return firstWhere(0, rowTops.length, (machine) => this.y(machine) > y) - 1;
  },

  visibleMachines() {
    const first = Math.max(this.machineAt(AXIS_HEIGHT), 0);
    const end = Math.min(this.machineAt(this.height) + 1, machines.name.length);
    return Array.from({ length: end - first }, (_, i) => first + i);
  },

  operationAt(x, y) {
    const machine = this.machineAt(y);
    if (x < this.left - POINTER_REACH || y < AXIS_HEIGHT || machine >= machines.name.length) return NONE;
    const time = this.timeAt(x);
    const pointed = Math.floor((y - this.y(machine) - BAR_MARGIN) / laneHeights[machine]);
    const lane = Math.max(0, Math.min(pointed, machines.lanes[machine] - 1));
    const inRow = operationsBetween(machine, this.timeAt(x - POINTER_REACH), this.timeAt(x + POINTER_REACH));
    const near = inRow.filter((op) => operations.lane[op] === lane);
    // A zero-length operation is drawn over its neighbours, so it is also found before them.
    const instant = near.find((op) => operations.length[op] === 0 && operations.lead[op] === 0);
    const under = near.find((op) => operations.setupStart[op] <= time && time <= operations.end[op]);
    return instant ?? under ?? near[0] ?? NONE;
  },

  /** Shows as nearly that time as stays within the plan, keeping `anchor` (0 to 1 across the view) on `time`. */
  show(time, anchor, span) {
    this.span = Math.max(NARROWEST_VIEW, Math.min(span, WHOLE_SPAN));
    this.from = Math.max(plan.begin, Math.min(time - anchor * this.span, plan.begin + WHOLE_SPAN - this.span));
  },
  zoom(factor, x = this.left + this.plotWidth / 2) {
    this.show(this.timeAt(x), (x - this.left) / this.plotWidth, this.span / factor);
  },
  pan(pixels) {
    this.show(this.from + pixels * this.ticksPerPixel, 0, this.span);
  },
};
