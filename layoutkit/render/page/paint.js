// The map is painted in square patches that are kept between frames, so that a frame costs a few dozen
// copies however many entities there are.
const PATCH = 256; // device pixels
const PATCHES_KEPT = 400;
const PATCHES_A_FRAME = 2; // further new ones wait, while a coarser patch stands in

const pen = canvas.getContext("2d", { alpha: false });
const patches = new Map();
const bitmaps = new Map();
let chosen = null; // the item that is followed
let tags = []; // the ports' tags as last drawn: where on the canvas, and for which tile
let framePending = false;

function drawShapes(context, shapes, scale) {
  for (const shape of shapes) {
    context.fillStyle = context.strokeStyle = shape.colour;
    if (shape.text !== undefined) {
      if (shape.size * scale < 4) continue;
      context.font = `${shape.size * scale}px Helvetica, Arial, sans-serif`;
      context.textAlign = "center";
      context.fillText(shape.text, shape.at[0] * scale, (shape.at[1] + 0.35 * shape.size) * scale);
      continue;
    }
    context.beginPath();
    for (const [x, y] of shape.points) context.lineTo(x * scale, y * scale);
    context.lineWidth = shape.width * scale;
    if (shape.width) context.stroke();
    else context.fill();
  }
}

function newCanvas(width, height) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

function stamp(context, sprite, x, y, scale) {
  const key = `${sprite}/${scale}`;
  if (!bitmaps.has(key)) {
    const { reach, shapes } = scene.sprites[sprite];
    const bitmap = newCanvas(2 * Math.ceil(reach[0] * scale), 2 * Math.ceil(reach[1] * scale));
    const brush = bitmap.getContext("2d");
    brush.translate(bitmap.width / 2, bitmap.height / 2);
    drawShapes(brush, shapes, scale);
    bitmaps.set(key, bitmap);
  }
  const bitmap = bitmaps.get(key);
  context.drawImage(bitmap, Math.round(x - bitmap.width / 2), Math.round(y - bitmap.height / 2));
}

function paintGround(context, x0, y0, scale) {
  context.fillStyle = scene.ground_colour;
  context.fillRect(0, 0, PATCH, PATCH);
  if (scale >= 8) {
    context.fillStyle = scene.grid_colour;
    for (let line = 0; line < PATCH; line += scale) {
      context.fillRect(line, 0, 1, PATCH);
      context.fillRect(0, line, PATCH, 1);
    }
  }
  context.translate(-x0 * scale, -y0 * scale);
  drawShapes(context, scene.ground, scale);
}

function paintPatch(column, row, scale) {
  const patch = newCanvas(PATCH, PATCH);
  const context = patch.getContext("2d");
  const side = PATCH / scale;
  const [x0, y0] = [column * side, row * side];
  const touches = (x, y, dx, dy) => x + dx > x0 && x - dx < x0 + side && y + dy > y0 && y - dy < y0 + side;
  paintGround(context, x0, y0, scale);
  for (const [sprite, x, y, entity] of scene.stamps) {
    const reach = scene.sprites[sprite].reach;
    if (!touches(x, y, reach[0], reach[1])) continue;
    context.globalAlpha = chosen === null || kindOf(entity).items.includes(chosen) ? 1 : 0.14;
    stamp(context, sprite, x * scale, y * scale, scale);
  }
  if (scale >= 8 && chosen === null) {
    const near = ({ points: [[ax, ay], [bx, by]] }) =>
      touches((ax + bx) / 2, (ay + by) / 2, Math.abs(ax - bx) / 2 + 1, Math.abs(ay - by) / 2 + 1);
    drawShapes(context, scene.wires.filter(near), scale);
  }
  return patch;
}

function patchAt(column, row, scale) {
  const key = `${column}/${row}/${scale}`;
  const patch = patches.get(key) ?? paintPatch(column, row, scale);
  patches.delete(key); // a Map keeps its order, so the least recently used comes first
  patches.set(key, patch);
  if (patches.size > PATCHES_KEPT) patches.delete(patches.keys().next().value);
  return patch;
}

