import { execFile, spawn } from "node:child_process"
import { homedir } from "node:os"
import { GENERATED, generated, home } from "./installed.js"

// -P and -E keep the folder and the PYTHONPATH of the user's own project from shadowing our imports.
const MODULE = ["-P", "-E", "-X", "utf8", "-m"]
const COMMAND = [...MODULE, "scrubjay", "start", "--no-launch"]
const SAID = /^scrubjay: (.+)/
const KEPT_CHARS = 4000

/**
 * Runs `scrubjay start`, which also replaces a worker that hangs or is older, and leaves one that was only slow.
 * @returns {Promise<string | undefined>} Why it failed, with the remedy.
 */
export function start() {
  const { python } = generated()
  const broken = (/** @type {string} */ why) =>
    `scrubjay does not run from ${python} (${why}). Install it again, and run \`scrubjay init\`.`
  const env = { ...process.env, SCRUBJAY_HOME: home(), SCRUBJAY_STARTED_BY: GENERATED }
  return new Promise((resolve) => {
    let said = ""
    const options = { cwd: homedir(), env, detached: true, windowsHide: true }
    const child = spawn(python, COMMAND, { ...options, stdio: ["ignore", "ignore", "pipe"] })
    child.on("error", (/** @type {NodeJS.ErrnoException} */ error) => resolve(broken(error.code ?? error.name)))
    child.on("close", (code) => {
      const last = said.trim().split(/\r?\n/).at(-1) || `exit code ${code}`
      resolve(code ? (SAID.exec(last)?.[1] ?? broken(last.replace(`${python}: `, ""))) : undefined)
    })
    child.unref()
    const pipe = /** @type {import("node:net").Socket} */ (child.stderr)
    pipe.setEncoding("utf8").on("data", (text) => (said = (said + text).slice(-KEPT_CHARS)))
    pipe.on("error", () => {}).unref?.()
  }).catch((error) => broken(error.code ?? error.name))
}

/**
 * @param {string[]} command A module, and its arguments.
 * @param {number} timeout
 * @param {string} [cwd]
 * @returns {Promise<string>} What it printed, even if it then failed.
 */
export function python(command, timeout, cwd = homedir()) {
  const options = { cwd, env: { ...process.env, SCRUBJAY_HOME: home() }, timeout, windowsHide: true }
  return new Promise((resolve) => {
    execFile(generated().python, [...MODULE, ...command], options, (_, output) => resolve(output))
  })
}
