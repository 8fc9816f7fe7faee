// Whether a tool call does what the user has banned. This stops accidents, and is no sandbox.
import { homedir } from "node:os"
import { posix } from "node:path"
import { afterOptions, nameOf, partsOf, programsOf } from "./shell.js"

/**
 * @typedef {{ command?: string[][] | null, path?: string | null }} Ban
 * @typedef {import("./calls.js").Call} Call
 * @typedef {import("./shell.js").Program} Program
 * @typedef {{ path: string, whole?: boolean }} Change `whole` if it may be a folder, and all in it goes too.
 */

const DELETED_FILE = /^\*\*\* Delete File: (.+)$/gm
const MENTIONS = /^(?:echo|printf|[ef]?grep|rg|ag|ack|sed|awk|man|which|type|for|test|\[\[?)$/
const TEXT_OPTION = /^(?:-[a-z]{0,2}m|--(?:message|grep|title|body))$/
const CD = /^(?:cd|pushd|chdir|set-location)$/
const REMOVES = /^(?:rm|rmdir|unlink|shred|del|rd|remove-item)$/
const MOVES = /^(?:mv|move|move-item)$/
const COPIES = /^(?:cp|ln|install|rsync|copy|copy-item)$/
const MAX_PATH = 1024

/**
 * @param {Ban} ban
 * @param {Call} call
 * @param {{ top: string, directory: string }} where
 * @returns {boolean}
 */
export function breaks(ban, call, { top, directory }) {
  const paths = new Paths(top || directory || "/")
  if (typeof ban?.path === "string" && ban.path) {
    return changesBy(call, paths, paths.resolve(paths.top, directory || ".")).some(paths.matcher(ban.path))
  }
  const wanted = ban?.command
  if (!isCommand(wanted) || !call.command) return false
  const steps = partsOf(call.command, paths.windows).filter((part) => typeof part === "object")
  return steps.some((step) => runs(wanted, programsOf(step)))
}

/** @returns {command is string[][]} */
function isCommand(/** @type {unknown} */ command) {
  const isGroup = (/** @type {unknown} */ group) => Array.isArray(group) && group.every((x) => typeof x === "string")
  return Array.isArray(command) && command.every(isGroup) && command.some((group) => group.length)
}

/**
 * @param {string[][]} wanted
 * @param {Program[]} programs
 */
function runs([names, ...groups], programs) {
  const known = names.map(nameOf)
  const candidates = known.length
    ? programs.filter(({ name }) => known.includes(name) || known.includes(name.replace(/(?<=\d)\.\d+$/, "")))
    : programs.slice(-1).filter(({ name }) => !MENTIONS.test(name))
  return candidates.some((program) => has(program, groups))
}

/**
 * @param {Program} program
 * @param {string[][]} groups
 */
function has({ name, args }, groups) {
  // `git stash push` is no `git push`, and `npm help install` installs nothing.
  const verbs = name === "git" || name === "npm" ? groups[0]?.filter((word) => !word.startsWith("-")) : undefined
  if (verbs?.length && !verbs.includes(subcommand(args)[0])) return false
  const isText = (/** @type {number} */ at) => /^g(?:it|h)$/.test(name) && TEXT_OPTION.test(args[at - 1] ?? "")
  const pushed = name === "git" && subcommand(args)[0] === "push" ? args.flatMap(impliedByPush) : []
  const given = new Set([...args.filter((_, at) => !isText(at)).flatMap(spellings), ...pushed])
  return groups.every((group) => group.some((word) => given.has(word)))
}

function spellings(/** @type {string} */ arg) {
  if (/^-[A-Za-z]{2,6}$/.test(arg)) return [arg, ...[...arg.slice(1)].map((letter) => `-${letter}`)]
  return arg.startsWith("-") ? [arg, arg.split("=", 1)[0]] : [arg]
}

/** `+work:refs/heads/main` goes to `main`, and by force. */
function impliedByPush(/** @type {string} */ arg) {
  const target = arg.slice(arg.lastIndexOf(":") + 1).replace(/^\+?(?:refs\/heads\/)?/, "")
  return [...(arg.startsWith("+") || arg === "--mirror" ? ["--force", "-f"] : []), arg.startsWith("-") ? arg : target]
}

function subcommand(/** @type {string[]} */ args) {
  return afterOptions(args, ["-C", "-c", "--git-dir", "--work-tree", "--prefix", "-w", "--workspace"])
}

/**
 * @param {Call} call
 * @param {Paths} paths
 * @param {string | undefined} folder
 * @returns {Change[]}
 */
function changesBy(call, paths, folder) {
  const { workdir } = call.given
  const patchText = call.given.patchText ?? ""
  if (call.command) {
    return changesIn(call.command, paths, typeof workdir === "string" ? paths.resolve(folder, workdir) : folder)
  }
  if (!call.edits || typeof patchText !== "string") return []
  const deleted = [...patchText.matchAll(DELETED_FILE)].map(([, file]) => file.trim())
  return [...call.files, ...deleted].flatMap((file) => paths.resolve(folder, file) ?? []).map((path) => ({ path }))
}

/**
 * @param {string} line
 * @param {Paths} paths
 * @param {string | undefined} folder Unknown after `cd $SOMEWHERE`.
 */
function changesIn(line, paths, folder) {
  /** @type {Change[]} */
  const changes = []
  const outer = []
  let previous = folder
  for (const part of partsOf(line, paths.windows)) {
    if (part === "(") outer.push(folder)
    else if (part === ")") folder = outer.length ? outer.pop() : folder
    else {
      const { name, args } = programsOf(part).at(-1) ?? { name: "", args: [] }
      for (const change of [...part.outputs.map((path) => ({ path })), ...written({ name, args })]) {
        const path = paths.expand(folder, change.path)
        if (path) changes.push({ ...change, path })
      }
      if (name === "popd" || (name === "cd" && args[0] === "-")) [folder, previous] = [previous, folder]
      else if (CD.test(name)) [folder, previous] = [paths.expand(folder, operands(args).at(-1) ?? "~"), folder]
    }
  }
  return changes
}

/** @returns {Change[]} */
function written(/** @type {Program} */ { name, args }) {
  if (name === "git") return writtenByGit(args)
  if (REMOVES.test(name)) return operands(args).map((path) => ({ path, whole: true }))
  if (MOVES.test(name) || COPIES.test(name)) return transferred(args, MOVES.test(name))
  return overwritten({ name, args }).map((path) => ({ path }))
}

function overwritten(/** @type {Program} */ { name, args }) {
  if (/^(?:tee|touch|truncate)$/.test(name)) return operands(args, ["-r", "-d", "-t", "-s"])
  if (/^(?:set-content|add-content|out-file)$/.test(name)) return operands(args, ["-Value", "-Encoding"]).slice(0, 1)
  if (name === "find" && args.includes("-delete")) return [`${args[0]}/*`]
  if (name === "dd") return args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3))
  if (!/^(?:g?sed|perl)$/.test(name) || !args.some((arg) => /^(?:-[Enprsz0]*i|--in-place)/.test(arg))) return []
  // The script is the first operand, unless there are several.
  return args.includes("-e") ? operands(args, ["-e"]) : operands(args).slice(1)
}

