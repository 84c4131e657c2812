// Plays each scene of the built site in Chromium, with a mouse, a finger and the keyboard.
// `.ci/playground` runs this, and leaves screenshots in target/playground-screenshots.

import assert from "node:assert/strict";
import { visit } from "./visitor.js";

const SCENES = ["flock", "rts", "dig", "shooter", "explorer"];
const MOUSE = ["mouse"];
const TOUCH = ["touch"];
const YELLOW = 0xffd166ff;
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

async function assertInView({ page, box, step }, selectors) {
  await step(0);
  await page.evaluate(() => scrollTo(0, 0));
  const { width, height } = page.viewportSize();
  for (const selector of selectors) {
    const { left, top, right, bottom } = await box(selector);
    assert.ok(left >= 0 && top >= 0 && right <= width && bottom <= height, `${selector} is in ${width} x ${height}`);
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
}

visit("explorer", "every scene moves, pauses, starts over and fits the screen", async (user) => {
  const { open, step, choose, picture, screenshot } = user;
  for (const scene of SCENES) {
    await open(scene);
    const start = await picture();
    await step(scene === "flock" ? 20 : 100);
    const later = await picture();
    assert.ok(later !== start, `${scene} moves`);
    await assertInView(user, ["canvas", "#found", "#time", "form:not([hidden]) label"]);
    await screenshot(scene);
    await choose("Pause");
    await step(5);
    assert.ok((await picture()) === later, `${scene} stands still`);
    await choose("Reset");
    assert.ok((await picture()) === start, `${scene} starts over`);
    await choose("Play");
  }
});

visit("dig", "the page plays by itself, says what GridForge is, and leads to the manual", async ({ page, site }) => {
  await page.goto(`${site}?live#dig`);
  await page.waitForFunction(() => /^\d+\.\d\d$/.test(document.querySelector("#time").textContent));
  assert.match(await page.textContent("header p"), /Rust library of voxel grids/);
  await page.getByRole("link", { name: "manual" }).click();
  await page.waitForFunction(() => document.images[0]?.naturalWidth > 0);
  await page.locator('a[href="docs/walkers.html"]').first().click();
  await page.waitForSelector("h2#following-a-field");
  assert.doesNotMatch(await page.textContent("pre"), /^# /m, "lines that are only for the tests are hidden");
  for (const link of await page.evaluate(() => [...document.links].map((it) => it.href))) {
    if (link.startsWith(site)) assert.ok((await fetch(link)).ok, link);
  }
}, MOUSE);

visit("dig", "the page says when it cannot be loaded", async ({ page, problems }) => {
  for (const file of ["**/*.wasm", "**/gridforge_playground.js"]) {
    await page.route(file, (route) => route.abort());
    await page.reload();
    await page.getByRole("alert").getByText("could not be loaded").waitFor();
    assert.equal(await page.getByText("Loading").isVisible(), false);
  }
  assert.deepEqual(problems.splice(0).filter((it) => !it.includes("Failed to load resource")), []);
}, MOUSE);

visit("flock", "the time is that of what is shown, and the slider shows its value", async ({ page, step, text, choose, open, numbers }) => {
  assert.equal(await text("#birds"), "10,000");
  const changes = [
    async () => {
      await page.getByRole("slider").fill("100000");
      assert.equal(await text("#birds"), "100,000");
      assert.deepEqual(await numbers(), [100000, 0]);
    },
    () => open("dig"),
    () => choose("Pause").then(() => step()),
  ];
  for (const change of changes) {
    await step();
    assert.match(await text("#time"), /^\d+\.\d\d$/);
    await change();
    assert.equal(await text("#time"), "–");
  }
}, MOUSE);

visit("rts", "the picture and the report fit a window that is resized", async (user) => {
  for (const [width, height, aspect] of [[400, 700, 1], [740, 360, 1], [768, 1024, 1.6], [900, 500, 1.6]]) {
    await user.page.evaluate(() => void (window.resized = new Promise((resolve) => addEventListener("resize", resolve))));
    await user.page.setViewportSize({ width, height });
    await user.page.evaluate(() => resized.then(() => {}));
    await assertInView(user, ["canvas", "#found", "#time"]);
    const canvas = await user.box("canvas");
    assert.ok(Math.abs(canvas.width / canvas.height - aspect) < 0.02 && canvas.height > 200);
  }
}, MOUSE);

visit("flock", "birds flee from a ring that wraps", async ({ drag, step, numbers, drawn, size }) => {
  await drag([[9, 9], [1, 1]], async () => {
    await step();
    assert.ok((await numbers())[1] > 0);
    const rings = await drawn("circle");
    for (const x of [1, size[0] + 1]) {
      for (const y of [1, size[1] + 1]) assert.ok(rings.some((it) => distance(it, { x, y }) < 0.2), `a ring at ${x}, ${y}`);
    }
  });
  await step();
  assert.deepEqual(await numbers(), [10000, 0]);
});

// The leader is last.
const units = async (drawn) => (await drawn("circle")).filter((it) => it.color === 0x1b1030ff);
const goal = async (drawn) => (await drawn("circle")).find((it) => it.color === YELLOW && it.width > 0);
const route = async (drawn) => (await drawn("path")).find((it) => it.color === YELLOW).points;

visit("rts", "three sizes follow the drawn route, and come to rest apart", async ({ drawn, step, until }) => {
  const radii = (await units(drawn)).map((it) => it.radius.toFixed(2));
  assert.deepEqual([...new Set(radii)], ["1.30", "0.85", "0.40"]);
  for (let leg = 0; leg < 4; leg++) {
    const points = await route(drawn);
    assert.ok(distance(points[0], (await units(drawn)).at(-1)) < 1 && distance(points.at(-1), await goal(drawn)) < 0.1);
    assert.ok(points.slice(1).every((it, nth) => distance(it, points[nth]) < 1.5), "it cuts no corner");
    await step(40);
    const leader = (await units(drawn)).at(-1);
    assert.ok(points.some((it) => distance(it, leader) < 2.5), "the leader keeps to it");
  }
  await until(/68 of 68 arrived/);
  const army = await units(drawn);
  await step(20);
  assert.deepEqual(await units(drawn), army);
  for (const [nth, a] of army.entries()) {
    for (const b of army.slice(0, nth)) assert.ok(distance(a, b) > 0.89 * (a.radius + b.radius), "they are apart");
  }
});

visit("rts", "the goal stays on the map, and those with a route go on", async ({ drag, drawn, choose, text, numbers, until, size }) => {
  await drag([[9, 9], [-0.4, size[1] + 0.8]]);
  const corner = await goal(drawn);
  assert.ok(corner.x > 0 && corner.x < 4 && corner.y < size[1] && corner.y > size[1] - 4);

  // Through the middle of the army, and with no tick, as in a pause.
  const row = size[1] - 6.5;
  const across = [[0.1, row], [size[0] - 0.1, row]];
  for (const tool of ["Water", "Wall"]) {
    await choose("Erase");
    await drag(across);
    assert.match(await text(), / 0 with no route/);
    await choose(tool);
    await drag(across);
    assert.ok((await numbers())[2] > 0, `${tool} leaves no gap at the units`);
    assert.ok((await units(drawn)).every((it) => Math.abs(it.y - row) > 0.4 + it.radius), "they are moved out");
  }
  await until(/^[1-9]\d* of 68 arrived, [1-9]\d* with no route/);
});

visit("rts", "it says when the goal or the leader is walled off", async ({ drag, drawn, choose, text, until }) => {
  const surround = ({ x, y }, reach) =>
    drag([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]].map(([right, down]) => [x + right * reach, y + down * reach]));
  await choose("Wall");
  await surround(await goal(drawn), 3);
  assert.match(await text(), /68 with no route\nthe leader has no route/);
  await choose("Reset");
  await surround((await units(drawn)).at(-1), 1);
  assert.match(await text(), /the leader has no route/);
  await until(/^[1-9]\d* of 68 arrived.*\nthe leader has no route/);
}, TOUCH);

visit("rts", "it says why a wall is refused", async ({ drag, choose, text, drawn }) => {
  await choose("Wall");
  const rows = Array.from({ length: 16 }, (_, nth) => 2 * nth + 0.5);
  // Rows one apart leave no room for the wide.
  await drag(rows.flatMap((y, nth) => (nth % 2 ? [[31.5, y], [0.5, y]] : [[0.5, y], [31.5, y]])));
  assert.match(await text(), /nowhere else to stand/);
  const walls = (await drawn("rectangle")).filter((it) => it.color === 0xf2e8d5ff);
  for (const unit of await units(drawn)) {
    assert.ok(!walls.some((it) => it.x === Math.floor(unit.x) && it.y === Math.floor(unit.y)));
  }
}, TOUCH);

// The middle of a block, counted from the middle of the tunnel's lowest row.
const block = ([width, height], right, up) => [width / 2 + (right + 0.5) * 1.6, height - (Math.floor((height / 1.6) * 0.3) + up + 0.5) * 1.6];

visit("dig", "digging lets the large through, and building stops all", async ({ drag, choose, text, until, drawn, size }) => {
  await until(/large: 2 with no route, 0 trips made\nsmall: 0 with no route, [1-9]/);
  assert.deepEqual((await drawn("text")).map((it) => it.text), ["no route", "no route"]);
  await drag([block(size, -4, 2), block(size, 3, 2)]);
  assert.match(await text(), /large: 0 with no route/);
  assert.deepEqual(await drawn("text"), []);
  await until(/large: 0 with no route, [2-9] trips/);

  await choose("Reset");
  await choose("Build");
  await drag([block(size, 0, 0), block(size, 0, 1)]);
  assert.match(await text(), /small: 3 with no route/);
  await choose("Flag");
  await drag([block(size, -3, 0)]);
  const flags = (await drawn("path")).filter((it) => it.color === YELLOW);
  assert.ok(Math.abs(flags[0].points[0].x - block(size, -3, 0)[0]) < 0.8, "the nearer flag moves");

  // The flag is just inside the tunnel, where the large can walk up to it but have no room.
  await choose("Reset");
  await drag([block(size, 2, 0), block(size, -3, 0)]);
  assert.match(await text(), /large: 2 with no route.*\nsmall: 0 with no route/);
});

visit("dig", "it says why a block stays as it is", async ({ drag, choose, text, step, drawn, size }) => {
  await drag([[5, size[1] - 3], [5, size[1] + 0.5]]);
  assert.match(await text(), /too hard to dig/);
  await step(30);
  await choose("Build");
  const walker = (await drawn("rectangle")).find((it) => it.color === 0x1b1030ff);
  await drag([[walker.x + walker.width / 2, walker.y + walker.height / 2]]);
  assert.match(await text(), /A walker was in the way/);
}, MOUSE);

visit("dig", "the keyboard digs too", async ({ page, text }) => {
  const press = async (key, times) => {
    while (times--) await page.keyboard.press(key);
  };
  await page.focus("header nav a:last-child");
  await press("Tab", 1);
  await press("ArrowDown", 4);
  await press("ArrowLeft", 5);
  await page.keyboard.down("Space");
  await press("ArrowRight", 10);
  await page.keyboard.up("Space");
  assert.match(await text(), /large: 0 with no route/);
}, MOUSE);

visit("shooter", "any click fires except in a pause, and the player moves", async ({ page, choose, drag, step, numbers, size }) => {
  const [, , , x, y] = await numbers();
  for (const [nth, away] of [0.5, 2.5, 8].entries()) {
    await drag([[x + away, y]]);
    assert.equal((await numbers())[1], nth + 1, `a click ${away} away fires`);
  }
  await choose("Pause");
  for (const away of [0.5, 8]) await drag([[x + away, y]]);
  assert.equal((await numbers())[1], 3);
  await choose("Play");

  await drag([[x, y], [x, size[1] + 0.5]], () => step(100));
  assert.deepEqual((await numbers()).slice(3), [x, size[1] - 1.6], "the wall stops the player");
  await page.keyboard.down("KeyD");
  await step(10);
  await page.keyboard.up("KeyD");
  assert.ok((await numbers())[3] > x + 1);
});

visit("shooter", "automatic fire hits, in a range that is shown, and keys choose Pierce", async ({ page, step, numbers, drawn, text, choose }) => {
  await step(600);
  const [, shots, hits, x, y] = await numbers();
  assert.ok(shots > 30);
  assert.equal(hits, shots);
  assert.ok((await drawn("circle")).some((it) => it.radius === 12 && distance(it, { x, y }) < 0.1));

  await page.getByLabel("Stop").focus();
  await page.keyboard.press("ArrowRight");
  assert.match(await text("#call"), /take\(5\)/);
  await step(300);
  const [, allShots, allHits] = await numbers();
  assert.ok(allHits > allShots, "a shot goes through several");

  await choose("Stop");
  await page.waitForSelector("canvas:focus");
  await page.keyboard.down("ArrowRight");
  await step(10);
  await page.keyboard.up("ArrowRight");
  assert.ok((await numbers())[3] > x + 1, "after a click, the arrows steer");
}, MOUSE);

visit("explorer", "each shape finds more as it grows", async ({ choose, drag, numbers, text, size }) => {
  await choose(/^Box$/);
  await drag([[0.5, 0.5], [size[0] - 0.5, size[1] - 0.5]]);
  assert.deepEqual((await numbers()).slice(0, 2), size[0] === 32 ? [16 * 16, 4 * 4] : [32 * 20, 8 * 5]);
  for (const [shape, call] of [["Line", /trace\(\)\.line/], [/^Box$/, /Aabb::new/], ["Sphere", /Sphere::new/]]) {
    await choose(shape);
    assert.match(await text("#call"), call);
    for (const grid of ["Hexes", "Boxes"]) {
      await choose(grid);
      await drag([[14.5, 14.5], [15, 15]]);
      const few = await numbers();
      await drag([[14.5, 14.5], [22, 26]]);
      const many = await numbers();
      assert.ok(many[0] > few[0] && many.every((count, nth) => count >= Math.max(few[nth], 1)), `${shape} on ${grid}`);
    }
  }
});

visit("explorer", "the counts are of what is in the picture", async ({ choose, drag, numbers, drawn, size }) => {
  await choose("Hexes");
  await drag([[1, 20], [20, 20]]);
  const isShown = ({ x, y }) => x > 0 && y > 0 && x < size[0] && y < size[1];
  const teal = (await drawn("path")).filter((it) => it.color === 0x1f8fa8ff && it.points.some(isShown));
  const yellow = (await drawn("circle")).filter((it) => it.color === YELLOW);
  const [voxels, , occupants] = await numbers();
  assert.deepEqual([voxels, occupants], [teal.length, yellow.length]);

  // Both hold the whole picture, and the second holds much more beside it.
  await drag([[32, 20], [72, 20]]);
  const all = await numbers();
  await drag([[1, 20], [72, 20]]);
  assert.deepEqual(await numbers(), all);
}, MOUSE);