// How many times coarser the nearest patch is that has been painted and covers this one, or 0 without one.
function paintedCoarseness(column, row, scale) {
  for (let times = 1; times <= 64; times *= 2) {
    if (patches.has(`${Math.floor(column / times)}/${Math.floor(row / times)}/${scale / times}`)) return times;
  }
  return 0;
}

function copyPatch(column, row, scale, times, target) {
  const [wholeColumn, wholeRow] = [Math.floor(column / times), Math.floor(row / times)];
  const part = PATCH / times;
  const source = [(column - wholeColumn * times) * part, (row - wholeRow * times) * part, part, part];
  pen.drawImage(patchAt(wholeColumn, wholeRow, scale / times), ...source, ...target);
}

function draw() {
  framePending = false;
  let painted = 0;
  const scale = view.scale * devicePixelRatio;
  const level = 2 ** Math.ceil(Math.log2(scale) - 0.2);
  const side = PATCH / level;
  const toX = (x) => Math.round(canvas.width / 2 + (x - view.x) * scale);
  const toY = (y) => Math.round(canvas.height / 2 + (y - view.y) * scale);
  const [west, north] = toMap(0, 0);
  const [east, south] = toMap(canvas.clientWidth, canvas.clientHeight);
  pen.fillStyle = scene.ground_colour;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (let row = Math.floor(Math.max(north, top_) / side); row * side < Math.min(south, bottom + 1); row++) {
    for (let column = Math.floor(Math.max(west, left) / side); column * side < Math.min(east, right + 1); column++) {
      const [x, y] = [toX(column * side), toY(row * side)];
      let times = paintedCoarseness(column, row, level);
      if (times === 0 || (times > 1 && painted++ < PATCHES_A_FRAME)) times = 1;
      if (times > 1) redraw();
      copyPatch(column, row, level, times, [x, y, toX((column + 1) * side) - x, toY((row + 1) * side) - y]);
    }
  }
  drawMarks();
  placeTip();
}

// Where the tags would cover each other, later ones move to the nearest free place.
const NUDGES = Array.from({ length: 81 }, (_, n) => [(n % 9) - 4, Math.floor(n / 9) - 4])
  .sort((a, b) => Math.hypot(...a) - Math.hypot(...b));

function placeTags(size) {
  const placed = [];
  const within = (x, y, margin) =>
    x >= margin && y >= margin && x <= canvas.clientWidth - margin && y <= canvas.clientHeight - margin;
  const isFree = ([x, y]) => placed.every(({ at }) => Math.max(Math.abs(at[0] - x), Math.abs(at[1] - y)) > size - 0.5);
  for (const [sprite, x, y, ...tile] of scene.tags) {
    const home = toCanvas(x, y);
    if (!within(...home, -size)) continue;
    const places = NUDGES.map(([dx, dy]) => [home[0] + dx * size, home[1] + dy * size]);
    const at = isFree(home) ? home : places.find((place) => within(...place, size / 2) && isFree(place)) ?? home;
    placed.push({ sprite, tile, at, size, moved: at !== home });
  }
  return placed;
}

function drawMarks() {
  const size = Math.max(view.scale, SMALLEST_MARK);
  const drawAt = (sprite, [x, y]) => {
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, x * devicePixelRatio, y * devicePixelRatio);
    drawShapes(pen, scene.sprites[sprite].shapes, size);
  };
  tags = placeTags(size);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  for (const { tile: [x, y], at } of tags.filter(({ moved }) => moved)) {
    drawShapes(pen, [{ points: [at, toCanvas(x + 0.5, y + 0.5)], colour: "#ffffff", width: 1 }], 1);
  }
  if (described()) {
    const [x, y, width, height] = outlineOf(described());
    pen.strokeStyle = "#ffffff";
    pen.lineWidth = 2;
    pen.strokeRect(...toCanvas(x, y), width * view.scale, height * view.scale);
  }
  for (const [sprite, x, y] of scene.rings) drawAt(sprite, toCanvas(x, y));
  for (const { sprite, at } of tags) drawAt(sprite, at);
  pen.resetTransform();
}

function redraw() {
  if (!framePending) requestAnimationFrame(draw);
  framePending = true;
}
