"use strict";
// The map is painted in square patches that are kept between frames, so that a frame costs a few dozen
// copies however many entities there are.
const PATCH = 256; // device pixels
const PATCHES_KEPT = 400;
const PATCHES_A_FRAME = 2; // further new ones wait, while a coarser patch stands in
const CELL = 8; // tiles a side, in the index that finds what is under the pointer
const SMALLEST_MARK = 16; // pixels a tile: ports and faults must show at any zoom
const CLOSEST = 128; // pixels a tile

const byId = (id) => document.getElementById(id);
const scene = JSON.parse(byId("scene").textContent);
const canvas = byId("map");
const pen = canvas.getContext("2d", { alpha: false });
const [left, top_, right, bottom] = scene.view;
const view = { x: 0, y: 0, scale: 1 }; // the map position at the canvas's centre, and CSS pixels a tile
const patches = new Map();
const bitmaps = new Map();
let chosen = null; // the item that is followed
let hovered = -1;
let framePending = false;

// Painting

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
  const markScale = Math.round(Math.max(scale, SMALLEST_MARK * devicePixelRatio));
  for (const [sprite, x, y] of scene.marks) {
    if (x < west - 9 || x > east + 9 || y < north - 9 || y > south + 9) continue;
    pen.setTransform(1, 0, 0, 1, toX(x), toY(y));
    drawShapes(pen, scene.sprites[sprite].shapes, markScale);
  }
  pen.resetTransform();
  if (hovered >= 0) {
    const [x, y, width, height] = scene.entities[hovered];
    pen.strokeStyle = "#ffffff";
    pen.lineWidth = 2 * devicePixelRatio;
    pen.strokeRect(toX(x), toY(y), width * scale, height * scale);
  }
}

function redraw() {
  if (!framePending) requestAnimationFrame(draw);
  framePending = true;
}

// The view

function toMap(x, y) {
  return [view.x + (x - canvas.clientWidth / 2) / view.scale, view.y + (y - canvas.clientHeight / 2) / view.scale];
}

function fittingScale() {
  return Math.min(canvas.clientWidth / (right - left + 2), canvas.clientHeight / (bottom - top_ + 2), 56);
}

function lookAt(x, y, scale) {
  view.x = Math.min(Math.max(x, left), right + 1);
  view.y = Math.min(Math.max(y, top_), bottom + 1);
  view.scale = scale;
  redraw();
}

function fit() {
  lookAt((left + right + 1) / 2, (top_ + bottom + 1) / 2, fittingScale());
}

function zoom(factor, [x, y] = [view.x, view.y]) {
  const scale = Math.min(Math.max(view.scale * factor, fittingScale() / 2), CLOSEST);
  const pull = view.scale / scale;
  lookAt(x + (view.x - x) * pull, y + (view.y - y) * pull, scale);
}

function pan(dx, dy) {
  lookAt(view.x - dx / view.scale, view.y - dy / view.scale, view.scale);
}

// What is under the pointer

const cells = new Map();
scene.entities.forEach(([x, y, width, height], entity) => {
  for (let column = Math.floor(x / CELL); column * CELL < x + width; column++) {
    for (let row = Math.floor(y / CELL); row * CELL < y + height; row++) {
      const key = `${column}/${row}`;
      if (!cells.has(key)) cells.set(key, []);
      cells.get(key).push(entity);
    }
  }
});

function kindOf(entity) {
  return entity < 0 ? { text: "", items: [] } : scene.kinds[scene.entities[entity][4]];
}

function entityAt(x, y) {
  const covers = ([ex, ey, width, height]) => x >= ex && x < ex + width && y >= ey && y < ey + height;
  const near = cells.get(`${Math.floor(x / CELL)}/${Math.floor(y / CELL)}`) ?? [];
  return near.find((entity) => covers(scene.entities[entity])) ?? -1;
}

function hover(event) {
  const [x, y] = toMap(event.offsetX, event.offsetY).map(Math.floor);
  const tip = byId("tip");
  hovered = entityAt(x, y);
  const lines = [kindOf(hovered).text, ...(scene.remarks[`${x},${y}`] ?? [])].filter(Boolean);
  tip.hidden = !lines.length;
  tip.textContent = [...lines, `(${x}, ${y})`].join("\n");
  tip.style.left = `${Math.max(Math.min(event.offsetX + 16, canvas.clientWidth - 350), 0)}px`;
  tip.style.top = `${Math.min(event.offsetY + 18, canvas.clientHeight - tip.offsetHeight - 4)}px`;
  redraw();
}

function follow(item) {
  chosen = item;
  patches.clear();
  for (const element of document.querySelectorAll("[data-item]")) {
    element.classList.toggle("chosen", element.dataset.item === item);
    element.classList.toggle("dimmed", item !== null && element.dataset.item !== item);
  }
  byId("hint").textContent = item === null ? firstHint : `Following ${item}. Click the ground to see everything.`;
  redraw();
}

// Input

const firstHint = byId("hint").textContent;
const pointers = new Map();
let dragged = 0;

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  dragged = 0;
});
canvas.addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return hover(event);
  pointers.set(event.pointerId, event);
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  if (other) zoom((apart(event, other) + 1) / (apart(before, other) + 1));
  else pan(event.clientX - before.clientX, event.clientY - before.clientY);
  dragged += apart(event, before);
  byId("tip").hidden = true;
});
canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
canvas.addEventListener("pointerleave", () => {
  byId("tip").hidden = true;
  hovered = -1;
  redraw();
});
canvas.addEventListener("click", (event) => {
  if (dragged > 4) return;
  // Further clicks step through the entity's other items, and then let go.
  const items = kindOf(entityAt(...toMap(event.offsetX, event.offsetY))).items;
  follow(items[items.indexOf(chosen) + 1] ?? null);
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), toMap(event.offsetX, event.offsetY));
}, { passive: false });
canvas.addEventListener("keydown", (event) => {
  const action = {
    ArrowLeft: () => pan(80, 0), ArrowRight: () => pan(-80, 0), ArrowUp: () => pan(0, 80), ArrowDown: () => pan(0, -80),
    "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5), Escape: () => follow(null),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
});
document.querySelector("aside").addEventListener("click", ({ target }) => {
  const { item, x, y } = target.closest("[data-item], [data-x]")?.dataset ?? {};
  if (item !== undefined) follow(item === chosen ? null : item);
  if (x !== undefined) lookAt(Number(x) + 0.5, Number(y) + 0.5, Math.max(view.scale, 48));
});
byId("zoom-in").addEventListener("click", () => zoom(1.5));
byId("zoom-out").addEventListener("click", () => zoom(1 / 1.5));
byId("fit").addEventListener("click", fit);
byId("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(byId("blueprint").value);
    byId("copied").textContent = "Copied";
  } catch {
    byId("blueprint").select();
    byId("copied").textContent = "The browser refused. The string is selected: press Ctrl+C.";
  }
});

new ResizeObserver(() => {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  draw();
}).observe(canvas);
fit();