function writtenByGit(/** @type {string[]} */ all) {
  const [name, ...args] = subcommand(all)
  if (!["rm", "mv"].includes(name) || args.some((arg) => ["--cached", "--dry-run", "-n"].includes(arg))) return []
  const folder = all[0] === "-C" ? all[1].slice(0, MAX_PATH) : "."
  return written({ name, args }).map((change) => ({ ...change, path: under(folder, change.path) }))
}

/**
 * @param {string[]} args
 * @param {boolean} moves
 * @returns {Change[]}
 */
function transferred(args, moves) {
  const sources = operands(args, ["-t", "-m", "--exclude"])
  const target = args.includes("-t") ? args[args.indexOf("-t") + 1] : sources.pop()
  if (!target || !sources.length || target.length > MAX_PATH) return []
  // The target may be a folder, and then each source keeps its name in it.
  const isFile = /[^./\\]\.\w+$/.test(target)
  const arrivals = isFile ? [] : sources.map((source) => `${target}/${posix.basename(source.replaceAll("\\", "/"))}`)
  const departures = moves ? sources.map((path) => ({ path, whole: true })) : []
  return [...[target, ...arrivals].map((path) => ({ path })), ...departures]
}

/**
 * @param {string[]} args
 * @param {string[]} valued
 */
