// Where things are, and what `scrubjay init` has left for the plugin.
import { existsSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join, resolve } from "node:path"
import { fileURLToPath } from "node:url"

/**
 * @typedef {object} Generated
 * @property {string} version
 * @property {string} python
 * @property {import("./policy.js").Values} policy With no settings.
 * @property {string[]} overrides
 * @property {string[]} policyOverrides
 * @property {string} tag
 * @property {string} verdict
 * @property {number} recallMs
 * @property {number} startingMs
 */

export const GENERATED = fileURLToPath(new URL("generated.json", import.meta.url))

/** @type {Generated | undefined} */
let lastRead

/** Read anew each time: OpenCode 1 keeps this code loaded through an upgrade, which may move scrubjay. */
export function generated() {
  try {
    lastRead = JSON.parse(readFileSync(GENERATED, "utf8"))
  } catch {}
  if (!lastRead) throw new Error(`${GENERATED} is missing or damaged. Run \`scrubjay init\`.`)
  return lastRead
}

/** The code stays loaded after `scrubjay uninstall`, and must then do nothing. */
export function isInstalled() {
  return existsSync(GENERATED)
}

/** @type {Map<string, string>} */
const claims = (/** @type {any} */ (globalThis)[Symbol.for("scrubjay.claims")] ??= new Map())

/**
 * The user's copy of the plugin and a repository's may both be loaded, and only the first is to act.
 * @param {string} job
 * @returns {(() => void) | undefined} How to give it up, unless the other copy has it.
 */
export function claim(job) {
  if ((claims.get(job) ?? GENERATED) !== GENERATED) return
  claims.set(job, GENERATED)
  return () => void claims.delete(job)
}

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

/**
 * @template Value
 * @param {() => Value} attempt
 */
export function orNothing(attempt) {
  try {
    return attempt()
  } catch {}
}
