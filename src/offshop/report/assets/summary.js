// The key figures above the chart and the tables below it.

const FIRST_ROWS = 30;
const MORE_ROWS = 500;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const busyTime = (machine) => machines.processing[machine] + machines.setup[machine];
const busyShare = (machine) => share(busyTime(machine), machines.open[machine]);
const busiestFirst = [...machines.name.keys()].sort((a, b) => busyShare(b) - busyShare(a));

function addFigure(name, value, note, isBad = false) {
  const parts = [element("dd", isBad ? "value bad" : "value", value), element("dd", "note", note)];
  byId("figures").append(element("div", "", element("dt", "", name), ...parts));
}

function showFigures() {
  if (isDated) {
    const finish = toDate(plan.end);
    addFigure("Finish", dateText(finish), `at ${clockText(finish)}, after ${elapsedText(plan.end)}`);
  } else {
    addFigure("Makespan", momentText(plan.end), "when the last operation ends");
  }
  if (hasDueDates) {
    const late = plan.lateJobs.length;
    const promised = jobs.due.filter((due) => due !== null).length;
    const worst = jobs.lateness.reduce((a, b) => Math.max(a, b));
    const verdict = late ? `the latest by ${elapsedText(worst)}` : "every order is on time";
    addFigure("Late orders", `${exact(late)} of ${exact(promised)}`, verdict, late > 0);
    const note = isDated ? `${rounded(plan.tardiness / plan.scale)} minutes` : "the sum of weight × lateness";
    addFigure("Weighted tardiness", workText(plan.tardiness), note);
  }
  if (hasSetups) {
    addFigure("Setup time", workText(sum(machines.setup)), `in ${counted(plan.setups, plan.setupNoun)}`);
  }
  const limited = busiestFirst.filter((machine) => !machines.unlimited[machine]);
  if (!limited.length) return;
  addFigure("Utilisation", percent(sum(limited.map(busyTime)), sum(machines.open)), "of the machines' open time");
  if (!hasDueDates) {
    const [busiest] = limited;
    addFigure("Busiest machine", machines.name[busiest], `${Math.round(busyShare(busiest))}% of its open time`);
  }
}

/** Adds rows in portions, since tens of thousands at once would stall the page. */
function fillTable(section, items, cellsOf) {
  const [body, more] = [section.querySelector("tbody"), section.querySelector(".more")];
  const add = (count) => {
    for (const item of items.slice(body.rows.length, body.rows.length + count)) {
      body.append(element("tr", "", ...cellsOf(item).map((cell) => element("td", "", cell))));
    }
    more.hidden = body.rows.length === items.length;
    more.textContent = `Show more (${exact(items.length - body.rows.length)} left)`;
  };
  more.onclick = () => add(MORE_ROWS);
  add(FIRST_ROWS);
}

function loadCells(machine) {
  const [processing, setup, open] = [machines.processing, machines.setup, machines.open].map((all) => all[machine]);
  const part = (kind, time) => Object.assign(element("span", kind), { style: `width: ${share(time, open)}%` });
  const meter = element("div", "meter", part("work", processing), part("setup", setup));
  const usage = machines.unlimited[machine] ? ["unlimited", ""] : [meter, percent(busyTime(machine), open)];
  return [machines.name[machine], ...usage, workText(processing), workText(setup)];
}

function lateCells(job) {
  const link = element("button", "", jobs.name[job]);
  link.onclick = () => {
    reveal(job);
    byId("gantt").scrollIntoView({ block: "nearest" });
  };
  const lateness = element("span", "bad", elapsedText(jobs.lateness[job]));
  return [link, dueText(jobs.due[job]), momentText(jobs.end[job]), lateness, exact(jobs.weight[job])];
}

byId("subtitle").textContent = [
  counted(jobs.name.length, "order"),
  counted(operations.start.length, "operation"),
  counted(machines.name.length, "machine"),
  ...(isDated ? [`from ${dayText(toDate(0))} ${yearText(toDate(0))} ${clockText(toDate(0))}`] : []),
].join(" · ");
showFigures();
byId("load").classList.toggle("no-setups", !hasSetups);
fillTable(byId("load"), busiestFirst, loadCells);
byId("late").hidden = !plan.lateJobs.length;
fillTable(byId("late"), plan.lateJobs, lateCells);
byId("worth").hidden = !plan.worth.length;
fillTable(byId("worth"), plan.worth, ([kind, name, saves]) => [
  kind === "skill" ? `An operator for ${name}` : name,
  exact(saves),
]);
byId("warnings").hidden = !plan.warnings.length;
byId("warnings").querySelector("ul").append(...plan.warnings.map((text) => element("li", "", text)));
