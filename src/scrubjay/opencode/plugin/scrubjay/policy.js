// The settings that the plugin acts on by itself. Only Python reads settings.json, and it leaves them in a file.
import { createHash } from "node:crypto"
import { readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { generated, home, orNothing } from "./installed.js"
import { python } from "./start.js"

const READING_MS = 120_000

/**
 * @typedef {{description: string, schema: {properties: object, required?: string[]}}} Tool
 * @typedef {{name: string, tool: string, match?: string, to?: string, message?: string}} Rule
 * @typedef {object} Values
 * @property {string} [stamp] Of the settings that they were made from.
 * @property {string} note
 * @property {Record<string, Tool>} tools
 * @property {Rule[]} rules
 * @property {string[]} faults
 * @property {boolean} verdictTag
 * @property {boolean} tddEnabled
 * @property {string[]} testFilePatterns
 * @property {number} fileLengthWarn
 * @property {number} fileLengthCritical
 */

export class Policy {
  #overrides
  /** @type {string | undefined} */
  #seen
  #values = written() ?? generated().policy
  /** @type {Promise<unknown> | undefined} */
  #reading

  /** @param {Record<string, string>} overrides */
  constructor(overrides) {
    const own = Object.entries(overrides).filter(([name]) => generated().policyOverrides.includes(name))
    this.#overrides = Object.fromEntries(own)
  }

  /** While settings.json is broken, or is slow to be read, the last good values hold. */
  async current() {
    const stat = orNothing(() => statSync(join(home(), "settings.json")))
    const seen = `${stat?.ino} ${stat?.size} ${stat?.mtimeMs}`
    if (seen !== this.#seen) {
      this.#seen = seen
      const read = this.#read().then((values) => seen === this.#seen && (this.#values = values))
      this.#reading = Promise.race([read.catch(() => {}), sleep(generated().startingMs, undefined, { ref: false })])
    }
    await this.#reading
    return this.#values
  }

  /** @returns {Promise<Values>} */
  async #read() {
    const settings = orNothing(() => readFileSync(join(home(), "settings.json"))) ?? ""
    const stamp = `${generated().version}/${createHash("sha256").update(settings).digest("hex")}`
    const values = written()
    if (values?.stamp === stamp && !Object.keys(this.#overrides).length) return values
    const output = await python(["scrubjay.opencode.policy", home(), JSON.stringify(this.#overrides)], READING_MS)
    return JSON.parse(output)
  }
}

/** @returns {Values | undefined} */
function written() {
  const values = orNothing(() => JSON.parse(readFileSync(join(home(), "scrubjay-policy.json"), "utf8")))
  return values?.stamp ? { ...generated().policy, ...values } : undefined
}
