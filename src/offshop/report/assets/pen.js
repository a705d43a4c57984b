// Rectangles and text on the chart's canvas, in the style sheet's colours.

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