function operands(args, valued = []) {
  return args.filter((arg, at) => arg && !arg.startsWith("-") && !valued.includes(args[at - 1]))
}

/**
 * @param {string} folder
 * @param {string} path
 */
function under(folder, path) {
  return /^(?:[/\\~$]|[a-z]:)/i.test(path) ? path : `${folder}/${path}`
}

/** Windows paths are kept as Git Bash writes them, in lower case: /c/users/ann. */
class Paths {
  constructor(/** @type {string} */ top) {
    this.windows = /^(?:[a-z]:|\\\\)/i.test(top)
    this.top = posix.resolve("/", this.#plain(top))
  }

  #plain(/** @type {string} */ path) {
    return this.windows ? path.toLowerCase().replaceAll("\\", "/").replace(/^([a-z]):/, "/$1") : path
  }

  /**
   * @param {string | undefined} folder
   * @param {string} path
   */
  resolve(folder, path) {
    const plain = this.#plain(path.replace(/^~(?=[/\\]|$)/, () => homedir()))
    if (plain.length > MAX_PATH || (!folder && !plain.startsWith("/"))) return
    const resolved = posix.resolve(folder ?? "/", plain)
    return resolved.length > MAX_PATH ? undefined : resolved
  }

  /**
   * @param {string | undefined} folder
   * @param {string} word
   */
  expand(folder, word) {
    const path = word.replace(/^\$HOME\b/, "~").replace(/^\$PWD\b/, ".")
    return path.startsWith("$") ? undefined : this.resolve(folder, path)
  }

  /** A leading slash is both the top, as in .gitignore, and the root of the disk. */
  matcher(/** @type {string} */ ban) {
    const plain = this.#plain(ban.replace(/^~(?=[/\\]|$)/, () => homedir()))
    const anchored = plain.slice(0, -1).includes("/")
    const glob = [...(anchored ? [] : ["**"]), ...segments(plain)]
    const roots = plain.startsWith("/") ? [segments(this.top), []] : [segments(this.top)]
    return (/** @type {Change} */ { path, whole }) => {
      const names = segments(path)
      return roots.some((root) => {
        if (!root.every((name, at) => name === names[at])) return false
        return covers(glob, names.slice(root.length), plain.endsWith("/"), whole)
      })
    }
  }
}

function segments(/** @type {string} */ path) {
  return path.split("/").filter((name) => name && name !== ".")
}

/**
 * @param {string[]} glob
 * @param {string[]} names
 * @param {boolean} foldersOnly
 */
function covers(glob, names, foldersOnly, whole = false) {
  const isAbove = names.every((name, at) => name === glob[at] || (name === "*" && at < glob.length))
  if (whole && names.length && glob[0] !== "**" && isAbove) return true
  const sameName = (/** @type {string} */ wanted, /** @type {string} */ name) =>
    wanted === name || (/[*?]/.test(wanted) && fits(wanted, name, "*", (a, b) => a === "?" || a === b))
  return fits([...glob, ...(foldersOnly && !whole ? ["*"] : []), "**"], names, "**", sameName)
}

/**
 * Wildcard matching that goes back to the last star only, where a regular expression would try them all.
 * @param {ArrayLike<string>} pattern
 * @param {ArrayLike<string>} items
 * @param {string} star
 * @param {(wanted: string, item: string) => boolean} same
 */
function fits(pattern, items, star, same) {
  let [next, at, afterStar, taken] = [0, 0, 0, 0]
  while (at < items.length) {
    if (pattern[next] === star) [afterStar, taken] = [++next, at]
    else if (next < pattern.length && same(pattern[next], items[at])) [next, at] = [next + 1, at + 1]
    else if (afterStar) [next, at] = [afterStar, ++taken]
    else return false
  }
  while (pattern[next] === star) next++
  return next === pattern.length
}
