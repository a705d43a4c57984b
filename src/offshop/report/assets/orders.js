// Following an order: the tooltip, the chosen order, and finding one by name.

const scroller = byId("scroller");
const tooltip = byId("tooltip");
const HINT = "Drag to move. Double-click, or Ctrl and the wheel, to zoom. Click a bar to follow its order.";

const MOST_STINTS = 6; // that a tooltip lists

function operatorsText(op) {
  const stints = operations.stints[op] ?? [];
  const lines = stints.slice(0, MOST_STINTS).map(([operator, start, end]) => {
    const isSameDay = isDated && dateText(toDate(start)) === dateText(toDate(end));
    return `${plan.operators[operator]}, ${momentText(start)} to ${isSameDay ? clockText(toDate(end)) : momentText(end)}`;
  });
  return [...lines, ...(stints.length > MOST_STINTS ? [`and ${stints.length - MOST_STINTS} more`] : [])].join("\n");
}

function operationFacts(op) {
  const [job, { facts }] = [operations.job[op], operations];
  return Object.entries({
    Machine: machines.name[operations.machine[op]],
    Status: facts.status?.[op],
    Pinned: facts.pinned?.[op],
    Family: facts.family?.[op],
    Load: facts.load?.[op],
    Setup: operations.setup[op] && preciseWorkText(operations.setup[op]),
    Start: momentText(operations.start[op]),
    End: momentText(operations.end[op]),
    Work: preciseWorkText(operations.processing[op]),
    Operators: operatorsText(op),
    Due: jobs.due[job] !== null && dueText(jobs.due[job]),
    "Late by": jobs.lateness[job] && elapsedText(jobs.lateness[job]),
  })
    .concat(operations.carried.map(([header, cells]) => [header, cells[op]]))
    .filter(([, value]) => value);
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
  const parts = [counted(stepsOf(job).length, "step"), `ends ${momentText(jobs.end[job])}`];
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
  const start = steps.reduce((first, op) => Math.min(first, operations.setupStart[op]), Infinity);
  const end = jobs.end[job];
  view.show((start + end) / 2, 0.5, (end - start) * 1.3);
  scroller.scrollTop = steps.reduce((top, op) => Math.min(top, rowTops[operations.machine[op]]), Infinity);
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
