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
let playground, name, size, times;
let isPaused = false;
let due = 0;

function reset() {
  const form = forms.find((it) => `#${it.dataset.scene}` === location.hash) ?? forms[0];
  name = form.dataset.scene;
  for (const other of forms) other.hidden = other !== form;
  for (const link of document.links) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;

  // A narrow screen gets a smaller world, so that a finger can hit a tile.
  size = innerWidth < 600 ? [32, 32] : [64, 40];
  canvas.style.setProperty("--aspect", size[0] / size[1]);
  playground?.free();
  playground = new Playground(name, ...size);
  for (const [control, value] of new FormData(form)) playground.set(control, value);
  times = [];
}

// Only on a change, so that the text can be selected.
function show(selector, text) {
  if ($(selector).textContent !== text) $(selector).textContent = text;
}

function frame(now) {
  // One tick at most: a slow machine plays slowly, and a fast screen does not play fast.
  if (!isPaused && now >= due) {
    due = Math.max(due + TICK_MS, now - TICK_MS / 2);
    const start = performance.now();
    playground.tick();
    // A browser's clock is coarse, so this shows the mean of the last ticks.
    times = [...times.slice(-29), performance.now() - start];
    show("#time", (times.reduce((a, b) => a + b) / times.length).toFixed(2));
  }
  pen.begin(size);
  playground.draw(pen);
  const [found, call] = playground.report();
  show("#found", found);
  show("#call", call);
  requestAnimationFrame(frame);
}

function drag(event) {
  if (!canvas.hasPointerCapture(event.pointerId) || !event.isPrimary) return;
  const { left, top, width, height } = canvas.getBoundingClientRect();
  playground.drag(((event.clientX - left) / width) * size[0], ((event.clientY - top) / height) * size[1]);
}

function steer() {
  const sum = (axis) => [...held].reduce((total, key) => total + KEYS[key][axis], 0);
  playground.steer(sum(0), sum(1));
}

await init();
reset();
requestAnimationFrame(frame);

addEventListener("hashchange", reset);
addEventListener("input", ({ target }) => playground.set(target.name, target.value));
$("#reset").addEventListener("click", reset);
$("#pause").addEventListener("click", () => {
  isPaused = !isPaused;
  show("#pause", isPaused ? "Play" : "Pause");
});

canvas.addEventListener("pointerdown", (event) => {
  if (event.button !== 0 || !event.isPrimary) return;
  canvas.setPointerCapture(event.pointerId);
  drag(event);
});
canvas.addEventListener("pointermove", drag);
for (const type of ["pointerup", "pointercancel"]) {
  canvas.addEventListener(type, (event) => event.isPrimary && playground.lift());
}

addEventListener("keydown", (event) => {
  if (name !== "shooter" || !(event.code in KEYS) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  held.add(event.code);
  steer();
});
addEventListener("keyup", (event) => {
  held.delete(event.code);
  steer();
});
addEventListener("blur", () => {
  held.clear();
  steer();
});
