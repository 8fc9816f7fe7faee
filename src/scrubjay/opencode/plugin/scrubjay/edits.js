// Warnings after an edit: a source file that has no test, or has grown too long.
import { createHash } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, readdirSync, realpathSync, statSync, writeFileSync } from "node:fs"
import { basename, dirname, extname, isAbsolute, join, posix, relative, resolve, sep } from "node:path"
import { home, orNothing } from "./installed.js"

/** @typedef {import("./policy.js").Values} Values */

// A test may be in any language of its source's family.
const FAMILIES = [
  "ts tsx mts cts js jsx mjs cjs vue svelte",
  "java kt scala groovy",
  "c h cc cpp hpp cxx m mm",
  "ex exs",
  "sh bash",
  ..."py go rs rb php cs fs swift dart lua pl r jl hs ml clj erl zig".split(" "),
].map((family) => family.split(" "))
const NOT_OURS = /^(?:\..+|node_modules|vendor|third_party|dist|build|target|coverage|venv|__pycache__|generated)$/
const GENERATED = /\.(?:min|generated|gen|pb|g)\.\w+$|_pb2\w*\.py$/
const NEEDS_NO_TEST = /\.(?:d|config|stories)\.\w+$|(?:^|\/)(?:__\w+__|conftest|setup|manage)\.py$/
const NOT_PRODUCT = /(?:^|\/)(?:tests?|specs?|__\w+__|migrations|examples?|docs)\//
// Such a file goes by the name of its folder.
const NAMELESS = ["index", "main", "mod", "lib"]
const MAX_BYTES = 20_000_000
const SEARCH_MS = 100

/**
 * @param {string} file
 * @param {string} session
 * @param {string} directory
 * @param {Values} policy
 */
export function warnings(file, session, directory, policy) {
  const path = realpathSync(resolve(directory, file))
  const top = topOf(realpathSync(directory))
  const name = relative(top, path).split(sep).join("/")
  const family = FAMILIES.find((family) => family.includes(extname(name).slice(1).toLowerCase()))
  const isOurs = !isAbsolute(name) && !name.split("/").some((part) => NOT_OURS.test(part)) && !GENERATED.test(name)
  if (!family || !isOurs || statSync(path).size > MAX_BYTES) return []
  const isFirst = (/** @type {string} */ level) => note([session, path, level])
  const text = readFileSync(path, "utf8")
  const said = tooLong(name, text.split("\n").length - Number(text.endsWith("\n")), policy, isFirst)
  const patterns = policy.testFilePatterns.filter((pattern) => family.some((end) => isOfKind(pattern, end)))
  const isExempt = NEEDS_NO_TEST.test(name) || NOT_PRODUCT.test(name) || text.includes("#[test]")
  const needsTest = policy.tddEnabled && patterns.length && !isExempt && !isTest(name, patterns)
  if (needsTest && isFirst("test") && lacksTest(name, top, patterns)) {
    said.push(`${name} has no test: no file with its name in it matches ${patterns.join(" or ")}. Consider adding one.`)
  }
  return said
}

/**
 * @param {string} name
 * @param {number} lines
 * @param {Values} policy
 * @param {(level: string) => boolean} isFirst
 */
function tooLong(name, lines, { fileLengthWarn: warn, fileLengthCritical: critical }, isFirst) {
  // The milder level is used up either way, so that a file which shrinks is not warned of again.
  const isNewlyLong = warn && lines > warn && isFirst("warn")
  if (critical && lines > critical) {
    return isFirst("critical") ? [`${name} has ${lines} lines, past the critical limit of ${critical}. Split it.`] : []
  }
  return isNewlyLong ? [`${name} has ${lines} lines, past the limit of ${warn}. Consider splitting it.`] : []
}

/** Whether this is new. It is noted on disk, since a session may go on in another process. */
function note(/** @type {string[]} */ what) {
  const folder = join(home(), "scrubjay-warned")
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const name = createHash("sha256").update(JSON.stringify(what)).digest("hex").slice(0, 32)
    writeFileSync(join(folder, name), "", { flag: "wx", mode: 0o600 })
    return true
  } catch {
    return false
  }
}

export function topOf(/** @type {string} */ directory) {
  for (let folder = directory; dirname(folder) !== folder; folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder
  }
  return directory
}

/**
 * @param {string} pattern
 * @param {string} end A file's extension.
 */
function isOfKind(pattern, end) {
  const last = posix.basename(pattern)
  return last.includes(".") ? posix.matchesGlob(end, last.slice(last.lastIndexOf(".") + 1)) : last.endsWith("*")
}

/**
 * @param {string} name
 * @param {string[]} patterns
 */
function isTest(name, patterns) {
  return patterns.some((pattern) => posix.matchesGlob(name, `**/${pattern}`))
}

/** With a space on either side of each, so that `cart` is in `CartTest` and not in `test_cartel`. */
function words(/** @type {string} */ name) {
  return ` ${name.replace(/(?<=[a-z\d])(?=[A-Z])|[^\p{L}\p{N}]+/gu, " ").trim().toLowerCase()} `
}

/**
 * Where the repository is too large to be sure in time, nothing is said.
 * @param {string} name
 * @param {string} top
 * @param {string[]} patterns
 */
function lacksTest(name, top, patterns) {
  const stem = basename(name, extname(name))
  const sought = [stem, ...(NAMELESS.includes(stem) ? [basename(dirname(join(top, name)))] : [])].map(words)
  const hint = new RegExp(sought.map((each) => each.split(" ")[1]).join("|"), "i")
  const deadline = performance.now() + SEARCH_MS
  const folders = [...new Set([posix.dirname(name), "."])]
  for (const folder of folders) {
    if (performance.now() > deadline) return false
    for (const entry of entriesOf(join(top, folder))) {
      const path = folder === "." ? entry.name : `${folder}/${entry.name}`
      if (!entry.isDirectory()) {
        const isNamed = hint.test(entry.name) && sought.some((each) => words(entry.name).includes(each))
        if (isNamed && isTest(path, patterns)) return false
      } else if (!NOT_OURS.test(entry.name) && path !== folders[0]) folders.push(path)
    }
  }
  return true
}

function entriesOf(/** @type {string} */ folder) {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? []
}
