// Connects the page's controls, pointer and clock to the scene that the address names.

import init, { Playground } from "./gridforge_playground.js";
import { Pen } from "./pen.js";

const TICK_MS = 1000 / 60;
const KEYS = {
  KeyW: [0, -1], KeyA: [-1, 0], KeyS: [0, 1], KeyD: [1, 0],
  ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowRight: [1, 0],
};

const $ = (selector) => document.querySelector(selector);
const forms = [...document.forms];
const canvas = $("canvas");
const pen = new Pen(canvas);
const held = new Set();
let playground;
let form;
let size;
let times = [];
let isPaused = false;
let due = 0;
// The keyboard's pointer, in world units. It shows once a key has used it.
let cursor;
let isCursorShown = false;
let isCursorDown = false;

// A small screen gets a smaller world, so that a finger can hit a tile.
const sizeForWindow = () => (innerWidth < 600 || innerHeight < 450 ? [32, 32] : [64, 40]);
// In such a scene the keys steer a player, and a pause stops all input.
const isRealTime = () => "realTime" in form.dataset;

function reset() {
  form = forms.find((it) => `#${it.dataset.scene}` === location.hash) ?? forms[0];
  for (const other of forms) other.hidden = other !== form;
  for (const link of $("nav").children) link.ariaCurrent = link.hash === `#${form.dataset.scene}` ? "page" : null;
  $("#keys").hidden = isRealTime();

  size = sizeForWindow();
  canvas.style.setProperty("--aspect", size[0] / size[1]);
  playground?.free();
  playground = new Playground(form.dataset.scene, ...size);
  for (const [control, value] of new FormData(form)) set(control, value);
  cursor = size.map((side) => side / 2 + 0.5);
  isCursorDown = false;
  held.clear();
}

function set(control, value) {
  playground.set(control, value);
  if (control === "birds") show("#birds", Number(value).toLocaleString("en"));
  times = [];
}

function fit() {
  canvas.style.setProperty("--above", `${$("main").offsetTop}px`);
  if (`${size}` !== `${sizeForWindow()}`) reset();
}

// Only on a change, so that the text can be selected.
function show(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

// Exported so that tests can skip ahead without drawing.
export function tick() {
  if (isPaused) return;
  const start = performance.now();
  playground.tick();
  // A browser's clock is coarse, so the page shows the mean of the last ticks.
  times = [...times.slice(-29), performance.now() - start];
}

function frame(now) {
  // One tick at most: a slow machine plays slowly, and a fast screen does not play fast.
  if (now >= due) {
    due = Math.max(due + TICK_MS, now - TICK_MS / 2);
    tick();
  }
  pen.begin(size);
  playground.draw(pen);
  if (isCursorShown && !isRealTime() && document.activeElement === canvas) {
    pen.circle(...cursor, 0.6, 0x070a14ff, 0.4);
    pen.circle(...cursor, 0.6, 0xffffffff, 0.18);
  }
  show("#time", times.length ? (times.reduce((a, b) => a + b) / times.length).toFixed(2) : "–");
  const [found, call] = playground.report();
  show("#found", found);
  show("#call", call);
  requestAnimationFrame(frame);
}

function drag(event) {
  if (!canvas.hasPointerCapture(event.pointerId) || !event.isPrimary || (isPaused && isRealTime())) return;
  const { left, top, width, height } = canvas.getBoundingClientRect();
  playground.drag(((event.clientX - left) / width) * size[0], ((event.clientY - top) / height) * size[1]);
}

function steer() {
  const sum = (axis) => [...held].reduce((total, key) => total + KEYS[key][axis], 0);
  playground.steer(sum(0), sum(1));
}

function useCursor({ code, repeat }) {
  isCursorShown = true;
  if (code in KEYS) cursor = cursor.map((at, axis) => Math.min(Math.max(at + KEYS[code][axis], 0.5), size[axis] - 0.5));
  else if (!repeat) isCursorDown = true;
  if (isCursorDown) playground.drag(...cursor);
}

function liftCursor() {
  if (isCursorDown) playground.lift();
  isCursorDown = false;
}

await init();
reset();
fit();
requestAnimationFrame(frame);

addEventListener("hashchange", reset);
addEventListener("resize", fit);
addEventListener("input", ({ target }) => set(target.name, target.value));
// Enter on a control would load the page again.
addEventListener("submit", (event) => event.preventDefault());
// After a click, the arrow keys belong to the scene again. A click by keyboard has no count.
addEventListener("click", ({ target, detail }) => {
  if (detail > 0 && target.closest("fieldset")) setTimeout(() => canvas.focus({ preventScroll: true }));
});
$("#reset").addEventListener("click", reset);
$("#pause").addEventListener("click", () => {
  isPaused = !isPaused;
  times = [];
  show("#pause", isPaused ? "Play" : "Pause");
});

canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  isCursorShown = false;
  canvas.setPointerCapture(event.pointerId);
  drag(event);
});
// Or else a quick stroke counts as a fling, and the browser swallows the next tap on a control.
canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
canvas.addEventListener("pointermove", drag);
for (const type of ["pointerup", "pointercancel"]) {
  canvas.addEventListener(type, (event) => event.isPrimary && playground.lift());
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (isRealTime()) {
    // A control that has the focus needs the arrow keys itself.
    if (!(event.code in KEYS) || (event.target.matches("input") && event.code.startsWith("Arrow"))) return;
    held.add(event.code);
    steer();
  } else if (event.target === canvas && (event.code in KEYS || event.code === "Space")) {
    useCursor(event);
  } else {
    return;
  }
  event.preventDefault();
});
addEventListener("keyup", (event) => {
  if (event.code === "Space") liftCursor();
  held.delete(event.code);
  steer();
});
canvas.addEventListener("blur", liftCursor);
addEventListener("blur", () => {
  held.clear();
  steer();
});
