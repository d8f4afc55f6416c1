// What is under the pointer, what is said about it, and the item that is followed.
const CELL = 8; // tiles a side, in the index that finds what is under the pointer
const TIP_GAP = 10; // pixels between an entity and its details

const tip = byId("tip");
let hovered = null; // the tile under the mouse
let pinned = null; // the tile that was tapped, or chosen from a list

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

function tileAt({ offsetX, offsetY }) {
  const tag = tags.find(({ at, size }) => Math.max(Math.abs(at[0] - offsetX), Math.abs(at[1] - offsetY)) < size / 2);
  const tile = toMap(offsetX, offsetY).map(Math.floor);
  return tag && entityAt(...tile) < 0 ? tag.tile : tile;
}

function described() {
  return tip.textContent ? hovered ?? pinned : null;
}

function outlineOf([x, y]) {
  return scene.entities[entityAt(x, y)] ?? [x, y, 1, 1];
}

function describe(underMouse, chosenTile) {
  [hovered, pinned] = [underMouse, chosenTile];
  const [x, y] = hovered ?? pinned ?? [];
  const lines = [kindOf(entityAt(x, y)).text, ...(scene.remarks[`${x},${y}`] ?? [])].filter(Boolean);
  tip.textContent = lines.length ? [...lines, `(${x}, ${y})`].join("\n") : "";
  placeTip();
  redraw();
}

// Below the entity, or else above it or beside it: inside the window, and never over what it describes.
function placeTip() {
  const [x, y, width, height] = described() ? outlineOf(described()) : [];
  const [[x0, y0], [x1, y1]] = [toCanvas(x, y), toCanvas(x + width, y + height)];
  tip.hidden = !(x1 > 0 && y1 > 0 && x0 < canvas.clientWidth && y0 < canvas.clientHeight);
  if (tip.hidden) return;
  const map = canvas.getBoundingClientRect();
  const [mostLeft, mostTop] = [innerWidth - tip.offsetWidth - 4, innerHeight - tip.offsetHeight - 4];
  const [below, above] = [map.top + Math.min(y1, map.height) + TIP_GAP, map.top + y0 - TIP_GAP - tip.offsetHeight];
  const beside = below > mostTop && above < 0;
  const overMap = Math.min(map.left + x0, map.right - tip.offsetWidth - 4);
  tip.style.left = `${Math.max(Math.min(beside ? map.left + x1 + TIP_GAP : overMap, mostLeft), 4)}px`;
  tip.style.top = `${Math.max(below <= mostTop ? below : beside ? mostTop : above, 0)}px`;
}

function follow(item) {
  chosen = item;
  patches.clear();
  for (const element of document.querySelectorAll("[data-item]")) {
    element.classList.toggle("chosen", element.dataset.item === item);
    element.classList.toggle("dimmed", item !== null && element.dataset.item !== item);
  }
  byId("following").textContent = item === null ? "" : `Following ${item}`;
  byId("hint").hidden = item !== null;
  byId("clear").hidden = item === null;
  redraw();
}

// The smallest rectangle round everything that handles an item, or null.
function areaOf(item) {
  let area = null;
  for (const [x, y, width, height, kind] of scene.entities) {
    if (!scene.kinds[kind].items.includes(item)) continue;
    const [x0, y0, x1, y1] = area ?? [x, y, x, y];
    area = [Math.min(x0, x), Math.min(y0, y), Math.max(x1, x + width), Math.max(y1, y + height)];
  }
  return area;
}
