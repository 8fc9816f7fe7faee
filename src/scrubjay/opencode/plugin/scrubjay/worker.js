// Reaches the worker, and starts it when there is none. No call outlasts its deadline.
import { spawn } from "node:child_process"
import { readFileSync } from "node:fs"
import { request } from "node:http"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

const STARTING_MS = 3000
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
  const chosen = process.env.SCRUBJAY_HOME?.replace(/^~(?=$|[/\\])/, homedir)
  return resolve(chosen || join(opencodeFolder("XDG_CONFIG_HOME", ".config"), "memory"))
}

/** The worker understood the request, and its message says what to do. */
export class Refusal extends Error {}

export class Worker {
  #startedAt = -Infinity
  #waited = false

  /**
   * @param {string} python
   * @param {Record<string, string>} overrides
   */
  constructor(python, overrides) {
    this.python = python
    this.overrides = JSON.stringify(overrides).replace(/[^ -~]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`)
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {number} ms
   * @returns {Promise<any>}
   */
  async call(route, body, ms) {
    const deadline = performance.now() + ms
    for (;;) {
      try {
        return await this.#send(route, body, deadline)
      } catch (error) {
        if (error instanceof Refusal) throw error
        this.#start()
        // Only a request that reached no worker may be sent again: a save must not happen twice.
        if (!(error instanceof Absent) || performance.now() + 50 > deadline) throw error
      }
      await sleep(50)
    }
  }

  /** The deadline for a hook. Once for each outage it is longer, to let a worker start. */
  patience(/** @type {number} */ ms) {
    const absent = !listed()
    const first = absent && !this.#waited
    this.#waited = absent
    return first ? STARTING_MS : absent ? 0 : ms
  }

  #start() {
    if (performance.now() - this.#startedAt < RESTART_GAP_MS) return
    this.#startedAt = performance.now()
    const env = { ...process.env, SCRUBJAY_HOME: home() }
    const command = ["-P", "-E", "-m", "scrubjay", "start", "--no-launch"]
    spawn(this.python, command, { cwd: homedir(), env, detached: true, stdio: "ignore", windowsHide: true })
      .on("error", () => {})
      .on("exit", (code) => code === 0 && (this.#startedAt = -Infinity))
      .unref()
  }

  /**
   * @param {string} route
   * @param {object} body
   * @param {number} deadline
   */
  #send(route, body, deadline) {
    return new Promise((resolve, reject) => {
      const worker = listed()
      if (!worker) return reject(new Absent())
      const headers = { authorization: `Bearer ${worker.token}`, "scrubjay-overrides": this.overrides }
      const target = { host: worker.host ?? "127.0.0.1", port: worker.port, path: `/plugin/v1/${route}` }
      const outgoing = request({ ...target, method: "POST", headers, agent: false }, (incoming) => {
        read(incoming).then(resolve, reject)
      })
      const timer = setTimeout(() => (reject(new Error("timed out")), outgoing.destroy()), deadline - performance.now())
      outgoing.on("error", (error) => reject("code" in error && error.code === "ECONNREFUSED" ? new Absent() : error))
      outgoing.on("close", () => timer.unref())
      outgoing.end(JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)))
    })
  }
}

class Absent extends Error {}

/** @param {import("node:http").IncomingMessage} incoming */
async function read(incoming) {
  const chunks = []
  for await (const chunk of incoming) chunks.push(chunk)
  if (incoming.statusCode === 401) throw new Absent()
  const reply = JSON.parse(Buffer.concat(chunks).toString())
  if (reply.error) throw new Refusal(reply.error.message)
  return reply
}

/**
 * A dead worker's port may be another program's by now, and must not be sent a prompt.
 * @returns {Listing | undefined}
 */
function listed() {
  try {
    const worker = JSON.parse(readFileSync(join(home(), "worker.json"), "utf8"))
    process.kill(worker.pid, 0)
    return worker
  } catch {
    return undefined
  }
}
