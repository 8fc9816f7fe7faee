// OpenCode 2 hands over a slash command's template as if the user had typed it, so it is known only by its words.
import { readFileSync, readdirSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import { opencodeFolder, orNothing } from "./installed.js"

const BUILT_IN = [
  "Manage scheduled prompts for this session.",
  "Create or update `AGENTS.md` for this repository.",
  "You are a code reviewer. Your job is to review code changes and provide actionable feedback.",
]
const PLACEHOLDER = /\$ARGUMENTS|\$\d+|!`[^`]+`|\{(?:env|file):[^}]+\}/
// What these put into a prompt may be anyone's words, such as an issue's.
const FETCHING = /!`[^`]+`|\{file:[^}]+\}/
const FRONT_MATTER = /^\uFEFF?---\r?\n(?:[^]*?\n)??---/
const IN_CONFIG = /"template"\s*:\s*("(?:[^"\\]|\\.)*")/g
// The user might well type less by chance, as with "Remember that $ARGUMENTS".
const MIN_CHARS = 40

/**
 * @param {string} prompt
 * @param {string} directory
 */
export function isFromTemplate(prompt, directory) {
  return [...BUILT_IN, ...templates(directory)].some((template) => {
    const pieces = template.split(PLACEHOLDER).map((piece) => piece.trim())
    const enough = FETCHING.test(template) ? 1 : MIN_CHARS
    return pieces.join("").length >= enough && pieces.every((piece) => prompt.includes(piece))
  })
}

function templates(/** @type {string} */ directory) {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_CONTENT = "", OPENCODE_CONFIG_DIR } = process.env
  const above = upwards(directory)
  const folders = [
    OPENCODE_CONFIG_DIR || [],
    opencodeFolder("XDG_CONFIG_HOME", ".config"),
    [homedir(), ...above].map((folder) => join(folder, ".opencode")),
  ].flat()
  const configs = within([...folders, ...above], ["opencode.json", "opencode.jsonc"]).concat(OPENCODE_CONFIG || [])
  return [
    ...within(folders, ["command", "commands"]).flatMap(inFolder),
    ...[OPENCODE_CONFIG_CONTENT, ...configs.map(read)].flatMap(inConfig),
  ]
}

/** @returns {string[]} */
function upwards(/** @type {string} */ folder) {
  return dirname(folder) === folder ? [folder] : [folder, ...upwards(dirname(folder))]
}

/**
 * @param {string[]} folders
 * @param {string[]} names
 */
function within(folders, names) {
  return folders.flatMap((folder) => names.map((name) => join(folder, name)))
}

function inFolder(/** @type {string} */ folder) {
  const names = orNothing(() => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? []
  return names.filter((name) => name.endsWith(".md")).map((name) => read(join(folder, name)).replace(FRONT_MATTER, ""))
}

/** @returns {string[]} */
function inConfig(/** @type {string} */ text) {
  return [...text.matchAll(IN_CONFIG)].map(([, quoted]) => orNothing(() => JSON.parse(quoted)) ?? "")
}

function read(/** @type {string} */ path) {
  return orNothing(() => readFileSync(path, "utf8")) ?? ""
}
