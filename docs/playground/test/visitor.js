// Serves the built site, and gives each test a visitor in Chromium.
// The test draws the frames, so that no result depends on the machine's speed.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const target = fileURLToPath(new URL("../../../target/", import.meta.url));
const SCREENS = {
  mouse: { viewport: { width: 1280, height: 680 } },
  touch: { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 },
};
const pages = {};
let server;
let site;
let browser;

before(async () => {
  const serve = ["-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", `${target}playground`, "0"];
  server = spawn("python3", serve, { stdio: ["ignore", "pipe", "ignore"] });
  site = `${await once(server.stdout, "data")}`.match(/http:[^)]+/)[0];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  // One tab for each screen, since a new one takes longer than most tests.
  for (const [input, screen] of Object.entries(SCREENS)) {
    pages[input] = await browser.newPage(screen);
    await pages[input].addInitScript(holdFrames);
  }
});

after(async () => {
  server.kill();
  await browser?.close();
});

// Runs in the page. `step` plays some ticks, draws the last, and returns what that asked of the pen.
function holdFrames() {
  if (location.search === "?live") return;
  let now = 0;
  const firstFrame = new Promise((resolve) => {
    window.requestAnimationFrame = (frame) => resolve(frame);
  });
  const ready = firstFrame.then(async (frame) => {
    const { Pen } = await import("./pen.js");
    const { tick } = await import("./main.js");
    const calls = [];
    for (const name of ["circle", "path", "rectangle", "text"]) {
      const draw = Pen.prototype[name];
      Pen.prototype[name] = function (...values) {
        calls.push([name, ...values.map((it) => (it instanceof Float32Array ? [...it] : it))]);
        if (window.isPainting) draw.apply(this, values);
      };
    }
    return { frame, tick, calls };
  });
  window.step = async (ticks) => {
    const { frame, tick, calls } = await ready;
    for (let nth = 1; nth < ticks; nth++) tick();
    calls.length = 0;
    // No tick is due at a time in the past.
    frame(ticks ? (now += 1000) : -1);
    return calls;
  };
}

const SHAPES = {
  circle: ([x, y, radius, color, width]) => ({ x, y, radius, color: color >>> 0, width }),
  path: ([flat, color]) => ({
    points: flat.flatMap((x, nth) => (nth % 2 ? [] : [{ x, y: flat[nth + 1] }])),
    color: color >>> 0,
  }),
  rectangle: ([x, y, width, height, color]) => ({ x, y, width, height, color: color >>> 0 }),
  text: ([text, x, y]) => ({ text, x, y }),
};

// What a test can do and see. Points are in the scene's units.
function visitor(page, input, devtools) {
  const size = input === "touch" ? [32, 32] : [64, 40];
  const step = (ticks = 1) => page.evaluate((ticks) => step(ticks).then(() => {}), ticks);
  const text = (selector = "#found") =>
    page.evaluate((selector) => step(0).then(() => document.querySelector(selector).textContent), selector);
  const box = (selector) => page.evaluate((it) => document.querySelector(it).getBoundingClientRect().toJSON(), selector);
  const pointer = async (action, canvas, point) => {
    const x = canvas.x + (canvas.width * point[0]) / size[0];
    const y = canvas.y + (canvas.height * point[1]) / size[1];
    if (input === "touch") {
      const type = { down: "touchStart", move: "touchMove", up: "touchEnd" }[action];
      await devtools.send("Input.dispatchTouchEvent", { type, touchPoints: action === "up" ? [] : [{ x, y }] });
    } else {
      const type = { down: "mousePressed", move: "mouseMoved", up: "mouseReleased" }[action];
      const buttons = action === "up" ? 0 : 1;
      await devtools.send("Input.dispatchMouseEvent", { type, x, y, button: "left", buttons, clickCount: 1 });
    }
  };
  const paint = () =>
    page.evaluate(async () => {
      window.isPainting = true;
      await step(0);
      window.isPainting = false;
    });
  return {
    page,
    site,
    size,
    step,
    text,
    box,
    numbers: async () => (await text()).match(/\d+(\.\d+)?/g).map(Number),
    async open(scene) {
      await page.evaluate(async (scene) => {
        const changed = new Promise((resolve) => addEventListener("hashchange", resolve));
        document.querySelector(`nav a[href="#${scene}"]`).click();
        await changed;
      }, scene);
    },
    choose: (label) =>
      page.locator("button:visible, label:visible", { hasText: label })[input === "touch" ? "tap" : "click"]({ force: true }),
    async drawn(shape) {
      const pick = async (shape) => JSON.stringify((await step(0)).filter((it) => it[0] === shape));
      return JSON.parse(await page.evaluate(pick, shape)).map((it) => SHAPES[shape](it.slice(1)));
    },
    // A hash of the canvas's pixels.
    async picture() {
      await paint();
      return page.evaluate(() => {
        const canvas = document.querySelector("canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return new Int32Array(data.buffer).reduce((hash, pixel) => (Math.imul(hash, 31) + pixel) | 0);
      });
    },
    screenshot: (name) =>
      paint().then(() => page.screenshot({ path: `${target}playground-screenshots/${name}-${input}.png`, scale: "css" })),
    // Plays until the report matches.
    async until(pattern, maxTicks = 4000) {
      const play = async ([pattern, maxTicks]) => {
        for (let ticks = 0; ticks < maxTicks; ticks += 40) {
          await step(40);
          if (pattern.test(document.querySelector("#found").textContent)) return;
        }
      };
      await page.evaluate(play, [pattern, maxTicks]);
      assert.match(await text(), pattern);
    },
    // Through all of the points. With one, it is a click or a tap.
    async drag(points, whileDown) {
      await page.evaluate(() => scrollTo(0, 0));
      const canvas = await box("canvas");
      await pointer("down", canvas, points[0]);
      for (const point of points.slice(1)) await pointer("move", canvas, point);
      await whileDown?.();
      await pointer("up", canvas, points.at(-1));
    },
  };
}

// A test that starts in a scene, once for each input. An error in the page or a request to another site fails it.
export function visit(scene, title, play, inputs = ["mouse", "touch"]) {
  for (const input of inputs) {
    test(`${scene}, by ${input}: ${title}`, { timeout: 120_000 }, async () => {
      const page = pages[input];
      const problems = [];
      const listeners = Object.entries({
        pageerror: (error) => problems.push(error.message),
        console: (message) => message.type() === "error" && problems.push(message.text()),
        request: (request) => request.url().startsWith(site) || problems.push(request.url()),
      });
      for (const [event, listener] of listeners) page.on(event, listener);
      const devtools = await page.context().newCDPSession(page);
      try {
        await page.setViewportSize(SCREENS[input].viewport);
        // An address that differs only in its fragment would not load again.
        await page.goto(`${site}?${Math.random()}#${scene}`);
        await page.waitForSelector("form:visible, #failure:visible");
        assert.equal(await page.textContent("#failure"), "");
        await play({ ...visitor(page, input, devtools), problems });
        assert.deepEqual(problems, []);
      } finally {
        for (const [event, listener] of listeners) page.off(event, listener);
        await page.unrouteAll();
        await devtools.detach();
      }
    });
  }
}
