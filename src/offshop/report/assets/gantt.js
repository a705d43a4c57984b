// The chart's controls: zooming, panning, pointing at work and choosing an order.

const scroller = byId("scroller");
const tooltip = byId("tooltip");
const HINT = "Drag to move. Double-click, or Ctrl and the wheel, to zoom. Click a bar to follow its order.";
const ZOOM_STEP = 2;
const DRAG_THRESHOLD = 4; // pixels; anything less is a click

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

function fitCanvas() {
  const widestName = Math.max(...machines.name.map((name) => textWidth(name)));
  view.width = scroller.clientWidth;
  view.height = scroller.clientHeight;
  view.left = Math.ceil(Math.min(widestName + 14, 220, view.width / 3));
  canvas.style.height = `${view.height}px`;
  canvas.width = view.width * devicePixelRatio;
  canvas.height = view.height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  paint();
}

function operationFacts(op) {
  const job = operations.job[op];
  return Object.entries({
    Machine: machines.name[operations.machine[op]],
    Family: plan.families[operations.family[op]],
    Setup: operations.setup[op] && workText(operations.setup[op]),
    Start: momentText(operations.start[op]),
    End: momentText(operations.end[op]),
    Work: workText(operations.processing[op]),
    Due: jobs.due[job] !== null && dueText(jobs.due[job]),
    "Late by": jobs.lateness[job] && elapsedText(jobs.lateness[job]),
  }).filter(([, value]) => value);
}

function pointAt(op, event) {
  const job = op === NONE ? NONE : operations.job[op];
  if (job !== view.hovered) repaint();
  view.hovered = job;
  tooltip.hidden = op === NONE;
  canvas.style.cursor = op === NONE ? "" : "pointer";
  if (op === NONE) return;
  const facts = operationFacts(op).flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  const title = `Order ${jobs.name[job]}, step ${operations.step[op]}`;
  tooltip.replaceChildren(element("strong", "", title), element("dl", "", ...facts));
  const beside = (at, size, limit) => Math.max(at + 14 + size < limit ? at + 14 : at - 14 - size, 0);
  const x = beside(event.clientX, tooltip.offsetWidth, document.documentElement.clientWidth);
  tooltip.style.translate = `${x}px ${beside(event.clientY, tooltip.offsetHeight, innerHeight)}px`;
}

function orderText(job) {
  const parts = [counted(stepsOf(job).length, "step"), `ends ${momentText(completion(job))}`];
  if (jobs.due[job] !== null) {
    const verdict = jobs.lateness[job] ? `late by ${elapsedText(jobs.lateness[job])}` : "on time";
    parts.push(`due ${dueText(jobs.due[job])}`, verdict);
  }
  return `Order ${jobs.name[job]}: ${parts.join(" · ")}`;
}

function choose(job, status = job === NONE ? HINT : orderText(job)) {
  view.chosen = job;
  byId("status").textContent = status;
  byId("status").classList.toggle("chosen", status !== HINT);
  repaint();
}

/** Chooses an order and brings its steps into view. */
function reveal(job, status) {
  const steps = stepsOf(job);
  const [start, end] = [operations.setupStart[steps[0]], completion(job)];
  view.show((start + end) / 2, 0.5, (end - start) * 1.3);
  scroller.scrollTop = ROW_HEIGHT * steps.reduce((top, op) => Math.min(top, operations.machine[op]), Infinity);
  choose(job, status);
}

/** `turn` counts the presses of Enter, each of which goes on to the next match. */
function find(turn) {
  const text = byId("find").value.trim();
  if (!text) return choose(NONE);
  const matches = jobsMatching(text);
  if (!matches.length) return choose(NONE, `No order matches “${text}”.`);
  const index = turn % matches.length;
  const others = matches.length > 1 ? ` (${index + 1} of ${exact(matches.length)}; Enter for the next)` : "";
  reveal(matches[index], orderText(matches[index]) + others);
}

/** A handler that changes the view. What was under the pointer is then no longer there. */
const moving = (change) => (event) => {
  change(event);
  pointAt(NONE);
  repaint();
};

function listenToPointer() {
  let press = null;
  const under = (event) => view.operationAt(event.offsetX, event.offsetY);
  const drag = moving((event) => {
    view.pan(press.x - event.clientX);
    scroller.scrollTop += press.y - event.clientY;
    press = { x: event.clientX, y: event.clientY, isDrag: true };
  });
  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = { x: event.clientX, y: event.clientY, isDrag: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!event.isPrimary) return;
    if (!press) pointAt(under(event), event);
    else if (press.isDrag || Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_THRESHOLD) drag(event);
  };
  canvas.onpointerup = (event) => {
    if (press && !press.isDrag) {
      pointAt(under(event), event);
      choose(view.hovered === view.chosen ? NONE : view.hovered);
    }
    press = null;
  };
  canvas.onpointercancel = moving(() => (press = null));
  // A finger leaves as soon as it has tapped, before its tooltip could be read.
  canvas.onpointerleave = (event) => event.pointerType !== "touch" && pointAt(NONE);
  canvas.ondblclick = moving((event) => view.zoom(ZOOM_STEP, event.offsetX));
  canvas.onwheel = moving((event) => {
    // The plain wheel is left to scroll. A pinch on a touchpad arrives as Ctrl and the wheel.
    if (event.ctrlKey || event.metaKey) view.zoom(1.01 ** -Math.max(-40, Math.min(40, event.deltaY)), event.offsetX);
    else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) view.pan(event.deltaX || event.deltaY);
    else return;
    event.preventDefault();
  });
}

function listenToKeysAndButtons() {
  const zoomIn = (byId("zoom-in").onclick = moving(() => view.zoom(ZOOM_STEP)));
  const zoomOut = (byId("zoom-out").onclick = moving(() => view.zoom(1 / ZOOM_STEP)));
  const zoomAll = (byId("zoom-all").onclick = moving(() => view.show(plan.begin, 0, WHOLE_SPAN)));
  const keys = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: zoomAll,
    ArrowLeft: moving(() => view.pan(-view.plotWidth / 5)),
    ArrowRight: moving(() => view.pan(view.plotWidth / 5)),
    Escape: () => choose(NONE),
  };
  canvas.onkeydown = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey) keys[event.key]?.(event);
  };
  let turn = 0;
  byId("find").oninput = () => find((turn = 0));
  byId("find").onkeydown = (event) => {
    if (event.key === "Enter") find(++turn);
  };
}

byId("rows").style.height = `${AXIS_HEIGHT + machines.name.length * ROW_HEIGHT}px`;
byId("legend-on-time").hidden = byId("legend-late").hidden = !hasDueDates;
byId("legend-setup").hidden = !hasSetups;
byId("legend-closed").hidden = !hasClosedTime;
scroller.onscroll = moving(() => (view.scrolled = scroller.scrollTop));
new ResizeObserver(fitCanvas).observe(scroller);
listenToPointer();
listenToKeysAndButtons();
choose(NONE);
