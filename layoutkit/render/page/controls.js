// The mouse, fingers, keys and buttons.
const SLIP = { mouse: 4, touch: 12 }; // pixels that a click or a tap may move

const list = document.querySelector("aside");
const pointers = new Map();
let dragged = 0;
let pointerType = "mouse";

function clear() {
  follow(null);
  describe(null, null);
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  dragged = pointers.size ? Infinity : 0;
  pointerType = event.pointerType === "mouse" ? "mouse" : "touch";
  pointers.set(event.pointerId, event);
});
canvas.addEventListener("pointermove", (event) => {
  const before = pointers.get(event.pointerId);
  if (!before) return describe(tileAt(event), null);
  pointers.set(event.pointerId, event);
  const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const other = [...pointers.values()].find((pointer) => pointer !== event);
  if (other) zoom((apart(event, other) + 1) / (apart(before, other) + 1));
  else pan(event.clientX - before.clientX, event.clientY - before.clientY);
  dragged += apart(event, before);
  if (hovered && dragged > SLIP[pointerType]) describe(null, null);
});
canvas.addEventListener("lostpointercapture", (event) => pointers.delete(event.pointerId));
canvas.addEventListener("pointerleave", () => describe(null, pinned));
canvas.addEventListener("click", (event) => {
  if (dragged > SLIP[pointerType]) return;
  const tile = tileAt(event);
  if (pointerType === "touch") describe(null, tile);
  // Further clicks step through the entity's other items, and then let go.
  const items = kindOf(entityAt(...tile)).items;
  follow(items[items.indexOf(chosen) + 1] ?? null);
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.06 : 0.002)), toMap(event.offsetX, event.offsetY));
}, { passive: false });

document.addEventListener("keydown", (event) => {
  const action = {
    ArrowLeft: () => pan(80, 0), ArrowRight: () => pan(-80, 0), ArrowUp: () => pan(0, 80), ArrowDown: () => pan(0, -80),
    "+": () => zoom(1.5), "=": () => zoom(1.5), "-": () => zoom(1 / 1.5), Escape: clear,
  }[event.key];
  const selecting = event.target === byId("blueprint") && action !== clear;
  if (!action || selecting || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

function goTo(x, y) {
  if (chosen !== null && !kindOf(entityAt(x, y)).items.includes(chosen)) follow(null);
  lookAt(x + 0.5, y + 0.5, Math.max(view.scale, 40));
  describe(null, [x, y]);
}

function show(item) {
  follow(item);
  describe(null, null);
  const area = item !== null && areaOf(item);
  if (area && !inSight(area)) frame(area);
}

list.addEventListener("click", ({ target }) => {
  const item = target.closest("[data-item]")?.dataset.item;
  const place = target.closest("tr, li")?.querySelector("[data-x]")?.dataset;
  if (item !== undefined) show(item === chosen ? null : item);
  else if (place && (target.matches("button") || getSelection().isCollapsed)) goTo(Number(place.x), Number(place.y));
});
// On a small screen the details may lie over the list.
list.addEventListener("touchmove", () => describe(null, null), { passive: true });

byId("clear").addEventListener("click", clear);
byId("zoom-in").addEventListener("click", () => zoom(1.5));
byId("zoom-out").addEventListener("click", () => zoom(1 / 1.5));
byId("fit").addEventListener("click", fit);
byId("copy").addEventListener("click", async () => {
  try {
    await navigator.clipboard.writeText(byId("blueprint").value);
    byId("copied").textContent = "Copied";
  } catch {
    byId("blueprint").select();
    byId("copied").textContent = "The browser refused. The string is selected: copy it.";
  }
});

new ResizeObserver(() => {
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (fitted) fit();
  draw();
}).observe(canvas);
fit();
