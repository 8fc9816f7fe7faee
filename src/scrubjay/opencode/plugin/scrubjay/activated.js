// The skills and MCP servers that the user has activated. Python keeps them in files, which are read at the start.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { topOf } from "./edits.js"
import { holdsIn } from "./guards.js"
import { home, orNothing } from "./installed.js"

/**
 * @typedef {{name: string, description: string, skill?: string, server?: object}} Named
 * @typedef {Named & import("./guards.js").Scoped} Entry
 */

/**
 * Of two with one name, the later is the project's own.
 * @param {string} directory
 * @param {string} [project]
 */
export function activated(directory, project) {
  /** @type {Entry[]} */
  const all = orNothing(() => JSON.parse(readFileSync(join(home(), "scrubjay-activated.json"), "utf8")).entries) ?? []
  const here = all.filter((each) => holdsIn(each, topOf(directory), project))
  const [skills, servers] = [new Map(), new Map()]
  for (const { name, description, skill: path, server } of here) {
    const text = path && orNothing(() => readFileSync(path, "utf8"))
    if (text) skills.set(name, { name, description, path, content: text.replace(/^---[^]*?\n---.*\n?/, "") })
    if (server) servers.set(name, filled(server))
  }
  return { skills: [...skills.values()], servers: [...servers] }
}

/** OpenCode fills in `{env:NAME}` only in its own files. A variable that is not set is not passed on. */
function filled(/** @type {object} */ server) {
  return JSON.parse(JSON.stringify(server), function (_, value) {
    if (typeof value !== "string") return value
    const alone = /^\{env:(\w+)}$/.exec(value)
    if (alone && !Array.isArray(this)) return process.env[alone[1]]
    return value.replace(/\{env:(\w+)}/g, (_, name) => process.env[name] ?? "")
  })
}
