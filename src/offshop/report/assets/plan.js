// The plan's data, and the questions that the rest of the page asks of it. Times are ticks.

const byId = (id) => document.getElementById(id);
const plan = JSON.parse(byId("data").textContent);
const { jobs, operations, machines } = plan;
const NONE = -1;

operations.end = operations.start.map((start, op) => start + operations.length[op]);
operations.setupStart = operations.start.map((start, op) => start - operations.lead[op]);
operations.job = new Int32Array(operations.start.length);
jobs.name.forEach((_, job) => operations.job.fill(job, jobs.first[job], jobs.first[job + 1]));

// By place in the queues, the latest end so far on that machine. Work reported from the floor may overlap.
const busyUntil = plan.queues.operations.map((op) => operations.end[op]);
plan.queues.operations.forEach((op, i) => {
  if (i > plan.queues.first[operations.machine[op]]) busyUntil[i] = Math.max(busyUntil[i], busyUntil[i - 1]);
});

// Likewise the earliest setup from there on. Outside work need not be set up in the order that it starts.
const idleUntil = plan.queues.operations.map((op) => operations.setupStart[op]);
for (let i = idleUntil.length - 2; i >= 0; i--) {
  const isLast = i + 1 === plan.queues.first[operations.machine[plan.queues.operations[i]] + 1];
  if (!isLast) idleUntil[i] = Math.min(idleUntil[i], idleUntil[i + 1]);
}

machines.lanes = machines.name.map(() => 1);
operations.machine.forEach((machine, op) => {
  machines.lanes[machine] = Math.max(machines.lanes[machine], operations.lane[op] + 1);
});

const isDated = plan.origin !== null;
const hasDueDates = jobs.due.some((due) => due !== null);
const hasSetups = machines.setup.some(Boolean);
const hasClosedTime = plan.calendars.some((calendar) => Object.values(calendar).some((spans) => spans.length));

const stepsOf = (job) => Array.from({ length: jobs.first[job + 1] - jobs.first[job] }, (_, i) => jobs.first[job] + i);

/** Pairs of a step and one that must follow it, where either is the order's. */
function arcsOf(job) {
  if (plan.arcs) return plan.arcs.filter((arc) => arc.some((op) => operations.job[op] === job));
  return stepsOf(job).slice(1).map((op) => [op - 1, op]);
}

// Ticks count the time that passes. After a clock change, the wall clock is ahead of them or behind.
const toWall = (ticks) => ticks + (plan.clockChanges.findLast(([from]) => from <= ticks)?.[1] ?? 0);
const fromWall = (wall) => wall - (plan.clockChanges.findLast(([from, ahead]) => from + ahead <= wall)?.[1] ?? 0);

/** The first index in [low, high) that passes a test which all later ones pass too; else high. */
function firstWhere(low, high, passes) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** A machine's operations that touch the time between `from` and `to`, setups included. */
function operationsBetween(machine, from, to) {
  const { operations: queue, first } = plan.queues;
  const low = firstWhere(first[machine], first[machine + 1], (i) => busyUntil[i] >= from);
  const high = firstWhere(low, first[machine + 1], (i) => idleUntil[i] > to);
  return queue.slice(low, high);
}

/** Sorted, separate spans. The weekly pattern is left out if it would make more than `most` of them. */
function closedBetween({ shifts, downtime, overtime }, from, to, most) {
  const isInView = ([start, end]) => end > from && start < to;
  let spans = !shifts.length && overtime.length ? [[from, to]] : [];
  if (shifts.length && ((to - from) / plan.week) * shifts.length <= most) {
    for (let week = Math.floor(toWall(from) / plan.week) * plan.week; week < toWall(to); week += plan.week) {
      let closes = week;
      for (const [start, end] of [...shifts, [plan.week, plan.week]]) {
        if (week + start > closes) spans.push([fromWall(closes), fromWall(week + start)]);
        closes = week + end;
      }
    }
  }
  for (const [opens, closes] of overtime.filter(isInView)) {
    const around = ([start, end]) => [[start, Math.min(end, opens)], [Math.max(start, closes), end]];
    spans = spans.flatMap(around).filter(([start, end]) => end > start);
  }
  return merged(spans.concat(downtime.filter(isInView)));
}

/** The same time, as sorted and separate spans. */
function merged(spans) {
  const result = [];
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else result.push([start, end]);
  }
  return result;
}

/** The job of that name; failing that, those whose name contains the text, in any case. */
function jobsMatching(text) {
  if (jobs.name.includes(text)) return [jobs.name.indexOf(text)];
  const wanted = text.toLowerCase();
  return [...jobs.name.keys()].filter((job) => jobs.name[job].toLowerCase().includes(wanted));
}
