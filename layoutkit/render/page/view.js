// Which part of the map is in sight.
const SMALLEST_MARK = 18; // pixels a tile: ports and faults must show at any zoom
const CLOSEST = 128; // pixels a tile
const FITTED_AT_MOST = 56; // pixels a tile

const byId = (id) => document.getElementById(id);
const scene = JSON.parse(byId("scene").textContent);
const canvas = byId("map");
const [left, top_, right, bottom] = scene.view;
const wholeMap = [left, top_, right + 1, bottom + 1];
const view = { x: 0, y: 0, scale: 1 }; // the map position at the canvas's centre, and CSS pixels a tile
let fitted = true; // until the player moves it, the whole map stays in sight as the window changes

function toMap(x, y) {
  return [view.x + (x - canvas.clientWidth / 2) / view.scale, view.y + (y - canvas.clientHeight / 2) / view.scale];
}

function toCanvas(x, y) {
  return [canvas.clientWidth / 2 + (x - view.x) * view.scale, canvas.clientHeight / 2 + (y - view.y) * view.scale];
}

// With a margin for the ports' tags, which do not shrink with the map.
function fittingScale([x0, y0, x1, y1]) {
  const room = (pixels) => Math.max(pixels - 2 * SMALLEST_MARK, 1);
  return Math.min(room(canvas.clientWidth) / (x1 - x0), room(canvas.clientHeight) / (y1 - y0), FITTED_AT_MOST);
}

function lookAt(x, y, scale) {
  view.x = Math.min(Math.max(x, left), right + 1);
  view.y = Math.min(Math.max(y, top_), bottom + 1);
  view.scale = scale;
  fitted = false;
  redraw();
}

function frame(area) {
  lookAt((area[0] + area[2]) / 2, (area[1] + area[3]) / 2, fittingScale(area));
}

function fit() {
  frame(wholeMap);
  fitted = true;
}

function inSight([x0, y0, x1, y1]) {
  const [[west, north], [east, south]] = [toMap(0, 0), toMap(canvas.clientWidth, canvas.clientHeight)];
  return x0 >= west && y0 >= north && x1 <= east && y1 <= south;
}

function zoom(factor, [x, y] = [view.x, view.y]) {
  const scale = Math.min(Math.max(view.scale * factor, fittingScale(wholeMap) / 2), CLOSEST);
  const pull = view.scale / scale;
  lookAt(x + (view.x - x) * pull, y + (view.y - y) * pull, scale);
}

function pan(dx, dy) {
  lookAt(view.x - dx / view.scale, view.y - dy / view.scale, view.scale);
}
