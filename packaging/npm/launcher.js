#!/usr/bin/env node
// @ts-check
// Runs the program from the package for this platform, and ends as the program ends.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

/** @type {{ name: string, version: string, optionalDependencies: Record<string, string> }} */
const manifest = JSON.parse(readFileSync(join(__dirname, "package.json"), "utf8"));

/** @type {NodeJS.Signals[]} */
const FORWARDED = process.platform === "win32" ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

/**
 * Exits with 2, which says that the audit did not happen: 1 would claim a finding.
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(2);
}

/** This machine, as platforms.json names it. */
function platform() {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform !== "linux") return name;
  // Or else the report looks up the host name of every open socket.
  Object.assign(process.report, { excludeNetwork: true });
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return `${name}-${report.header.glibcVersionRuntime ? "glibc" : "musl"}`;
}

function findProgram() {
  const here = platform();
  const wanted = `${manifest.name}-${here}`;
  if (!(wanted in manifest.optionalDependencies)) {
    const built = Object.keys(manifest.optionalDependencies).map((name) => name.slice(manifest.name.length + 1));
    fail(
      `${manifest.name} has no build for ${here}, only for ${built.join(", ")}. ` +
        "Build it from its source with `cargo install`.",
    );
  }
  try {
    return require.resolve(`${wanted}/${manifest.name}${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(
      `the package ${wanted}@${manifest.version}, which holds the program, is not installed. ` +
        "Install again on this machine, with optional dependencies: `npm install --include=optional`.",
    );
  }
}

/** @param {string} program */
function run(program) {
  // Listening first leaves no moment in which a signal ends the launcher alone.
  for (const signal of FORWARDED) {
    // A Windows console signals both processes itself.
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
  const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot run ${program}: ${error.message}. Install ${manifest.name} again.`));
  child.on("exit", (status, signal) => {
    if (signal === null) process.exit(status ?? 2);
    // As a shell reports it, for the signals that Node outlives. SIGUSR1 would start its debugger.
    process.exitCode = 128 + constants.signals[signal];
    process.removeAllListeners(signal);
    if (signal !== "SIGUSR1") process.kill(process.pid, signal);
  });
}

run(findProgram());
