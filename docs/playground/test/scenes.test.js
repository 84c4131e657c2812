// Plays each scene of the built site in Chromium, with a mouse and with a finger.
// `.ci/playground` runs this, and leaves screenshots in target/playground-screenshots.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const target = fileURLToPath(new URL("../../../target/", import.meta.url));
const SCREENS = {
  mouse: { viewport: { width: 1280, height: 680 } },
  touch: { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 },
};
let server, site, browser;

before(async () => {
  const serve = ["-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", `${target}playground`, "0"];
  server = spawn("python3", serve, { stdio: ["ignore", "pipe", "ignore"] });
  site = `${await once(server.stdout, "data")}`.match(/http:[^)]+/)[0];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  server.kill();
  await browser?.close();
});

// What a test can do and see. Points on the canvas are shares of its sides.
async function player(page, input) {
  const devtools = await page.context().newCDPSession(page);
  const pointer = async (action, point) => {
    const box = await page.locator("canvas").boundingBox();
    const [x, y] = [box.x + box.width * point[0], box.y + box.height * point[1]];
    if (input === "touch") {
      const type = { down: "touchStart", move: "touchMove", up: "touchEnd" }[action];
      await devtools.send("Input.dispatchTouchEvent", { type, touchPoints: action === "up" ? [] : [{ x, y }] });
    } else {
      await page.mouse.move(x, y);
      if (action !== "move") await page.mouse[action]();
    }
  };
  const frames = (count = 3) =>
    page.evaluate(async (count) => {
      while (count--) await new Promise(requestAnimationFrame);
    }, count);
  return {
    page,
    frames,
    choose: (label) => page.locator("button:visible, label:visible", { hasText: label })[input === "touch" ? "tap" : "click"](),
    picture: () => frames().then(() => page.evaluate(() => document.querySelector("canvas").toDataURL())),
    numbers: () => frames().then(async () => (await page.textContent("#found")).match(/[\d.]+/g).map(Number)),
    async drag(from, to = from, whileDown = frames) {
      await page.evaluate(() => scrollTo(0, 0));
      await pointer("down", from);
      await pointer("move", to);
      await whileDown();
      await pointer("up", to);
    },
  };
}

const SCENES = {
  async flock({ page, drag, numbers }) {
    assert.deepEqual(await numbers(), [10000, 0]);
    await drag([0.2, 0.2], [0.5, 0.5], async () => assert.ok((await numbers())[1] > 0, "birds flee"));
    assert.equal((await numbers())[1], 0);
    await page.getByRole("slider").fill("100000");
    assert.deepEqual(await numbers(), [100000, 0]);
    await page.getByRole("slider").fill("10000");
  },

  async rts({ choose, drag, numbers }) {
    await choose("Pause");
    const [length, reached] = await numbers();
    await drag([0.1, 0.55]);
    assert.ok((await numbers())[0] < length / 2, "a near goal has a short path");
    for (const tool of ["Wall", "Water"]) {
      await choose(tool);
      await drag([0.001, 0.48], [0.999, 0.48]);
      assert.ok((await numbers())[1] < reached * 0.7, `${tool} across the map cuts the field`);
      await choose("Erase");
      await drag([0.001, 0.48], [0.999, 0.48]);
      assert.ok((await numbers())[1] >= reached, "erasing restores it");
    }
    await choose("Goal");
    await choose("Reset");
    await choose("Play");
  },

  async shooter({ page, choose, drag, frames, numbers }) {
    const [, , x, y] = await numbers();
    await drag([0.5, 0.5], [0.5, 1.2], () => frames(130));
    assert.deepEqual((await numbers()).slice(2), [x, 2 * y - 1.6], "the wall stops the player");
    await page.keyboard.down("KeyD");
    await frames(10);
    await page.keyboard.up("KeyD");
    assert.ok((await numbers())[2] > x + 1);

    await choose("Pause");
    await choose("Pierce");
    await choose("Reset");
    for (const aim of [0.1, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9]) await drag([aim, 0.05]);
    assert.ok((await numbers())[1] > 0, "shots hit");
    await choose("Play");
  },

  async explorer({ page, choose, drag, numbers }) {
    await choose(/^Box$/);
    await drag([0.02, 0.02], [0.99, 0.99]);
    const isNarrow = page.viewportSize().width < 600;
    assert.deepEqual((await numbers()).slice(0, 2), isNarrow ? [16 * 16, 4 * 4] : [32 * 20, 8 * 5]);
    for (const grid of ["Boxes", "Hexes"]) {
      await choose(grid);
      for (const [shape, call] of [["Line", /trace\(\)\.line/], [/^Box$/, /Aabb::new/], ["Sphere", /Sphere::new/]]) {
        await choose(shape);
        await drag([0.45, 0.45], [0.46, 0.46]);
        const few = await numbers();
        await drag([0.45, 0.45], [0.62, 0.7]);
        assert.ok((await numbers()).every((count, nth) => count >= Math.max(few[nth], 1)));
        assert.ok((await numbers())[0] > few[0], `a larger ${shape} covers more ${grid}`);
        assert.match(await page.textContent("#call"), call);
      }
    }
  },
};

for (const [input, screen] of Object.entries(SCREENS)) {
  for (const [scene, play] of Object.entries(SCENES)) {
    test(`${scene}, by ${input}`, async (context) => {
      const page = await browser.newPage(screen);
      context.after(() => page.close());
      const problems = [];
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
      page.on("request", (request) => request.url().startsWith(site) || problems.push(request.url()));
      await page.goto(site);
      await page.waitForSelector("form:visible").catch((error) => assert.fail([error, ...problems].join("\n")));
      await page.click(`a[href="#${scene}"]`);
      await page.waitForSelector(`form[data-scene="${scene}"]`);
      const user = await player(page, input);

      assert.notEqual(await user.picture(), await user.picture(), "it moves");
      assert.match(await page.textContent("#time"), /^\d+\.\d\d$/);
      await user.choose("Pause");
      const paused = await user.picture();
      assert.equal(await user.picture(), paused, "it stands still");
      await user.choose("Reset");
      const start = await user.picture();
      assert.notEqual(start, paused, "it starts over");
      await user.choose("Play");

      await play(user);
      await user.frames(60);
      await page.screenshot({ path: `${target}playground-screenshots/${scene}-${input}.png`, fullPage: true });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), screen.viewport.width);
      assert.deepEqual(problems, []);
    });
  }
}
