// Reaches the worker, and starts it when there is none. No call outlasts its deadline, or keeps the host alive.
import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"
import { request } from "node:http"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

const RETRY_MS = 50
const RESTART_GAP_MS = 20_000

/** @typedef {{pid: number, host?: string, port: number, token: string}} Listing */

/**
 * @param {string} variable
 * @param {string} fallback
 */
export function opencodeFolder(variable, fallback) {
  return join(process.env[variable] || join(homedir(), fallback), "opencode")
}

export function home() {
  const chosen = process.env.SCRUBJAY_HOME?.replace(/^~(?=$|[/\\])/, () => homedir())
  return resolve(chosen || join(opencodeFolder("XDG_CONFIG_HOME", ".config"), "memory"))
}

/** Its message says what to do. */
export class Refusal extends Error {}

/** The request reached no worker. Only then may it be sent again: a save must not happen twice. */
class Absent extends Error {}

export class Worker {
  /** @type {number | undefined} The worker that answered last. */
  #pid
  #absent = false
  /** Once for each outage, a hook may wait for the worker to start. */
  #mayWait = false
  #startedAt = -Infinity
  /** @type {Refusal | undefined} Why the last start failed. */
  #failure

  /**
   * @param {string} python
   * @param {Record<string, string>} overrides
   */
  constructor(python, overrides) {
    this.python = python
    // A header cannot hold more than ASCII.
    const escape = (/** @type {string} */ letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`
    this.overrides = JSON.stringify(overrides).replace(/[^ -~]/g, escape)
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {number} ms
   * @param {number} [startingMs] For a hook: its deadline if it is the one that waits for a start.
   * @returns {Promise<any>}
   */
  async call(route, body, ms, startingMs) {
    const began = performance.now()
    const left = () => ((this.#mayWait && startingMs) || ms) - (performance.now() - began)
    try {
      for (;;) {
        try {
          return await this.#attempt(route, body, left())
        } catch (error) {
          if (!(error instanceof Absent) || left() < 2 * RETRY_MS) throw error
          if (this.#failure) throw this.#failure
        }
        await sleep(RETRY_MS, undefined, { ref: false })
      }
    } finally {
      if (startingMs) this.#mayWait = false
    }
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {number} ms
   */
  async #attempt(route, body, ms) {
    try {
      const worker = listed()
      const reply = await post(worker, route, body, this.overrides, ms)
      this.#answered(worker.pid)
      if (reply.error) throw new Refusal(reply.error.message)
      return reply
    } catch (error) {
      if (error instanceof Absent && !this.#absent) this.#absent = this.#mayWait = true
      // `scrubjay start` also replaces a worker that hangs, and leaves one that was only slow.
      if (!(error instanceof Refusal)) this.#start()
      throw error
    }
  }

  #answered(/** @type {number} */ pid) {
    if (pid !== this.#pid) this.#startedAt = -Infinity
    this.#pid = pid
    this.#absent = false
  }

  #start() {
    if (performance.now() - this.#startedAt < RESTART_GAP_MS) return
    this.#startedAt = performance.now()
    this.#failure = undefined
    const fail = (/** @type {string} */ message) => (this.#failure = new Refusal(message))
    const env = { ...process.env, SCRUBJAY_HOME: home() }
    const command = ["-P", "-E", "-m", "scrubjay", "start", "--no-launch"]
    spawn(this.python, command, { cwd: homedir(), env, detached: true, stdio: "ignore", windowsHide: true })
      .on("error", () => fail("Memory is not where it was installed. The user can run `scrubjay init` again."))
      .on("exit", (code) => code && fail("Memory could not start. The user can run `scrubjay start` to see why."))
      .unref()
  }
}

/**
 * A dead worker's port may be another program's by now, and must not be sent a prompt.
 * @returns {Listing}
 */
function listed() {
  try {
    const worker = JSON.parse(readFileSync(join(home(), "worker.json"), "utf8"))
    process.kill(worker.pid, 0)
    return worker
  } catch {
    throw new Absent()
  }
}

/**
 * Not with `fetch`, which would obey HTTP_PROXY.
 * @param {Listing} worker
 * @param {string} route
 * @param {object} body
 * @param {string} overrides
 * @param {number} ms
 * @returns {Promise<any>}
 */
function post({ host = "127.0.0.1", port, token }, route, body, overrides, ms) {
  const headers = { authorization: `Bearer ${token}`, "scrubjay-overrides": overrides }
  const outgoing = request({ host, port, path: `/plugin/v1/${route}`, method: "POST", headers, agent: false })
  /** @type {NodeJS.Timeout} */
  let timer
  return new Promise((resolve, reject) => {
    timer = setTimeout(() => reject(new Error("The worker did not answer in time.")), ms).unref()
    outgoing.on("socket", (socket) => socket.unref())
    outgoing.on("response", (incoming) => read(incoming).then(resolve, reject))
    outgoing.on("error", (error) => reject("code" in error && error.code === "ECONNREFUSED" ? new Absent() : error))
    outgoing.end(JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)))
  }).finally(() => {
    clearTimeout(timer)
    outgoing.destroy()
  })
}

/** @param {import("node:http").IncomingMessage} incoming */
async function read(incoming) {
  const chunks = []
  for await (const chunk of incoming) chunks.push(chunk)
  if (incoming.statusCode === 401) throw new Absent()
  return JSON.parse(Buffer.concat(chunks).toString())
}
