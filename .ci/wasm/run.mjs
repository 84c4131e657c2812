// Runs the `main` of a program for wasm32-unknown-unknown. A panic traps, which fails the process.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
