// Sizes the chart, and connects the pointer, the keys and the buttons to it.

const ZOOM_STEP = 2;
const DRAG_THRESHOLD = 4; // pixels; anything less is a click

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

byId("rows").style.height = `${AXIS_HEIGHT + rowTops.at(-1)}px`;
byId("legend-on-time").hidden = byId("legend-late").hidden = !hasDueDates;
byId("legend-setup").hidden = !hasSetups;
byId("legend-closed").hidden = !hasClosedTime;
scroller.onscroll = moving(() => (view.scrolled = scroller.scrollTop));
new ResizeObserver(fitCanvas).observe(scroller);
listenToPointer();
listenToKeysAndButtons();
choose(NONE);
