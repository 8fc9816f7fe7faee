// The guards that the user has approved. Python keeps them in a file, so that they hold with the worker down.
import { readFileSync, realpathSync } from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { breaks } from "./bans.js"
import { topOf } from "./edits.js"
import { home, orNothing } from "./installed.js"

/**
 * @typedef {{id: string, words: string, date: string, command?: string[][], path?: string} & Scoped} Guard
 * @typedef {object} Scoped
 * @property {string[]} [projects] Its project's names. One for every project has none.
 * @property {string[]} [folders]
 */

/**
 * What to tell the model in place of running the call, if a guard stops it.
 * @param {import("./calls.js").Call} call
 * @param {string} directory
 * @param {string} [project] Until the worker has named it, it is known by its folder.
 */
export function objection(call, directory, project) {
  if (!call.edits && call.command === undefined) return
  /** @type {Guard[] | undefined} */
  const guards = orNothing(() => JSON.parse(readFileSync(join(home(), "scrubjay-guards.json"), "utf8")))
  if (!guards) return
  const top = topOf(directory)
  const guard = guards.findLast((guard) => holdsIn(guard, top, project) && breaks(guard, call, { top, directory }))
  if (!guard) return
  const lift = `Only the user can lift this, with \`scrubjay guards lift ${guard.id}\`.`
  return `Not run. On ${guard.date} the user said: "${guard.words}" Follow that, and do not work around it. ${lift}`
}

/**
 * @param {Scoped} scoped
 * @param {string} top
 * @param {string} [project]
 */
export function holdsIn({ projects, folders }, top, project) {
  return !projects || (project ? projects.includes(project) : folders?.includes(cloneOf(top)))
}

/** The same for every worktree of one clone. */
function cloneOf(/** @type {string} */ top) {
  const pointer = orNothing(() => readFileSync(join(top, ".git"), "utf8").match(/^gitdir: (.*)/)?.[1].trim())
  const own = resolve(top, pointer ?? ".git")
  const common = resolve(own, orNothing(() => readFileSync(join(own, "commondir"), "utf8").trim()) ?? ".")
  const path = [".git", ".bare"].includes(basename(common)) ? dirname(common) : common
  return orNothing(() => realpathSync.native(path)) ?? path
}
